"""Plans a path on an occupancy grid and drives a robot along it."""

from gridpilot.errors import (
    BadInput,
    GoingInCircles,
    GridpilotError,
    NoPath,
    OutOfTries,
    SearchFailed,
)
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


def _show_in_jupyter(method: str) -> None:
    """Give maps and outcomes one of Jupyter's methods, so that they need not import any drawing."""

    def represent(subject: Grid | Route | SearchFailed) -> bytes | str | None:
        from gridpilot.view.notebook import show  # Pillow is slow to import

        has_map = getattr(subject, "grid", subject) is not None
        return getattr(show(subject), method)() if has_map else None

    for kind in (Grid, Route, SearchFailed):
        setattr(kind, method, represent)


_show_in_jupyter("_repr_png_")
_show_in_jupyter("_repr_html_")


def __getattr__(name: str) -> type:
    """`Client` needs ROS, so it is imported only when asked for."""
    if name != "Client":
        raise AttributeError(f"module 'gridpilot' has no attribute {name!r}")
    from gridpilot.ros.tools.client import Client

    return Client
