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
def offer(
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
        self, bits: np.ndarray, cols: int, size: float, x: float, y: float, yaw: float
    ) -> None:
        if not 0 < cols <= 64 * bits.shape[1]:
            raise ValueError("the packed rows do not hold that many columns")
        self.bits, self.rows, self.cols = bits, len(bits), cols
        self.size, self.x0, self.y0, self.cos, self.sin = size, x, y, np.cos(yaw), np.sin(yaw)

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
        """The nearest wall within `limit` on the side that (nx, ny) points to, and opposite."""
        u: cython.double = (self.cos * (x - self.x0) + self.sin * (y - self.y0)) / self.size
        v: cython.double = (self.cos * (y - self.y0) - self.sin * (x - self.x0)) / self.size
        nx, ny = self.cos * nx + self.sin * ny, self.cos * ny - self.sin * nx
        left.distance = right.distance = left.dx = right.dx = left.dy = right.dy = 0
        if not (0 < u < self.cols and 0 < v < self.rows):
            return
        reach: cython.double = min(limit / self.size, self.rows + self.cols)
        left.distance = right.distance = reach * reach
        offer(-u, 0, nx, ny, left, right)
        offer(self.cols - u, 0, nx, ny, left, right)
        offer(0, -v, nx, ny, left, right)
        offer(0, self.rows - v, nx, ny, left, right)

        col: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, u)
        home: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, v)
        first: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, max(u - reach, 0)) >> 6
        last: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, min(u + reach, self.cols - 1)) >> 6
        below: cython.ulonglong = (cython.cast(cython.ulonglong, 1) << (col & 63)) - 1
        step: cython.Py_ssize_t
        for step in range(self.rows):  # rows in order of distance, above and below in turn
            if step > 1 and (step - 1) * (step - 1) >= max(left.distance, right.distance):
                break
            sign: cython.Py_ssize_t
            for sign in range(-1 if step else 1, 2, 2):
                row: cython.Py_ssize_t = home + sign * step
                if not 0 <= row < self.rows:
                    continue
                dy: cython.double = min(max(v, row), row + 1) - v
                at: cython.Py_ssize_t = col >> 6
                word: cython.ulonglong = self.bits[row, at] & ~below
                while not word and at < last:
                    at += 1
                    word = self.bits[row, at]
                if word:
                    offer(max(at * 64 + lowest_bit(word) - u, 0), dy, nx, ny, left, right)
                at = col >> 6
                word = self.bits[row, at] & below
                while not word and at > first:
                    at -= 1
                    word = self.bits[row, at]
                if word:
                    offer(at * 64 + 64 - leading_zeros(word) - u, dy, nx, ny, left, right)

        for step in range(1 if left == right else 2):
            side: cython.pointer(Near) = right if step else left
            side.distance = sqrt(side.distance) * self.size
            side.dx, side.dy = (
                (self.cos * side.dx - self.sin * side.dy) * self.size,
                (self.sin * side.dx + self.cos * side.dy) * self.size,
            )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def nearest(self, x: cython.double, y: cython.double, limit: cython.double) -> Near:
        """The nearest wall. With none in reach, its distance is `limit` and its offset 0."""
        near = cython.declare(Near)
        self.sides(x, y, 0, 0, limit, cython.address(near), cython.address(near))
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
        """Whether a whole segment keeps `need` from walls: free discs must cover its band."""
        length: cython.double = sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay))
        need = max(need, 1e-4 * self.size)
        gone: cython.double = 0
        while True:
            share: cython.double = gone / length if gone < length else 1
            limit: cython.double = need + min(length - gone, need + 2 * self.size) + 1e-9
            free: cython.double = self.nearest(
                ax + share * (bx - ax), ay + share * (by - ay), limit
            ).distance
            if free < need:
                return False
            if not gone < length:
                return True
            gone = min(gone + max(sqrt(free * free - need * need), 0.01 * need), length)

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
        level: cython.double = 0
        i: cython.Py_ssize_t
        found: cython.Py_ssize_t = -1
        with cython.nogil:
            for i in range(points.shape[0] - 1):
                x: cython.double = points[i, 0]
                y: cython.double = points[i, 1]
                if level < need:
                    level = min(max(level, self.nearest(x, y, 2 * need).distance - 1e-4), need)
                if not self.passes(x, y, points[i + 1, 0], points[i + 1, 1], level):
                    found = i
                    break
        return found
