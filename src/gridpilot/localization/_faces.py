# mypy: disable-error-code="index, operator, name-defined"
# ruff: noqa: F821
"""Finds the faces of a map's walls: near a point, or along a ray.

Lengths are in cells, from the map's bottom-left corner. Any position may be asked about.
FREE, UNKNOWN and WALL are declared in _faces.pxd.
"""

import cython
import numpy as np
from cython.cimports.libc.math import fabs, floor

from gridpilot.grid.grid import BLOCKED_FROM, Grid

THICKEST = cython.declare(cython.int, 4)  # cells; a thicker wall is not the blur of one surface
THICKEST_WALL = cython.declare(cython.double, 0.32)  # m
SOLID_BLOCK = cython.declare(cython.double, 0.35)
HOLLOW_BLOCK = cython.declare(cython.double, 0.65)  # unknown inside, with floor beyond
DEEPEST_GAP = cython.declare(cython.int, 9)  # half cells


def has_grey_walls(grid: Grid) -> bool:
    """Whether nearly all of the floor's edge is unknown space: then that is how walls are drawn."""
    rows = grid.occupancy[:: len(grid.occupancy) // 32 + 1]
    is_free, is_wall = rows.view(np.uint8) < BLOCKED_FROM, rows >= BLOCKED_FROM
    width = max(rows.shape[1] - 3, 0)
    is_edge = is_free[:, :width] & ~is_free[:, 1 : width + 1]
    is_walled = is_wall[:, 1 : width + 1] | is_wall[:, 2 : width + 2] | is_wall[:, 3:]
    return bool(np.count_nonzero(is_edge & is_walled) + 2 < 0.12 * np.count_nonzero(is_edge))


class Faces:
    """Reads the map in place, so a map of any size is ready at once."""

    def __init__(self, grid: Grid) -> None:
        self.cells = np.require(grid.occupancy, requirements="W")[::-1]
        self.blocked_from, self.size = BLOCKED_FROM, grid.resolution
        self.x, self.y, self.yaw = grid.origin
        self.cos, self.sin = np.cos(self.yaw), np.sin(self.yaw)
        self.has_room, self.has_grey_walls = False, has_grey_walls(grid)

    def speed_up_rays(self) -> None:
        """Note how much free room is round each cell, at a byte a cell, so that rays can leap."""
        self.room = np.zeros((self.cells.shape[0], self.cells.shape[1]), np.uint8)
        with cython.nogil:
            self.spread_room(1)
            self.spread_room(-1)
        self.has_room = True

    def spread_room(self, step: cython.int) -> cython.void:
        """One of the two passes of a chessboard distance transform."""
        rows: cython.int = cython.cast(cython.int, self.cells.shape[0])
        columns: cython.int = cython.cast(cython.int, self.cells.shape[1])
        i: cython.int
        j: cython.int
        for i in range(1, rows - 1):
            row: cython.int = i if step > 0 else rows - 1 - i
            for j in range(1, columns - 1):
                column: cython.int = j if step > 0 else columns - 1 - j
                if 0 <= self.cells[row, column] < self.blocked_from:
                    least: cython.int = min(
                        self.room[row, column - step],
                        self.room[row - step, column - 1],
                        self.room[row - step, column],
                        self.room[row - step, column + 1],
                    )
                    most: cython.int = 255 if step > 0 else self.room[row, column]
                    self.room[row, column] = min(least + 1, most)

    def solidity(self, column: cython.double, row: cython.double) -> cython.int:
        if not (0 <= column < self.cells.shape[1] and 0 <= row < self.cells.shape[0]):
            return UNKNOWN
        value: cython.int = self.cells[
            cython.cast(cython.int, row), cython.cast(cython.int, column)
        ]
        return WALL if value >= self.blocked_from else UNKNOWN if value < 0 else FREE

    def along_axis(
        self, along: cython.double, across: cython.double, upwards: cython.bint
    ) -> cython.int:
        """The solidity at a place in a row, or with `upwards` in a column."""
        return self.solidity(across, along) if upwards else self.solidity(along, across)

    def past_face(
        self,
        along: cython.double,
        across: cython.double,
        upwards: cython.bint,
        beam: cython.double,
        reach: cython.double,
    ) -> cython.double:
        """How far a point is past the nearest face in its row or column; else `reach`.

        Only faces that a beam going in the direction of `beam` could hit count, so the far side
        of a thin wall never does, nor does a wall behind a few unknown cells within another.
        """
        half: cython.double = 0.5 if beam > 0 else -0.5
        edge: cython.double = floor(along + 0.5)
        hop: cython.double = 1.0 if along > edge else -1.0
        while fabs(along - edge) < reach and fabs(hop) < 1000:
            behind: cython.int = self.along_axis(edge + half, across, upwards)
            back: cython.int = 1
            before: cython.int = self.along_axis(edge - half, across, upwards)
            while behind == WALL and before == UNKNOWN and back < DEEPEST_GAP:
                back += 2
                before = self.along_axis(edge - back * half, across, upwards)
            if behind != FREE and behind > before:
                return along - edge
            edge += hop
            hop = -hop - 1 if hop > 0 else 1 - hop  # to and fro, nearest first
        return reach

    def half_thickness(
        self, face: cython.double, across: cython.double, upwards: cython.bint, beam: cython.double
    ) -> cython.double:
        """From a face to the middle of its wall, where SLAM would have seen the surface."""
        step: cython.double = 1.0 if beam > 0 else -1.0
        cells: cython.int
        for cells in range(THICKEST + 1):
            if self.along_axis(face + (cells + 0.5) * step, across, upwards) != WALL:
                return step * cells / 2
        return step * THICKEST / 2

    def permanence(
        self, face: cython.double, across: cython.double, upwards: cython.bint, beam: cython.double
    ) -> cython.double:
        """How much to rely on a face: 1 for a wall, and less for a block that may be furniture."""
        step: cython.double = (THICKEST_WALL if beam > 0 else -THICKEST_WALL) / self.size
        behind: cython.int = self.along_axis(face + step, across, upwards)
        if behind != UNKNOWN:
            halfway: cython.int = self.along_axis(face + step / 2, across, upwards)
            return SOLID_BLOCK if behind == WALL and halfway == WALL else 1.0
        steps: cython.int
        for steps in range(2, 7):
            if self.along_axis(face + steps * step, across, upwards) == FREE:
                return HOLLOW_BLOCK
        return 1.0

    def cast(
        self,
        column: cython.double,
        row: cython.double,
        dx: cython.double,
        dy: cython.double,
        limit: cython.double,
        unknown: cython.double,
    ) -> cython.double:
        """How far a ray goes before it meets a wall, or `limit`. (dx, dy) is a unit vector.

        It also ends where it enters a stretch of unknown space longer than `unknown`.
        """
        per_x: cython.double = 1 / (fabs(dx) + 1e-12)
        per_y: cython.double = 1 / (fabs(dy) + 1e-12)
        gone: cython.double = 0.0
        known: cython.double = 0.0
        while gone < limit:
            x: cython.double = column + gone * dx
            y: cython.double = row + gone * dy
            if not (0 <= x < self.cells.shape[1] and 0 <= y < self.cells.shape[0]):
                return known if limit - known > unknown else limit
            i: cython.int = cython.cast(cython.int, y)
            j: cython.int = cython.cast(cython.int, x)
            leap: cython.int = max(self.room[i, j] - 1, 0) if self.has_room else 0
            value: cython.int = 0 if leap else self.cells[i, j]
            if value >= self.blocked_from:
                return gone
            gone += min(  # to just beyond the edge of this cell, or of the free square round it
                per_x * (1e-6 + leap + (j + 1 - x if dx > 0 else x - j)),
                per_y * (1e-6 + leap + (i + 1 - y if dy > 0 else y - i)),
            )
            if value >= 0:
                known = gone
            elif gone - known > unknown:
                return known
        return limit
