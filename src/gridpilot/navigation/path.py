"""What the planner hands to the driver."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gridpilot.grid.grid import Grid
from gridpilot.motion.lines import Line, corners_of, subdivide, turns

if TYPE_CHECKING:
    from gridpilot.search.route import Route


@dataclass(frozen=True, eq=False)
class CellPath:
    """Cell centres in order, a straight run by its ends, and last the exact goal.

    Attributes:
        points: (n, 2) positions in metres. None at all means stop.
        yaw: the heading to end in, or None for any.
        note: what the user should know, such as that the goal was moved.
        route: the search's own result, where there is one.
        final: whether the drive ends here. If not, the driver asks for more when it gets there.
        exact: whether to visit every point, whatever the driver's `follow` says.
    """

    points: Line
    yaw: float | None = None
    note: str = ""
    route: Route | None = None
    final: bool = True
    exact: bool = False


def is_grid_route(line: Line, grid: Grid) -> bool:
    """Whether a search could have made this line: it runs along the grid and never meets itself.

    Such a line only says how to get to the goal, so it may be straightened. Any other line,
    such as a figure of eight, is a shape that somebody wants driven.
    """
    line = corners_of(line)
    if len(line) < 3:
        return True
    steps = np.diff(line[:-1], axis=0)
    eighths = (np.arctan2(steps[:, 1], steps[:, 0]) - grid.origin.yaw) / (np.pi / 4)
    if np.abs(eighths - eighths.round()).max() > 0.01:
        return False
    if np.ptp(np.cumsum([0, *turns(line)])) < 3:  # too little turning to come back
        return True
    patch = min(grid.resolution, 0.1) / 2
    x, y = np.floor((subdivide(line, patch / 2) - line[0]) / patch + 0.37).astype(np.int64).T
    visits = (x << 32) + y
    visits = visits[np.diff(visits, prepend=visits[0] - 1) != 0]
    order = np.argsort(visits, kind="stable")
    again = np.diff(visits[order]) == 0
    # The hop from the last cell's centre to the goal may double back.
    near = 4 + 3 * grid.resolution / patch
    return not (np.diff(order)[again] > near).any()
