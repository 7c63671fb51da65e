# mypy: disable-error-code="valid-type, index"
"""Questions to a mask, whose zones are its cells that are not 0. Off the mask there are none.

Lengths are in cells. A position (u, v) is in the cell of column floor(u) and row floor(v).
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, ceil, fabs, floor, sqrt

# Share of a cell by which two cells may overlap and still count as only touching. Without it,
# rounding would thicken the zones of a mask that lies exactly on the map.
TOUCHING = cython.declare(cython.double, 0.002)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def clipped(index: cython.double, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """A whole number, held between 0 and `size`. NaN gives 0."""
    return cython.cast(cython.Py_ssize_t, min(index, size)) if index > 0 else 0


def look_round(
    cells: cython.uchar[:, ::1], points: cython.double[:, ::1], reach: cython.double
) -> np.ndarray:
    """Two rows: each point's distance to a zone, and the lowest value of the zones in `reach`.

    Both are infinite where there is no zone in reach.
    """
    result = np.full((2, len(points)), np.inf)
    out: cython.double[:, ::1] = result
    rows: cython.Py_ssize_t = cells.shape[0]
    cols: cython.Py_ssize_t = cells.shape[1]
    i: cython.Py_ssize_t
    row: cython.Py_ssize_t
    col: cython.Py_ssize_t
    with cython.nogil:
        for i in range(out.shape[1]):
            u: cython.double = points[i, 0]
            v: cython.double = points[i, 1]
            for row in range(clipped(floor(v - reach), rows), clipped(ceil(v + reach), rows)):
                dv: cython.double = max(fabs(v - row - 0.5) - 0.5, 0)
                for col in range(clipped(floor(u - reach), cols), clipped(ceil(u + reach), cols)):
                    if cells[row, col]:
                        du: cython.double = max(fabs(u - col - 0.5) - 0.5, 0)
                        if du * du + dv * dv < reach * reach:
                            out[0, i] = min(out[0, i], du * du + dv * dv)
                            out[1, i] = min(out[1, i], cells[row, col])
            out[0, i] = sqrt(out[0, i])
    return result


def stamp(
    cells: cython.uchar[:, ::1], target: cython.uchar[:, ::1], origin: complex, axis: complex
) -> None:
    """Set every cell of `target` that a zone overlaps, however little of it.

    The mask's position u + iv lies at `origin` + `axis` * (u + iv) in the target.
    """
    x0: cython.double = origin.real
    y0: cython.double = origin.imag
    cos: cython.double = axis.real
    sin: cython.double = axis.imag
    inset: cython.double = TOUCHING / max(abs(axis), 1)
    corners: cython.double[:, ::1] = np.empty((4, 2))
    row: cython.Py_ssize_t
    col: cython.Py_ssize_t
    k: cython.Py_ssize_t
    with cython.nogil:
        for row in range(cells.shape[0]):
            first: cython.Py_ssize_t = 0  # of the present run of zone cells, which is a rectangle
            for col in range(cells.shape[1] + 1):
                if col < cells.shape[1] and cells[row, col]:
                    continue
                for k in range(4 if first < col else 0):
                    u: cython.double = col - inset if 0 < k < 3 else first + inset
                    v: cython.double = row + 1 - inset if k > 1 else row + inset
                    corners[k, 0], corners[k, 1] = x0 + cos * u - sin * v, y0 + sin * u + cos * v
                if first < col:
                    fill(target, corners)
                first = col + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fill(target: cython.uchar[:, ::1], corners: cython.double[:, ::1]) -> cython.void:
    """Set the cells that a rectangle overlaps: in each row, as far as its edges reach there."""
    rows: cython.Py_ssize_t = target.shape[0]
    cols: cython.Py_ssize_t = target.shape[1]
    bottom: cython.double = min(corners[0, 1], corners[1, 1], corners[2, 1], corners[3, 1])
    top: cython.double = max(corners[0, 1], corners[1, 1], corners[2, 1], corners[3, 1])
    row: cython.Py_ssize_t
    col: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for row in range(clipped(floor(bottom), rows), clipped(ceil(top), rows)):
        left: cython.double = INFINITY
        right: cython.double = -INFINITY
        for k in range(4):
            x: cython.double = corners[k, 0]
            y: cython.double = corners[k, 1]
            rise: cython.double = corners[(k + 1) % 4, 1] - y
            low: cython.double = max(min(y, y + rise), row)
            high: cython.double = min(max(y, y + rise), row + 1)
            if low < high:  # a level edge is left out: its neighbours have its ends
                slope: cython.double = (corners[(k + 1) % 4, 0] - x) / rise
                left = min(left, x + slope * (low - y), x + slope * (high - y))
                right = max(right, x + slope * (low - y), x + slope * (high - y))
        for col in range(clipped(floor(left), cols), clipped(ceil(right), cols)):
            target[row, col] = 1
