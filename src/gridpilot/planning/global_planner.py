"""From the map, the obstacles, a start and a goal to a cell path."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from gridpilot.costmap.costmap import Costmap
from gridpilot.costmap.zones import Keepout
from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Points, Pose
from gridpilot.grid.grid import Box, Grid
from gridpilot.planning.lazy_planner import LazyPlanner
from gridpilot.planning.path import CellPath
from gridpilot.planning.polyline import project
from gridpilot.planning.robot_search import RobotSearch
from gridpilot.planning.way_out import beyond_zone, ways_out
from gridpilot.robot.model import Robot
from gridpilot.search.planner import Planner
from gridpilot.search.settings import SearchSettings

MOST_NUDGE = 0.04  # m


def nudge(robot: Robot) -> float:
    """How far a goal may be moved from what the lidar has seen, which looks thicker than it is."""
    return min(robot.radius / 3, MOST_NUDGE)


class GlobalPlanner:
    """Keeps its searches up to date with its costmap. It holds no goal. For one thread at a time.

    Routes keep `clearance` from walls wherever there is a choice.
    """

    def __init__(self, grid: Grid, robot: Robot, search: SearchSettings, clearance: float) -> None:
        self.robot = robot
        self.costmap = Costmap(grid, robot, search.allow_unknown)
        self._clearance = clearance
        self._open_on_map: Goal | None = None  # the latest goal that only obstacles kept us from
        self.configure(search)

    def configure(self, search: SearchSettings) -> None:
        """Use other settings from the next search on. `allow_unknown` must stay as it is."""
        self._settings = search
        self._search = RobotSearch(self.costmap, self.robot, search, self._clearance)
        self._nearest_search: LazyPlanner | None = None

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        """Take a new map. `box`, if the caller knows it, holds all that has changed."""
        self._open_on_map, before = None, self.costmap.grid
        self._update(before, self.costmap.set_map(grid, box))

    def set_keepout(self, keepout: Keepout | None) -> None:
        self._open_on_map, before = None, self.costmap.grid
        self._update(before, self.costmap.set_keepout(keepout))

    def set_obstacles(self, points: Points) -> None:
        """Take the centres of the cells that the lidar found occupied, in place of the last."""
        before = self.costmap.grid
        self._update(before, self.costmap.set_obstacles(points))

    def cover(self, start: Pose, goal: Goal) -> None:
        """If unknown space is allowed, let routes between these two leave the map."""
        before = self.costmap.grid
        self._update(before, self.costmap.cover(np.array([start[:2], goal[:2]])))

    def plan(
        self, start: Pose, goal: Goal, tolerance: float = 0.0, trace: bool = False
    ) -> CellPath:
        """A path to the goal, or to within `tolerance` of it if the robot cannot stand there.

        Raises:
            NavigationError: with the code OBSTACLE if the map alone has a way, so that it is
                worth waiting.
        """
        try:
            return self._search.find(start, goal, tolerance, trace)
        except NavigationError as error:
            if not (len(self.costmap.obstacles) and self._is_open_on_map(start, goal, tolerance)):
                raise
            if error.code is Failure.INVALID_GOAL and tolerance < nudge(self.robot):
                with suppress(NavigationError):
                    return self._search.find(start, goal, nudge(self.robot), trace)
        raise NavigationError(Failure.OBSTACLE, "an obstacle blocks every way to the goal")

    def is_clear(self, points: Points, pose: Pose | None = None) -> bool:
        """Whether the robot fits along a line; with `pose`, along the part that lies ahead."""
        if pose:
            line = np.vstack((points[:1], points))
            feet, off = project(line, pose[:2])
            nearest = off.argmin()
            points = np.vstack((feet[nearest], line[nearest + 1 :]))
            if self.costmap.overlaps_zone(pose):
                points = beyond_zone(self.costmap, self.robot, points)
        return self.costmap.clearance.first_blocked(points, self.robot.safe) is None

    def nearest(self, start: Pose, places: Points) -> Goal | None:
        """Whichever of these places the robot can reach in the fewest moves, if any."""
        grid = self.costmap.grid
        cells = grid.world_to_cells(places)
        if self._nearest_search is None:
            unknown = self._settings.allow_unknown
            search = Planner(grid, "bfs", 4, self.robot.tight, allow_unknown=unknown)
            self._nearest_search = LazyPlanner(search)
        search = self._nearest_search.get()
        cells = cells[search.passable(cells)]
        if not len(cells):
            return None
        if ways := ways_out(self.costmap, self.robot, start):
            start = Pose(*ways[0][-1])
        try:
            route = search.plan(grid.world_to_cell(start.x, start.y), cells)
        except GridpilotError:
            return None
        return Goal(*grid.cell_to_world(*route.cells[-1]))

    def _update(self, before: Grid, box: Box | None) -> None:
        if not self.costmap.grid.same_layout(before):
            self.configure(self._settings)
        elif box:
            self._search.update(box)
            if self._nearest_search:
                self._nearest_search.update(self.costmap.grid, box)

    def _is_open_on_map(self, start: Pose, goal: Goal, tolerance: float) -> bool:
        """Whether the map alone has a way. A yes is kept, since a waiting robot asks often."""
        if goal != self._open_on_map:
            bare = Costmap(self.costmap.map, self.robot, self._settings.allow_unknown)
            bare.set_keepout(self.costmap.keepout)
            bare.cover(np.array([start[:2], goal[:2]]))
            search = RobotSearch(bare, self.robot, self._settings, self._clearance)
            try:
                search.find(start, goal, tolerance)
            except NavigationError:
                return False
            self._open_on_map = goal
        return True
