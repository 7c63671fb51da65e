"""Builds an occupancy grid from scans."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import FREE, UNKNOWN, Box, Grid, box_of
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan
from gridpilot.slam._occupancy import Update
from gridpilot.slam.rays import Rays

CELLS_PER_RADIUS = 8
REACH_CELLS = 200  # how far a beam is followed


class Mapper:
    """`grid` is changed in place, and replaced by a larger one before the beams reach its edge.

    Attributes:
        seen: clearance from all that is not known to be free.
    """

    def __init__(self, robot: Robot, pose: Pose) -> None:
        self._radius = robot.radius
        size = float(f"{robot.radius / CELLS_PER_RADIUS:.1g}")
        side = 3 * REACH_CELLS
        origin = Pose(*(size * (round(value / size) - side // 2) for value in pose[:2]))
        self._use(Grid(np.full((side, side), UNKNOWN, np.int8), size, origin))
        self._scores = np.zeros((side, side), np.uint8)  # the evidence for a wall in each cell

    def update(self, scan: Scan, pose: Pose) -> Box | None:
        """Enter a cleaned scan. Returns the box that holds every change to the walls, if any."""
        old, size = self.grid, self.grid.resolution
        rays = Rays(scan, pose, size, REACH_CELLS * size)
        self._grow(rays, pose)
        grid = self.grid
        x, y, _ = grid.origin
        lidar = Pose((rays.lidar.x - x) / size, (rays.lidar.y - y) / size, rays.lidar.yaw)
        cells, scores = grid.occupancy[::-1], self._scores[::-1]
        update = Update(cells, scores, rays.view / size, lidar, scan.angle_step, rays.exact)
        points = (np.array((rays.starts, rays.ends, rays.echoes)) - complex(x, y)) / size
        starts, ends, echoes = points.view(np.float64).reshape(3, -1, 2)
        bounds = update.draw(starts, ends, echoes, rays.kinds)
        anything, walls = (self._box(*each) for each in bounds.tolist())
        if anything:
            self.seen.update(grid, anything)
        self._free_footprint(pose)
        return walls if grid is old else (slice(0, grid.shape[0]), slice(0, grid.shape[1]))

    def _use(self, grid: Grid) -> None:
        self.grid, self.seen = grid, Clearance(grid)

    def _box(self, low: int, high: int, left: int, right: int) -> Box | None:
        rows = self.grid.shape[0]
        return None if high < 0 else (slice(rows - 1 - high, rows - low), slice(left, right + 1))

    def _free_footprint(self, pose: Pose) -> None:
        """Where the robot stands is free, though its lidar may not see it."""
        if self.seen.at(pose.x, pose.y, 2 * self._radius) >= self._radius:
            return
        reach = math.ceil(self._radius / self.grid.resolution)
        row, col = self.grid.world_to_cell(pose.x, pose.y)
        box = slice(row - reach, row + reach + 1), slice(col - reach, col + reach + 1)
        cells = self.grid.occupancy[box]
        under = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= reach
        cells[under & (cells == UNKNOWN)] = FREE
        self.seen.update(self.grid, box)

    def _grow(self, rays: Rays, pose: Pose) -> None:
        """Keep open ground beyond the beams, so that a way round whatever they find is left."""
        grid, margin = self.grid, 5 * CELLS_PER_RADIUS
        xs, ys = rays.ends.real, rays.ends.imag
        ends = grid.world_to_cells(((xs.min(), ys.min()), (xs.max(), ys.max()), pose[:2]))
        more = [
            tuple(margin - room + side // 2 if room < margin else 0 for room in (low, side - high))
            for low, high, side in zip(ends.min(axis=0), ends.max(axis=0), grid.shape, strict=True)
        ]
        if not np.any(more):
            return
        if np.prod(np.sum(more, axis=1) + grid.shape, dtype=float) > 100e6:
            raise NavigationError(Failure.MAP_TOO_LARGE, "the explored area is too large to map")
        x, y, _ = grid.origin
        origin = Pose(x - more[1][0] * grid.resolution, y - more[0][1] * grid.resolution)
        self._scores = np.pad(self._scores, more)
        self._use(
            Grid(np.pad(grid.occupancy, more, constant_values=UNKNOWN), grid.resolution, origin)
        )


def known_part(grid: Grid) -> Grid:
    """A copy of a built map without the unknown ground round it."""
    box = box_of(grid.occupancy != UNKNOWN)
    if box is None:
        return grid
    corner = grid.cell_to_world(box[0].stop - 0.5, box[1].start - 0.5)
    return Grid(grid.occupancy[box].copy(), grid.resolution, Pose(*corner))
