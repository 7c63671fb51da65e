"""Exact clearance: the distance from any point to the edge of the nearest blocked cell."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridpilot.grid._walls import Walls
from gridpilot.grid.grid import Box, Grid, box_to_update


def as_points(points: ArrayLike) -> NDArray[np.float64]:
    """Positions as the (n, 2) contiguous array that kernels take."""
    array = np.ascontiguousarray(points, np.float64).reshape(-1, 2)
    return array if array.flags.writeable else array.copy()


class Clearance:
    """Distances to walls, computed when asked for from one bit a cell. Off the map is blocked.

    A query costs in proportion to its `limit`, the distance beyond which it stops looking.
    """

    def __init__(self, grid: Grid, allow_unknown: bool = False) -> None:
        rows, cols = grid.shape
        self._allow_unknown, self._layout = allow_unknown, grid.layout
        self._bits = np.zeros((rows, -(-cols // 64)), dtype="<u8")
        self.walls = Walls(self._bits, cols, grid.resolution, *grid.origin)
        for top in range(0, rows, 256):  # in bands, which stay in the processor's cache
            self.update(grid, slice(top, top + 256))

    def update(self, grid: Grid, box: Box | slice | None) -> None:
        """Take a map that differs from the last only inside `box`; with None, not at all."""
        box = box_to_update("Clearance", self._layout, grid, box)
        if box is None:
            return
        rows, cols = box
        first_byte, end_byte = cols.start // 8, -(-cols.stop // 8)
        blocked = grid.blocked(self._allow_unknown, (rows, slice(first_byte * 8, end_byte * 8)))
        packed = np.packbits(blocked, axis=1, bitorder="little")
        self._bits.view(np.uint8)[::-1][rows, first_byte:end_byte] = packed

    def at(self, x: float, y: float, limit: float) -> float:
        """The clearance of a position in metres, or `limit` if it has more."""
        return self.walls.at(x, y, limit)

    def along(self, points: ArrayLike, limit: float) -> NDArray[np.float64]:
        """The clearance of each of (n, 2) positions, or `limit` where it has more."""
        return self.walls.along(as_points(points), limit)

    def first_blocked(self, points: ArrayLike, need: float) -> int | None:
        """The first segment of a polyline that comes nearer to a wall than `need`, if any.

        A line may start nearer than `need`. It must then come no nearer than the best clearance
        of its vertices so far. So a robot that is too close to a wall can move away.
        """
        index = self.walls.first_blocked(as_points(points), need)
        return None if index < 0 else index
