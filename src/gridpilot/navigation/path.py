"""What the planner hands to the driver."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gridpilot.motion.lines import Line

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
        loose: whether it only shows the way, and may be straightened. Another planner's path
            keeps its shape, since it may avoid what our map does not show.
    """

    points: Line
    yaw: float | None = None
    note: str = ""
    route: Route | None = None
    final: bool = True
    exact: bool = False
    loose: bool = False
