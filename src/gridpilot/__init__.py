"""Plans a path on an occupancy grid and drives a robot along it."""

from gridpilot.errors import BadInput, GridpilotError, NoPath
from gridpilot.formats.maps import load_map, save_map
from gridpilot.grid.generate import generate_maze
from gridpilot.grid.grid import Grid

__all__ = ["BadInput", "Grid", "GridpilotError", "NoPath", "generate_maze", "load_map", "save_map"]
