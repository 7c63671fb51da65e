"""Plans a path on an occupancy grid and drives a robot along it."""

from gridpilot.errors import BadInput, GridpilotError, NoPath
from gridpilot.grid.grid import Grid

__all__ = ["BadInput", "Grid", "GridpilotError", "NoPath"]
