# mypy: disable-error-code="valid-type, index"
"""The simulator's own geometry, which shares nothing with the planner's. Lengths are in cells."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, cos, fabs, sin, sqrt


def distance_to_wall(
    solid: cython.uchar[:, ::1], x: cython.double, y: cython.double, limit: cython.double
) -> float:
    """The distance to the nearest solid square or to the map's edge, at most `limit`."""
    rows: cython.Py_ssize_t = solid.shape[0]
    cols: cython.Py_ssize_t = solid.shape[1]
    if not (0 < x < cols and 0 < y < rows and limit > 0):
        return 0.0
    reach: cython.double = min(limit, x, cols - x, y, rows - y)
    best: cython.double = reach * reach
    row: cython.Py_ssize_t
    col: cython.Py_ssize_t
    with cython.nogil:
        for row in range(
            cython.cast(cython.int, y - reach), min(cython.cast(cython.int, y + reach) + 1, rows)
        ):
            dy: cython.double = max(fabs(y - row - 0.5) - 0.5, 0)
            for col in range(
                cython.cast(cython.int, x - reach),
                min(cython.cast(cython.int, x + reach) + 1, cols),
            ):
                if solid[row, col]:
                    dx: cython.double = max(fabs(x - col - 0.5) - 0.5, 0)
                    best = min(best, dx * dx + dy * dy)
    return sqrt(best)


def cast_rays(
    solid: cython.uchar[:, ::1],
    starts: cython.double[:, ::1],
    angles: cython.double[::1],
    limit: cython.double,
) -> np.ndarray:
    """How far each ray goes before a solid square or the map's edge; infinity past `limit`."""
    result = np.zeros(min(len(starts), len(angles)))
    out: cython.double[::1] = result
    rows: cython.Py_ssize_t = solid.shape[0]
    cols: cython.Py_ssize_t = solid.shape[1]
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(out.shape[0]):
            x: cython.double = starts[i, 0]
            y: cython.double = starts[i, 1]
            if not (0 < x < cols and 0 < y < rows):
                continue
            dx: cython.double = cos(angles[i])
            dy: cython.double = sin(angles[i])
            col: cython.Py_ssize_t = cython.cast(cython.int, x)
            row: cython.Py_ssize_t = cython.cast(cython.int, y)
            across: cython.double = 1 / (fabs(dx) + 1e-12)
            up: cython.double = 1 / (fabs(dy) + 1e-12)
            next_x: cython.double = across * (col + 1 - x if dx > 0 else x - col)
            next_y: cython.double = up * (row + 1 - y if dy > 0 else y - row)
            gone: cython.double = 0
            while gone <= limit and 0 <= row < rows and 0 <= col < cols and not solid[row, col]:
                if next_x < next_y:
                    gone, next_x, col = next_x, next_x + across, col + (1 if dx > 0 else -1)
                else:
                    gone, next_y, row = next_y, next_y + up, row + (1 if dy > 0 else -1)
            out[i] = gone if gone <= limit else INFINITY
    return result
