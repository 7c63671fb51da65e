"""Plans a path on an occupancy grid and drives a robot along it."""

from importlib import import_module
from typing import Any

from gridpilot.errors import (
    BadInput,
    GoingInCircles,
    GridpilotError,
    NoPath,
    OutOfTries,
    SearchFailed,
    WrongAnswer,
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
    "WrongAnswer",
    "generate_maze",
    "load_map",
    "save_map",
]
_LAZY = {
    "Client": "ros.tools.client",
    "drive": "driving",
    "Maze": "search.own.maze",
    "save_search_picture": "view.search_picture",
    "show": "view.notebook",
}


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


def __getattr__(name: str) -> Any:
    """What is slow to import, or needs ROS, is imported only when asked for."""
    if name not in _LAZY:
        raise AttributeError(f"module 'gridpilot' has no attribute {name!r}")
    return getattr(import_module(f"gridpilot.{_LAZY[name]}"), name)
