"""Keep-out and speed zones. Each kind is given by a mask: a grid of any layout, in the map's frame.

No zone lies off a mask, or in its unknown cells.
"""

from __future__ import annotations

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridpilot.costmap import _mask
from gridpilot.geometry import Floats, Points, Pose
from gridpilot.grid.grid import Grid

FULL_SPEED = 100  # percent


class _Mask:
    """`values` are 0 outside the zones. A mask with no zones is false. No mask ever changes."""

    def __init__(self, grid: Grid, values: NDArray) -> None:
        self.grid = grid
        self._cells = np.ascontiguousarray(values[::-1]).view(np.uint8)
        self._size, self._to_mask = grid.resolution, grid.origin.inverse()
        self._has_zones = bool(self._cells.any())

    def __bool__(self) -> bool:
        return self._has_zones

    def is_near(self, pose: Pose, reach: float) -> bool:
        """A quick first test. If it is false, no zone is within `reach`."""
        x, y, _ = self._to_mask.compose(pose)
        rows, cols = (
            slice(
                max(int((at - reach) / self._size), 0), max(int((at + reach) / self._size) + 1, 0)
            )
            for at in (y, x)
        )
        return bool(np.count_nonzero(self._cells[rows, cols]))

    def _look_round(self, points: Points, reach: float) -> Floats:
        in_cells = self._to_mask.place_xy(points) / self._size
        return _mask.look_round(self._cells, in_cells, reach / self._size)


class Keepout(_Mask):
    """Its zones are the cells that would be walls on a map.

    No lidar sees a zone, so only the pose keeps the robot out. Unless that `is_exact`, as a
    simulator's may be, routes give the zones a margin.
    """

    def __init__(self, grid: Grid, is_exact: bool = True) -> None:
        super().__init__(grid, grid.blocked(allow_unknown=True))
        self.is_exact = is_exact

    def distances(self, points: Points, limit: float) -> Floats:
        """From each position to the nearest zone, or `limit` where that is further."""
        return np.minimum(self._look_round(points, limit)[0] * self._size, limit)

    def cells_on(self, grid: Grid) -> NDArray[np.bool_]:
        """Which cells of another grid hold any part of a zone."""
        x, y, yaw = grid.origin.inverse().compose(self.grid.origin)
        found, size = np.zeros(grid.shape, np.uint8), grid.resolution
        _mask.stamp(self._cells, found, complex(x, y) / size, cmath.rect(self._size / size, yaw))
        return found[::-1].view(bool)


class SpeedZones(_Mask):
    """A cell from 1 to 99 limits the speed to that percentage of the top speed."""

    def __init__(self, grid: Grid) -> None:
        percent = grid.occupancy.view(np.uint8)
        super().__init__(grid, percent * (percent < FULL_SPEED))

    def shares(self, points: Points, reach: float) -> Floats:
        """For each position, the lowest share of the top speed within `reach`; else infinity."""
        return self._look_round(points, reach)[1] / FULL_SPEED


@dataclass
class Zones:
    """The masks in force."""

    keepout: Keepout | None = None
    speed: SpeedZones | None = None
