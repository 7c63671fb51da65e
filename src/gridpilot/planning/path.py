"""What a planner hands to the navigator."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from gridpilot.failures import Failure, NavigationError, TextEnum
from gridpilot.geometry import Points, Pose
from gridpilot.planning.polyline import lengths, project
from gridpilot.search.route import Route

LONGEST_PATH = 2_000_000  # robot radii
SAME_POINT = 0.05  # m


class Shaping(TextEnum):
    """How much the controller may change a path."""

    STRAIGHTEN = "straighten"  # it only shows the way, as our planner's paths do
    ROUND_CORNERS = "round_corners"  # another planner's may avoid what our map does not show
    EXACT = "exact"  # every point is visited


@dataclass(frozen=True, eq=False)
class CellPath:
    """Cell centres in order, a straight run by its ends, and last the exact goal.

    Attributes:
        points: (n, 2) positions in metres.
        yaw: the heading to end in, or None for any.
        final: whether its end is the arrival. If not, the navigator asks for more there.
        note: what the user should know, such as that the goal was moved.
        route: the search's own result, where there is one.
        frame: the frame of the points; no name means the map's.
        id: tells it from other paths. Over ROS it is the stamp of the Path, in nanoseconds.
    """

    points: Points
    yaw: float | None = None
    shaping: Shaping = Shaping.ROUND_CORNERS
    final: bool = True
    note: str = ""
    route: Route | None = None
    frame: str = ""
    id: int = 0

    @property
    def length(self) -> float:
        return float(lengths(self.points).sum())

    def check(self, radius: float) -> None:
        """Raise NavigationError unless a robot of this radius could set out on it."""
        if not (np.isfinite(self.points).all() and math.isfinite(self.yaw or 0)):
            raise NavigationError(Failure.INVALID_PATH, "the path holds NaN or infinity")
        longest = LONGEST_PATH * radius
        with np.errstate(over="ignore"):
            if self.length > longest:
                reason = f"the path is longer than {longest:.0f} m"
                raise NavigationError(Failure.INVALID_PATH, reason)

    def on_map(self, frame: Pose) -> CellPath:
        """The path in the map's frame, given where its own frame stands."""
        return replace(
            self, points=frame.place_xy(self.points), yaw=frame.turned(self.yaw), frame=""
        )

    def is_like(self, other: CellPath) -> bool:
        """Whether it is the same path, sent again."""
        return (
            self.points.shape == other.points.shape
            and (self.yaw, self.frame) == (other.yaw, other.frame)
            and np.allclose(self.points, other.points, rtol=0, atol=SAME_POINT / 10)
        )

    def ends_like(self, other: CellPath) -> bool:
        return math.dist(self.points[-1], other.points[-1]) < SAME_POINT

    def ahead_of(self, pose: Pose, reach: float) -> CellPath:
        """Without the part that a robot at `pose` has passed, if it is within `reach` of the path.

        A robot at the start has passed nothing, so a loop is kept whole. Where the path comes
        by more than once, the first time counts.
        """
        if len(self.points) < 2 or math.dist(self.points[0], pose[:2]) < reach:
            return self
        feet, off = project(self.points, pose[:2])
        if off.min() > reach:
            return self
        segment = int(np.argmax(off <= off.min() + SAME_POINT / 2))
        return replace(self, points=np.vstack((feet[segment], self.points[segment + 1 :])))
