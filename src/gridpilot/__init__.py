"""Plans a path on an occupancy grid and drives a robot along it."""

from gridpilot.errors import BadInput, GoingInCircles, GridpilotError, NoPath, OutOfTries
from gridpilot.formats.maps import load_map, save_map
from gridpilot.grid.generate import generate_maze
from gridpilot.grid.grid import Grid
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route

__all__ = [
    "BadInput",
    "GoingInCircles",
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


def _route_png(route: Route) -> bytes:
    """Draws a route for Jupyter. Pillow is slow to import, so that waits until now."""
    from gridpilot.view.search_picture import route_png

    return route_png(route)


Route.png_renderer = _route_png


def __getattr__(name: str) -> type:
    """`Client` needs ROS, so it is imported only when asked for."""
    if name != "Client":
        raise AttributeError(f"module 'gridpilot' has no attribute {name!r}")
    from gridpilot.ros.tools.client import Client

    return Client
