"""The map with its obstacle layer. It answers every question about clearance."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Points, Pose, as_xy
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import BLOCKED_FROM, OCCUPIED, UNKNOWN, Box, Grid
from gridpilot.robot.model import Robot

MOST_CELLS = 16_000_000  # that splitting a coarse map, or extending one, may make
BORDER = 1.5  # m of unknown ground that an extended map has beyond what it must cover
CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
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
    """`set_map`, `set_obstacles` and `cover` return the box of `grid` that changed, if any.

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
        self._floor = grid  # the map, extended to cover `_wanted`
        self._wanted: Points = np.empty((0, 2))

    def set_map(self, grid: Grid, box: Box | None = None) -> Box | None:
        """Take a new map. `box`, if the caller knows it, holds all that has changed."""
        is_overlaid = len(self.obstacles) and self._floor is self.map
        if box and is_overlaid and grid is self.map and grid.same_layout(self.grid):
            return self._copy_in(box)
        self.map, self._floor = grid, _extended(grid, self._wanted)
        return self._rebuild(box if self._floor is grid and not len(self.obstacles) else None)

    def cover(self, points: Points) -> Box | None:
        """If unknown space is allowed, let it go on past the map's edge and round these points."""
        points = np.vstack(points[:, None] + self._robot.comfortable * CORNERS)
        inside = _on(self.map, self.map.world_to_cells(points)).all()
        if not self._allow_unknown or (inside and not len(self._wanted)):
            return None
        self._wanted = points[:0] if inside else points
        return self.set_map(self.map)

    def set_obstacles(self, points: Points) -> Box | None:
        """After the first obstacle, the time taken does not depend on the size of the map."""
        if np.array_equal(points, self.obstacles):
            return None
        old, self.obstacles, grid = self.obstacles, points, self.grid
        parts = grid.shape[0] // self._floor.shape[0]
        if grid is self._floor or (parts > 1 and not len(points)):
            return self._rebuild(None)
        gone, new = self._cells(grid, old), self._cells(grid, points)
        touched = np.hstack((gone, new))
        before = grid.occupancy[tuple(touched)]
        grid.occupancy[tuple(gone)] = self._floor.occupancy[tuple(gone // parts)]
        grid.occupancy[tuple(new)] = OCCUPIED
        rows, cols = touched[:, grid.occupancy[tuple(touched)] != before].tolist()
        if not rows:
            return None
        box = slice(min(rows), max(rows) + 1), slice(min(cols), max(cols) + 1)
        self.clearance.update(grid, box)
        self.version += 1
        return box

    def has_walls_in_view(self, pose: Pose, reach: float) -> bool:
        """Whether the map has a wall within `reach` in at least a tenth of all directions."""
        grid = self.map
        ranges = np.arange(0, min(reach, FARTHEST_VIEW), grid.resolution / 2)
        samples = complex(pose.x, pose.y) + np.outer(VIEW_RAYS, ranges)
        cells = grid.world_to_cells(as_xy(samples))
        on_map = _on(grid, cells)
        walls = np.zeros(len(cells), bool)
        walls[on_map] = grid.occupancy[tuple(cells[on_map].T)] >= BLOCKED_FROM
        return bool(walls.reshape(samples.shape).any(axis=1).mean() >= 0.1)

    def _copy_in(self, box: Box) -> Box:
        """For a map that is changed in place at every scan, and too large to copy so often."""
        self.grid.occupancy[box] = self.map.occupancy[box]
        self.grid.occupancy[tuple(self._cells(self.grid, self.obstacles))] = OCCUPIED
        self.clearance.update(self.grid, box)
        self.version += 1
        return box

    def _rebuild(self, box: Box | None) -> Box | None:
        old, self.grid = self.grid, self._overlaid()
        if not self.grid.same_layout(old):
            self.clearance = Clearance(self.grid, self._allow_unknown)
            box = slice(0, self.grid.shape[0]), slice(0, self.grid.shape[1])
        elif box := box or self.grid.changed_box(old):
            self.clearance.update(self.grid, box)
        self.version += box is not None
        return box

    def _overlaid(self) -> Grid:
        floor = self._floor
        if not len(self.obstacles):
            return floor
        parts, cells = split_factor(floor, self._robot), floor.occupancy
        cells = cells.repeat(parts, axis=1).repeat(parts, axis=0) if parts > 1 else cells.copy()
        grid = replace(floor, occupancy=cells, resolution=floor.resolution / parts)
        cells[tuple(self._cells(grid, self.obstacles))] = OCCUPIED
        return grid

    @staticmethod
    def _cells(grid: Grid, points: Points) -> NDArray[np.int64]:
        """The rows and the columns of those points that are on the grid."""
        cells = grid.world_to_cells(points)
        return cells[_on(grid, cells)].T


def _on(grid: Grid, cells: NDArray[np.int64]) -> NDArray[np.bool_]:
    return np.asarray(((cells >= 0) & (cells < grid.shape)).all(axis=1))


def _extended(grid: Grid, points: Points) -> Grid:
    """The map with unknown cells added as far as the points, unless that makes too many."""
    cells = grid.world_to_cells(points)
    if _on(grid, cells).all():
        return grid
    border = math.ceil(BORDER / grid.resolution)
    beyond = np.concatenate((-cells.min(axis=0), cells.max(axis=0) + 1 - grid.shape))
    top, left, bottom, right = np.where(beyond > 0, beyond + border, 0).tolist()
    if (grid.shape[0] + top + bottom) * (grid.shape[1] + left + right) > MOST_CELLS:
        return grid
    occupancy = np.pad(grid.occupancy, ((top, bottom), (left, right)), constant_values=UNKNOWN)
    origin = grid.origin.compose(Pose(-left * grid.resolution, -bottom * grid.resolution))
    return Grid(occupancy, grid.resolution, origin)
