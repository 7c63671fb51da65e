"""What a mission is, and the plainest one.

A mission is a generator. The planner server resumes it after every change, and it yields a new
path for the navigator, or None to leave the present path as it is. One that is waiting for
something to go away yields the reason, as an error with the code OBSTACLE; any other code asks
the navigator for a recovery.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gridpilot.failures import NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Box, Grid
from gridpilot.planning.global_planner import GlobalPlanner
from gridpilot.planning.path import CellPath

MissionStep = CellPath | NavigationError | None
Mission = Iterator[MissionStep]


@dataclass
class Context:
    """What a mission works with. The server brings it up to date before each resumption.

    Attributes:
        pose: where the robot is.
        tolerance: how far a goal may be moved, m.
        trace: whether to record searches, so that they can be shown.
        path_wanted: whether the navigator has asked for a path since it was last given one.
    """

    planner: GlobalPlanner
    pose: Pose = field(default_factory=Pose)
    tolerance: float = 0.0
    trace: bool = False
    path_wanted: bool = False
    _checked_version: int = -1

    def set_map(self, grid: Grid, box: Box | None) -> None:
        self.planner.set_map(grid, box)

    def plan(self, goal: Goal) -> CellPath:
        """A path from where the robot is. Raises NavigationError."""
        self._checked_version = self.planner.costmap.version
        return self.planner.plan(self.pose, goal, self.tolerance, self.trace)

    def still_serves(self, path: CellPath) -> bool:
        """Whether the navigator is content with a path, and no new wall cuts what is left of it."""
        version, self._checked_version = self._checked_version, self.planner.costmap.version
        unchanged = version == self._checked_version
        return not self.path_wanted and (unchanged or self.planner.is_clear(path.points, self.pose))


def go_to(context: Context, goal: Goal) -> Mission:
    """Plan, and plan again whenever the path no longer serves."""
    while True:
        yield (path := context.plan(goal))
        while context.still_serves(path):
            yield None


def stop_by(context: Context, place: Goal) -> Mission:
    """Drive to a place that is not the goal. It ends there, or if there is no way."""
    with suppress(NavigationError):
        yield (path := replace(context.plan(place), final=False))
        while context.still_serves(path):
            yield None
