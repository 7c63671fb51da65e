"""The planner node's logic: keeps a path to the goal as the map and the obstacles change."""

from __future__ import annotations

import numpy as np

from gridpilot.errors import BadInput, Blocked, GridpilotError
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Box, Grid
from gridpilot.motion.lines import Line, project
from gridpilot.motion.robot import Robot
from gridpilot.navigation.chart import Chart
from gridpilot.navigation.finder import Finder
from gridpilot.navigation.path import CellPath
from gridpilot.navigation.settings import RouterSettings
from gridpilot.search.settings import SearchSettings


class Router:
    """Tell it what has changed, then call `update`. For one thread at a time."""

    def __init__(self, robot: Robot, settings: RouterSettings, search: SearchSettings) -> None:
        self.robot = robot
        self.goal: Goal | None = None
        self._chart: Chart | None = None
        self._path: CellPath | None = None
        self._changed = False
        self._waiting = False  # for obstacles to clear; the map itself has a way
        self.configure(settings, search)

    def configure(self, settings: RouterSettings, search: SearchSettings) -> None:
        """Use other settings from the next search on. Raises BadInput."""
        if search.moves == "knight":
            raise BadInput("a robot cannot drive knight moves; choose 4 or 8 moves")
        self.settings, self.search = settings, search
        if old := self._chart:
            self._chart = None
            self.set_map(old.map)
            self.set_obstacles(old.obstacles)

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        """Take a new map. `box`, if the caller knows it, holds all that has changed."""
        self._waiting = False
        if self._chart:
            self._chart.set_map(grid, box)
        else:
            self._chart = Chart(grid, self.robot, self.search.allow_unknown, self._on_change)
            self._on_change(None)

    def set_obstacles(self, points: Line) -> None:
        """Take the centres of the cells that the lidar found occupied, in place of the last."""
        if self._chart:
            self._chart.set_obstacles(points)

    def set_goal(self, goal: Goal | None) -> None:
        self.goal, self._path, self._waiting = goal, None, False

    def replan(self) -> None:
        """Have the next `update` search afresh."""
        self._path = None

    def plan(
        self, start: Pose, goal: Goal, tolerance: float | None = None, trace: bool = False
    ) -> CellPath:
        """A path, with no effect on the present goal. Raises GridpilotError."""
        if not self._chart:
            raise BadInput("no map has arrived")
        tolerance = self.settings.goal_tolerance if tolerance is None else tolerance
        return self._finder.find(start, goal, tolerance, trace)

    def update(self, pose: Pose, trace: bool = False) -> CellPath | None:
        """A path if the goal is new or the last path no longer serves.

        Raises Blocked, and keeps the goal, if only obstacles are in the way. Any other
        GridpilotError drops the goal.
        """
        changed, self._changed = self._changed, False
        if self.goal is None or (self._path and not (changed and self._is_cut(self._path, pose))):
            return None
        self._path = None
        try:
            self._path = self.plan(pose, self.goal, trace=trace)
        except GridpilotError:
            if self._only_obstacles_block(pose, self.goal):
                raise Blocked("an obstacle blocks every way to the goal") from None
            self.goal = None
            raise
        return self._path

    def _on_change(self, box: Box | None) -> None:
        assert self._chart
        self._changed = True
        if box:
            self._finder.update(self._chart.grid, box)
        else:
            chart = self._chart
            self._finder: Finder = self._finder_on(chart.grid, chart.clearance)

    def _finder_on(self, grid: Grid, clearance: Clearance) -> Finder:
        return Finder(grid, clearance, self.robot, self.search, self.robot.comfortable)

    def _is_cut(self, path: CellPath, pose: Pose) -> bool:
        assert self._chart
        line = np.vstack((path.points[:1], path.points))
        feet, off = project(line, pose[:2])
        nearest = off.argmin()
        ahead = np.vstack((feet[nearest], line[nearest + 1 :]))
        return self._chart.clearance.first_blocked(ahead, self.robot.safe) is not None

    def _only_obstacles_block(self, pose: Pose, goal: Goal) -> bool:
        if not self._chart or not len(self._chart.obstacles):
            return False
        if not self._waiting:
            bare = self._chart.map
            finder = self._finder_on(bare, Clearance(bare, self.search.allow_unknown))
            try:
                finder.find(pose, goal, self.settings.goal_tolerance)
            except GridpilotError:
                return False
        self._waiting = True
        return True
