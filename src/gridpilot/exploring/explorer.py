"""The planner node's logic when the map is the robot's own, and still growing."""

from __future__ import annotations

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.exploring.frontier import see_everything
from gridpilot.exploring.race import quickest, see_proposals
from gridpilot.exploring.scout import OPTIMISTIC, Mission, Scout
from gridpilot.exploring.settings import ExploreSettings
from gridpilot.exploring.walk import walk_search
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Box, Grid
from gridpilot.motion.lines import Line
from gridpilot.motion.robot import Robot
from gridpilot.navigation.path import CellPath
from gridpilot.navigation.settings import RouterSettings
from gridpilot.search.settings import HAND_RULES, SearchSettings

WALKED = ("dfs", *HAND_RULES)  # the searches that a robot can drive as they happen
SEARCHING, EXPLORING, RETURNING, RACING = "searching", "exploring", "returning", "racing"


class Explorer:
    """Used like a Router, except that `update` also wants calling as the robot moves.

    Attributes:
        phase: searching, exploring, returning or racing.
    """

    def __init__(
        self, robot: Robot, settings: RouterSettings, search: SearchSettings, aims: ExploreSettings
    ) -> None:
        self.robot, self.settings, self.search, self.aims = robot, settings, search, aims
        self.goal: Goal | None = None
        self.phase = SEARCHING
        self._scout = Scout(robot, settings)
        self._mission: Mission | None = None
        self._has_map = False

    def configure(self, settings: RouterSettings, search: SearchSettings) -> None:
        self._scout.configure(settings, OPTIMISTIC)
        self.settings, self.search = settings, search

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        self._scout.set_map(grid, box)
        self._has_map = True

    def set_obstacles(self, points: Line) -> None:
        """There are none: whatever the lidar sees is on the map."""

    def set_goal(self, goal: Goal | None) -> None:
        self.goal, self._mission = goal, goal and self._mission_to(goal)

    def replan(self) -> None:
        self._scout.asked = True
        self._scout.replan()

    def plan(
        self, start: Pose, goal: Goal, tolerance: float | None = None, trace: bool = False
    ) -> CellPath:
        return self._scout.plan(start, goal, tolerance, trace)

    def update(self, pose: Pose, trace: bool = False) -> CellPath | None:
        """A path if the robot should take another. Raises GridpilotError, and drops the goal."""
        if self._mission is None:
            return None
        self._scout.pose = pose
        try:
            if not self._has_map:
                raise BadInput("no scan has arrived, and there is no map without one")
            path = next(self._mission)
        except GridpilotError:
            self.set_goal(None)
            raise
        self._scout.asked &= path is None
        return path

    def _mission_to(self, goal: Goal) -> Mission:
        scout, aims, start = self._scout, self.aims, self._scout.pose
        scout.asked = False
        if aims.explore:
            self.phase = EXPLORING
            yield from see_everything(scout)
        self.phase = SEARCHING
        if self.search.algorithm in WALKED:
            yield from walk_search(scout, goal, self.search, aims.pitch or 3 * self.robot.radius)
        if aims.race:
            yield from scout.go(goal, lambda: scout.pose.distance(goal) < self.robot.radius / 2)
            self.phase = EXPLORING
            yield from see_proposals(scout, start, goal, aims.pitch)
            self.phase = RETURNING
            yield from scout.go(Goal(*start), lambda: False)
            self.phase = RACING
            yield quickest(scout, start, goal, aims.pitch)
            while not scout.asked:  # only if the route turns out to be shut after all
                yield None
        yield from scout.go(goal)
