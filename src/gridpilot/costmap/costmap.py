"""The map with its obstacle layer. It answers every question about clearance."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from gridpilot.geometry import Points, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import BLOCKED_FROM, OCCUPIED, Box, Grid
from gridpilot.robot.model import Robot

MOST_CELLS = 16_000_000  # that splitting a coarse map may make
VIEW_RAYS = np.exp(1j * np.linspace(0, math.tau, 36, endpoint=False))
FARTHEST_VIEW = 6.0  # m; further off, a dark wall may give no echo


def split_factor(grid: Grid, robot: Robot) -> int:
    """Into how many parts to split a cell's side, so that an obstacle does not fill a corridor.

    It is odd, which keeps the cell centres.
    """
    wanted = math.ceil(grid.resolution / (0.85 * robot.radius)) | 1
    allowed = (math.isqrt(MOST_CELLS // grid.occupancy.size) - 1) | 1
    return max(min(wanted, allowed), 1)


class Costmap:
    """`set_map` and `set_obstacles` return the box of `grid` that changed, if any.

    Attributes:
        map: the map as given.
        obstacles: the centres of the cells that hold what the map lacks.
        grid, clearance: the map and the obstacles together. A change of the grid's size, cell
            size or origin makes a new `clearance`; any other is entered in the old one.
        version: counts the changes.
    """

    def __init__(self, grid: Grid, robot: Robot, allow_unknown: bool) -> None:
        self.map = self.grid = grid
        self.clearance = Clearance(grid, allow_unknown)
        self.obstacles: Points = np.empty((0, 2))
        self.version = 0
        self._robot, self._allow_unknown = robot, allow_unknown

    def set_map(self, grid: Grid, box: Box | None = None) -> Box | None:
        """Take a new map. `box`, if the caller knows it, holds all that has changed."""
        self.map = grid
        return self._refresh(None if len(self.obstacles) else box)

    def set_obstacles(self, points: Points) -> Box | None:
        if np.array_equal(points, self.obstacles):
            return None
        self.obstacles = points
        return self._refresh(None)

    def has_walls_in_view(self, pose: Pose, reach: float) -> bool:
        """Whether the map has a wall within `reach` in at least a tenth of all directions."""
        grid = self.map
        ranges = np.arange(0, min(reach, FARTHEST_VIEW), grid.resolution / 2)
        samples = complex(pose.x, pose.y) + np.outer(VIEW_RAYS, ranges)
        cells = grid.world_to_cells(samples.view(np.float64))
        on_map = ((cells >= 0) & (cells < grid.shape)).all(axis=1)
        walls = np.zeros(len(cells), bool)
        walls[on_map] = grid.occupancy[tuple(cells[on_map].T)] >= BLOCKED_FROM
        return bool(walls.reshape(samples.shape).any(axis=1).mean() >= 0.1)

    def _refresh(self, box: Box | None) -> Box | None:
        old, self.grid = self.grid, self._overlaid()
        if not self.grid.same_layout(old):
            self.clearance = Clearance(self.grid, self._allow_unknown)
            box = slice(0, self.grid.shape[0]), slice(0, self.grid.shape[1])
        elif box := box or self.grid.changed_box(old):
            self.clearance.update(self.grid, box)
        self.version += box is not None
        return box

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
