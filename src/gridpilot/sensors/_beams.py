# mypy: disable-error-code="valid-type, index"
"""What one scan says about places: that they are empty, or that something stands there."""

import cython
import numpy as np
from cython.cimports.libc.math import atan2, ceil, fabs, floor, pi, sqrt

UNKNOWN = cython.declare(cython.schar, -1)
OCCUPIED = cython.declare(cython.schar, 100)


@cython.final
@cython.cclass
class Beams:
    """A scan from (x, y), whose first beam points along `angle`.

    `free` is how far each beam is known to be empty: 0 where it says nothing.
    """

    free: cython.double[::1]
    x: cython.double
    y: cython.double
    angle: cython.double
    step: cython.double

    def __init__(self, free: np.ndarray, x: float, y: float, angle: float, step: float) -> None:
        if not (len(free) and step != 0 and np.isfinite([x, y, angle, step]).all()):
            raise ValueError("a scan needs beams, and finite angles")
        self.free, self.x, self.y, self.angle, self.step = free, x, y, angle, step

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pass_through(self, x: cython.double, y: cython.double, size: cython.double) -> cython.bint:
        """Whether a cell is seen to be empty: every beam across it, and the next on each side,
        goes on beyond it. One grazing beam is no proof, nor are beams more than a cell apart.
        """
        distance: cython.double = sqrt((x - self.x) ** 2 + (y - self.y) ** 2) + 1e-9
        if distance * fabs(self.step) > size:
            return False
        count: cython.Py_ssize_t = self.free.shape[0]
        circle: cython.double = 2 * pi / fabs(self.step)
        middle: cython.double = (atan2(y - self.y, x - self.x) - self.angle) / self.step
        middle -= circle * floor(middle / circle)
        half: cython.double = min(atan2(0.75 * size, distance) / fabs(self.step), count)
        heard: cython.bint = False
        i: cython.Py_ssize_t
        for i in range(
            cython.cast(cython.Py_ssize_t, floor(middle - half)),
            cython.cast(cython.Py_ssize_t, ceil(middle + half)) + 1,
        ):
            if not 0 <= i < count and count < circle - 1.5:
                return False  # partly outside the lidar's view
            free: cython.double = self.free[(i + 2 * count) % count]
            if 0 < free < distance + size:
                return False
            heard = heard or free > 0
        return heard

    def emptied(self, centres: cython.double[:, ::1], size: cython.double) -> np.ndarray:
        """Which of the cells with these centres are seen to be empty."""
        result = np.zeros(len(centres), np.uint8)
        out: cython.uchar[::1] = result
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(out.shape[0]):
                out[i] = self.pass_through(centres[i, 0], centres[i, 1], size)
        return result.view(bool)

    def draw(
        self, cells: cython.schar[:, :], ends: cython.double[:, ::1], hit: cython.uchar[::1]
    ) -> np.ndarray:
        """Enter the beams, which reach to `ends`, in a map whose rows count upwards.

        Lengths are in cells here. Returns the lowest and highest row and column: first of all
        changes, then of changes to the walls.
        """
        result = np.tile(np.array([2**31, -1], np.intp), (2, 2))
        bounds: cython.Py_ssize_t[:, ::1] = result
        rows: cython.Py_ssize_t = cells.shape[0]
        cols: cython.Py_ssize_t = cells.shape[1]
        count: cython.Py_ssize_t = min(ends.shape[0], hit.shape[0])
        if not (0 <= self.x < cols and 0 <= self.y < rows):
            return result
        i: cython.Py_ssize_t
        row: cython.Py_ssize_t
        col: cython.Py_ssize_t
        with cython.nogil:
            for i in range(count):
                dx: cython.double = ends[i, 0] - self.x
                dy: cython.double = ends[i, 1] - self.y
                row, col = cython.cast(cython.int, self.y), cython.cast(cython.int, self.x)
                # Shares of the beam: for each cell crossed, and to the next line of the grid.
                per_col: cython.double = 1 / (fabs(dx) + 1e-12)
                per_row: cython.double = 1 / (fabs(dy) + 1e-12)
                to_col: cython.double = per_col * (col + 1 - self.x if dx > 0 else self.x - col)
                to_row: cython.double = per_row * (row + 1 - self.y if dy > 0 else self.y - row)
                while 0 <= row < rows and 0 <= col < cols:
                    value: cython.schar = cells[row, col]
                    if not min(to_col, to_row) < 1:
                        if hit[i] and value != OCCUPIED:
                            cells[row, col] = OCCUPIED
                            widen(bounds, row, col, True)
                        break
                    if value == UNKNOWN or (value and self.pass_through(col + 0.5, row + 0.5, 1)):
                        cells[row, col] = 0
                        widen(bounds, row, col, value == OCCUPIED)
                    if to_col < to_row:
                        col, to_col = col + (1 if dx > 0 else -1), to_col + per_col
                    else:
                        row, to_row = row + (1 if dy > 0 else -1), to_row + per_row
        return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def widen(
    bounds: cython.Py_ssize_t[:, ::1],
    row: cython.Py_ssize_t,
    col: cython.Py_ssize_t,
    wall: cython.bint,
) -> cython.void:
    k: cython.int
    for k in range(1 + wall):
        bounds[k, 0], bounds[k, 1] = min(bounds[k, 0], row), max(bounds[k, 1], row)
        bounds[k, 2], bounds[k, 3] = min(bounds[k, 2], col), max(bounds[k, 3], col)
