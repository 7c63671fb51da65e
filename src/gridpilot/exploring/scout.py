"""What the missions are built from. A mission is a generator that is resumed after every change,
and yields a new path for the driver, or None to leave it be.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import GridpilotError
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import UNKNOWN, Box, Grid
from gridpilot.motion.lines import first_part
from gridpilot.motion.robot import Robot
from gridpilot.navigation.chart import Chart
from gridpilot.navigation.finder import Finder
from gridpilot.navigation.path import CellPath
from gridpilot.navigation.router import Router
from gridpilot.navigation.settings import RouterSettings
from gridpilot.search.planner import Planner
from gridpilot.search.settings import SearchSettings

Mission = Iterator[CellPath | None]
OPTIMISTIC = SearchSettings(algorithm="jps", allow_unknown=True)
HORIZON = 40  # robot radii
LEAST_UPDATES = 8  # for which a place stays the target though it has been seen, lest paths flicker


class Scout(Router):
    """A router that takes unseen space as open.

    Attributes:
        pose: where the robot is.
        asked: whether the driver has asked for a path since it was last given one.
    """

    def __init__(self, robot: Robot, settings: RouterSettings) -> None:
        self.pose, self.asked = Pose(), False
        self._nearest: Planner | None = None
        self._given_up: list[tuple[float, float]] = []
        super().__init__(robot, settings, OPTIMISTIC)

    @property
    def chart(self) -> Chart:
        assert self._chart
        return self._chart

    def go(self, goal: Goal, until: Callable[[], bool] | None = None) -> Mission:
        """Drive to a goal, for good or `until` something holds or the robot stands there.

        The driver gets only the start of a long path, since the rest will soon change.
        """
        horizon = HORIZON * self.robot.radius + 4 * self.robot.braking_distance(
            self.robot.max_speed
        )
        target, last, credit = None, self.pose, math.inf
        while True:
            credit, last = credit - self.pose.distance(last), self.pose
            if (on_map := self._on_map(goal)) != target or credit < 0:
                self.set_goal(target := on_map)
            if path := self.update(self.pose):
                points = first_part(path.points, horizon)
                whole = points is path.points
                credit = math.inf if whole else horizon / 3
                final = whole and until is None and target == goal
                yaw = path.yaw if whole else None
                path = self._path = CellPath(points, yaw, final=final, loose=True)
            yield path
            if until and (until() or self.stands_at(goal)):
                return

    def stands_at(self, goal: Goal) -> bool:
        return self.asked and self.pose.distance(goal) < max(0.05, self.robot.radius / 2)

    def look_at(self, place: Goal) -> Mission:
        """Head for an unknown cell until it is seen. One that cannot be seen is not tried again."""
        updates = count()

        def is_seen() -> bool:
            grid = self.chart.grid
            return bool(grid.occupancy[grid.world_to_cell(place.x, place.y)] != UNKNOWN)

        yield None  # choosing the place was enough work for one scan
        with suppress(GridpilotError):
            yield from self.go(place, lambda: next(updates) >= LEAST_UPDATES and is_seen())
        if not is_seen():
            self._given_up.append((place.x, place.y))

    def nearest(self, cells: NDArray[np.integer]) -> Goal | None:
        """Whichever of (n, 2) cells the robot can get to soonest, if any."""
        grid = self.chart.grid
        if self._nearest is None:
            self._nearest = Planner(grid, "bfs", 4, self.robot.tight, allow_unknown=True)
        cells = cells[self._nearest.passable(cells)]
        for spent in grid.world_to_cells(self._given_up):
            cells = cells[np.abs(cells - spent).max(axis=1) * grid.resolution > self.robot.radius]
        if not len(cells):
            return None
        try:
            route = self._nearest.plan(grid.world_to_cell(self.pose.x, self.pose.y), cells)
        except GridpilotError:
            return None
        return Goal(*grid.cell_to_world(*route.cells[-1]))

    def _on_change(self, box: Box | None) -> None:
        super()._on_change(box)
        if box and self._nearest:
            self._nearest.update(self.chart.grid, box)
        else:
            self._nearest = None

    def _finder_on(self, grid: Grid, clearance: Clearance) -> Finder:
        """Seen walls look thicker than they are, so less of a margin is asked for."""
        wanted = (self.robot.tight + self.robot.comfortable) / 2
        return Finder(grid, clearance, self.robot, self.search, wanted)

    def _on_map(self, goal: Goal) -> Goal:
        """The goal, or the nearest place to it in the open ground at the map's rim."""
        grid: Grid = self.chart.grid
        rim, (rows, cols) = 1.5 * self.robot.comfortable, grid.shape
        x = min(max(goal.x, grid.origin.x + rim), grid.origin.x + cols * grid.resolution - rim)
        y = min(max(goal.y, grid.origin.y + rim), grid.origin.y + rows * grid.resolution - rim)
        return Goal(x, y, goal.yaw)
