"""Plans a path on an occupancy grid and drives a robot along it."""

from gridpilot.errors import BadInput, GridpilotError, NoPath, OutOfTries
from gridpilot.formats.maps import load_map, save_map
from gridpilot.grid.generate import generate_maze
from gridpilot.grid.grid import Grid
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route

__all__ = [
    "BadInput",
    "Grid",
    "GridpilotError",
    "NoPath",
    "OutOfTries",
    "Planner",
    "Route",
    "generate_maze",
    "load_map",
    "save_map",
]
