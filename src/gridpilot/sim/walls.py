"""The walls of the true world, as the simulated body and lidar meet them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose, as_xy
from gridpilot.grid.grid import Grid
from gridpilot.sim import _world


class TrueWalls:
    """The map's edge is a wall, and so are unknown cells unless they are allowed."""

    def __init__(self, grid: Grid, allow_unknown: bool) -> None:
        self._size, self._to_grid = grid.resolution, grid.origin.inverse()
        self._solid = np.ascontiguousarray(grid.blocked(allow_unknown)[::-1]).view(np.uint8)

    def distance(self, pose: Pose, limit: float) -> float:
        """To the nearest wall, at most `limit`."""
        size, (x, y, _) = self._size, self._to_grid.compose(pose)
        return _world.distance_to_wall(self._solid, x / size, y / size, limit / size) * size

    def cast(self, origins: NDArray, angles: NDArray, reach: float) -> NDArray[np.float64]:
        """How far rays from these complex positions go; infinity if further than `reach`."""
        size, to_grid = self._size, self._to_grid
        starts = as_xy(to_grid.place(origins) / size)
        return size * _world.cast_rays(self._solid, starts, angles + to_grid.yaw, reach / size)
