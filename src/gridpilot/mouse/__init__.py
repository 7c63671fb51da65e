"""Runs programs that were written for the mms micromouse simulator."""

from gridpilot.mouse.record import Ending, Run
from gridpilot.mouse.runner import run_mouse

__all__ = ["Ending", "Run", "run_mouse"]
