"""Catches every signal that would end or suspend the process, so that the robot stops first."""

from __future__ import annotations

import atexit
import signal
from collections.abc import Callable

# Ctrl-Z is among them, since a suspended driver would leave its robot moving. The signals of a
# crash, such as SIGSEGV, are not: no Python code can run after one.
ALWAYS = signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGTSTP
UNLESS_TAKEN = (
    "SIGHUP SIGABRT SIGALRM SIGIO SIGPROF SIGPWR SIGSTKFLT SIGSYS SIGTRAP SIGTTIN SIGTTOU SIGUSR1 "
    "SIGUSR2 SIGVTALRM SIGXCPU"
)


def on_ending_signal(handler: Callable[[], object]) -> None:
    """A signal that `nohup` has ignored, or that a profiler uses, is left as it is."""
    others = [getattr(signal, name) for name in UNLESS_TAKEN.split() if hasattr(signal, name)]
    if hasattr(signal, "SIGRTMIN"):
        others += range(signal.SIGRTMIN, signal.SIGRTMAX + 1)
    for number in (*ALWAYS, *(n for n in others if signal.getsignal(n) == signal.SIG_DFL)):
        signal.signal(number, lambda *_: handler())
    # On Ctrl-C, launch sends a second signal, which must not spoil the exit status.
    for number in ALWAYS:
        atexit.register(signal.signal, number, signal.SIG_IGN)
