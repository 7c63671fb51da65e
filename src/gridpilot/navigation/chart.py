"""The map together with the obstacles that the lidar has found on it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import OCCUPIED, Box, Grid
from gridpilot.motion.lines import Line
from gridpilot.motion.robot import Robot

MOST_CELLS = 16_000_000  # that splitting a coarse map may make


def split_factor(grid: Grid, robot: Robot) -> int:
    """Into how many parts to split a cell's side, so that an obstacle does not fill a corridor.

    It is odd, which keeps the cell centres.
    """
    wanted = math.ceil(grid.resolution / (0.85 * robot.radius)) | 1
    allowed = (math.isqrt(MOST_CELLS // grid.occupancy.size) - 1) | 1
    return max(min(wanted, allowed), 1)


class Chart:
    """`map` is the map as given, and `grid` and `clearance` include the obstacles.

    `on_change` is told of each change: the box that holds it, or None for a new layout.
    """

    def __init__(
        self, grid: Grid, robot: Robot, allow_unknown: bool, on_change: Callable[[Box | None], None]
    ) -> None:
        self.map = self.grid = grid
        self.clearance = Clearance(grid, allow_unknown)
        self.obstacles = np.empty((0, 2))
        self.allow_unknown = allow_unknown
        self._robot, self._on_change = robot, on_change

    def set_map(self, grid: Grid, box: Box | None = None) -> None:
        """Take a new map. `box`, if the caller knows it, holds all that has changed."""
        self.map = grid
        self._refresh(None if len(self.obstacles) else box)

    def set_obstacles(self, points: Line) -> None:
        if not np.array_equal(points, self.obstacles):
            self.obstacles = points
            self._refresh(None)

    def _refresh(self, box: Box | None) -> None:
        old, self.grid = self.grid, self._overlaid()
        if not self.grid.same_layout(old):
            self.clearance = Clearance(self.grid, self.allow_unknown)
            self._on_change(None)
        elif box := box or self.grid.changed_box(old):
            self.clearance.update(self.grid, box)
            self._on_change(box)

    def _overlaid(self) -> Grid:
        if not len(self.obstacles):
            return self.map
        parts, cells = split_factor(self.map, self._robot), self.map.occupancy
        cells = cells.repeat(parts, axis=1).repeat(parts, axis=0) if parts > 1 else cells.copy()
        grid = replace(self.map, occupancy=cells, resolution=self.map.resolution / parts)
        marks = grid.world_to_cells(self.obstacles)
        rows, cols = marks[((marks >= 0) & (marks < grid.shape)).all(axis=1)].T
        cells[rows, cols] = OCCUPIED
        return grid
