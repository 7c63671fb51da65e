# mypy: disable-error-code="valid-type, name-defined, index, attr-defined"
# ruff: noqa: F821
"""Exact distances to the edges of blocked cells, found on demand in rows packed as bits."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def keep_nearest(
    dx: cython.double,
    dy: cython.double,
    nx: cython.double,
    ny: cython.double,
    left: cython.pointer(Near),
    right: cython.pointer(Near),
) -> cython.void:
    """Keep a wall point if it is the nearest yet on its side. Distances are squared here."""
    side: cython.pointer(Near) = left if dx * nx + dy * ny >= 0 else right
    squared: cython.double = dx * dx + dy * dy
    if squared < side.distance:
        side.distance, side.dx, side.dy = squared, dx, dy


@cython.cclass
class Walls:
    """Bit c of row r is set where the cell is blocked. Rows count upwards; outside is blocked."""

    def __init__(
        self, bits: np.ndarray, cols: int, resolution: float, x: float, y: float, yaw: float
    ) -> None:
        if not 0 < cols <= 64 * bits.shape[1]:
            raise ValueError("the packed rows do not hold that many columns")
        self.bits, self.rows, self.cols = bits, len(bits), cols
        self.resolution, self.x0, self.y0 = resolution, x, y
        self.cos, self.sin = np.cos(yaw), np.sin(yaw)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sides(
        self,
        x: cython.double,
        y: cython.double,
        nx: cython.double,
        ny: cython.double,
        limit: cython.double,
        left: cython.pointer(Near),
        right: cython.pointer(Near),
    ) -> cython.void:
        """Find the nearest wall within `limit` of (x, y) on each side of a line through it.

        (nx, ny) is the line's normal, and points to the `left` side.
        """
        # (u, v) is the point in cells, from the map's bottom-left corner.
        u: cython.double = (self.cos * (x - self.x0) + self.sin * (y - self.y0)) / self.resolution
        v: cython.double = (self.cos * (y - self.y0) - self.sin * (x - self.x0)) / self.resolution
        nx, ny = self.cos * nx + self.sin * ny, self.cos * ny - self.sin * nx
        left.distance = right.distance = left.dx = right.dx = left.dy = right.dy = 0
        if not (0 < u < self.cols and 0 < v < self.rows):
            return
        reach: cython.double = min(limit / self.resolution, self.rows + self.cols)
        left.distance = right.distance = reach * reach
        keep_nearest(-u, 0, nx, ny, left, right)
        keep_nearest(self.cols - u, 0, nx, ny, left, right)
        keep_nearest(0, -v, nx, ny, left, right)
        keep_nearest(0, self.rows - v, nx, ny, left, right)

        col: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, u)
        own_row: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, v)
        first_word: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, max(u - reach, 0)) >> 6
        last_col: cython.double = min(u + reach, self.cols - 1)
        last_word: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, last_col) >> 6
        to_the_left: cython.ulonglong = (cython.cast(cython.ulonglong, 1) << (col & 63)) - 1
        step: cython.Py_ssize_t
        for step in range(self.rows):  # rows in order of distance, above and below in turn
            if step > 1 and (step - 1) * (step - 1) >= max(left.distance, right.distance):
                break
            sign: cython.Py_ssize_t
            for sign in range(-1 if step else 1, 2, 2):
                row: cython.Py_ssize_t = own_row + sign * step
                if not 0 <= row < self.rows:
                    continue
                dy: cython.double = min(max(v, row), row + 1) - v
                # The row's nearest wall at or right of the point's column, then left of it.
                word_index: cython.Py_ssize_t = col >> 6
                word: cython.ulonglong = self.bits[row, word_index] & ~to_the_left
                while not word and word_index < last_word:
                    word_index += 1
                    word = self.bits[row, word_index]
                if word:
                    dx: cython.double = max(word_index * 64 + lowest_bit(word) - u, 0)
                    keep_nearest(dx, dy, nx, ny, left, right)
                word_index = col >> 6
                word = self.bits[row, word_index] & to_the_left
                while not word and word_index > first_word:
                    word_index -= 1
                    word = self.bits[row, word_index]
                if word:
                    dx = word_index * 64 + 64 - leading_zeros(word) - u
                    keep_nearest(dx, dy, nx, ny, left, right)

        # Back from squared cells to metres, and from the map's axes to the world's.
        for step in range(1 if left == right else 2):
            side: cython.pointer(Near) = right if step else left
            side.distance = sqrt(side.distance) * self.resolution
            side.dx, side.dy = (
                (self.cos * side.dx - self.sin * side.dy) * self.resolution,
                (self.sin * side.dx + self.cos * side.dy) * self.resolution,
            )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def nearest(self, x: cython.double, y: cython.double, limit: cython.double) -> Near:
        """The nearest wall. With none in reach, its distance is `limit` and its offset 0."""
        near = cython.declare(Near)
        self.sides(x, y, 0, 0, limit, cython.address(near), cython.address(near))
        if near.distance > limit - 1e-12:  # exactly, since callers compare with it
            near.distance = limit
        return near

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def passes(
        self,
        ax: cython.double,
        ay: cython.double,
        bx: cython.double,
        by: cython.double,
        need: cython.double,
    ) -> cython.bint:
        """Whether every point of the segment from a to b is at least `need` from the walls.

        This is sphere tracing: the more clearance a point has, the further on the next is tested.
        """
        length: cython.double = sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay))
        need = max(need, 1e-4 * self.resolution)
        travelled: cython.double = 0
        while True:
            fraction: cython.double = travelled / length if travelled < length else 1
            limit: cython.double = need + min(length - travelled, need + 2 * self.resolution) + 1e-9
            clearance: cython.double = self.nearest(
                ax + fraction * (bx - ax), ay + fraction * (by - ay), limit
            ).distance
            if clearance < need:
                return False
            if not travelled < length:
                return True
            safe_step: cython.double = sqrt(clearance * clearance - need * need)
            travelled = min(travelled + max(safe_step, 0.01 * need), length)

    def at(self, x: cython.double, y: cython.double, limit: cython.double) -> float:
        return self.nearest(x, y, limit).distance

    def along(self, points: cython.double[:, ::1], limit: cython.double) -> np.ndarray:
        found = np.empty(len(points))
        out: cython.double[::1] = found
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(out.shape[0]):
                out[i] = self.nearest(points[i, 0], points[i, 1], limit).distance
        return found

    def first_blocked(self, points: cython.double[:, ::1], need: cython.double) -> int:
        """See Clearance.first_blocked. Returns -1 if no segment is blocked."""
        allowed: cython.double = 0  # the least clearance allowed, which rises to `need`
        i: cython.Py_ssize_t
        found: cython.Py_ssize_t = -1
        with cython.nogil:
            for i in range(points.shape[0] - 1):
                x: cython.double = points[i, 0]
                y: cython.double = points[i, 1]
                if allowed < need:
                    allowed = min(max(allowed, self.nearest(x, y, 2 * need).distance - 1e-4), need)
                if not self.passes(x, y, points[i + 1, 0], points[i + 1, 1], allowed):
                    found = i
                    break
        return found
