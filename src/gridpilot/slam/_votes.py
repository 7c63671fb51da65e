# mypy: disable-error-code="index, operator, valid-type"
"""Correlative scan matching, as a Hough transform over x, y and yaw."""

import cython
import numpy as np
from cython.cimports.libc.math import M_PI, atan2, cos, sin
from cython.cimports.libc.string import memset

SECTORS = cython.declare(cython.int, 24)  # a point may lie on walls of its sector, or the next


def votes(
    points: cython.double[:, ::1],
    walls: cython.double[:, ::1],
    yaws: cython.double[::1],
    size: cython.double,
    side: cython.int,
) -> tuple[np.ndarray, np.ndarray]:
    """For each shift: the most points that any of `yaws` lays on walls, and that yaw's index.

    Points and walls are rows that start with x, y and a normal. The shifts are a square grid,
    `side` steps of `size` wide and centred on zero, with a row for each y. A point is on a wall if
    it faces the same way and is within a step of it.
    """
    if min(points.shape[1], walls.shape[1]) < 4 or not (side > 0 and size > 0):
        raise ValueError("points need normals, and the grid a size")
    result = np.zeros((2, side, side), np.intc)
    best: cython.int[:, :, ::1] = result
    # With a border, and for each cell its votes and its latest voter.
    tally: cython.int[:, :, ::1] = np.empty((side + 2, side + 2, 2), np.intc)
    # The walls in order of the way they face, three times round, and where each sector begins.
    sectors = (np.arctan2(*np.asarray(walls).T[[3, 2]]) / M_PI + 1) * SECTORS / 2
    order = np.argsort(sectors)
    places: cython.double[:, ::1] = np.tile(np.asarray(walls)[order, :2], (3, 1))
    sectors = (sectors[order] + SECTORS * np.arange(3)[:, None]).ravel()
    starts: cython.Py_ssize_t[::1] = sectors.searchsorted(np.arange(3 * SECTORS))
    middle = (side + 1) / 2.0
    turn: cython.int
    i: cython.int
    k: cython.Py_ssize_t
    sector: cython.int
    row: cython.int
    column: cython.int
    with cython.nogil:
        for turn in range(yaws.shape[0]):
            c, s = cos(yaws[turn]), sin(yaws[turn])
            memset(cython.address(tally[0, 0, 0]), 0, 8 * (side + 2) * (side + 2))
            for i in range(points.shape[0]):
                x, y = c * points[i, 0] - s * points[i, 1], s * points[i, 0] + c * points[i, 1]
                a, b = c * points[i, 2] - s * points[i, 3], s * points[i, 2] + c * points[i, 3]
                if not a * a + b * b > 0.5:
                    continue
                sector = SECTORS + cython.cast(cython.int, (atan2(b, a) / M_PI + 1) * SECTORS / 2)
                for k in range(starts[sector - 1], starts[sector + 2]):
                    u, v = (places[k, 0] - x) / size + middle, (places[k, 1] - y) / size + middle
                    if not (0 < u < side + 1 and 0 < v < side + 1):
                        continue
                    for row in range(cython.cast(cython.int, v), cython.cast(cython.int, v) + 2):
                        for column in range(
                            cython.cast(cython.int, u), cython.cast(cython.int, u) + 2
                        ):
                            tally[row, column, 0] += tally[row, column, 1] != i + 1
                            tally[row, column, 1] = i + 1
            for row in range(side):
                for column in range(side):
                    if tally[row + 1, column + 1, 0] > best[0, row, column]:
                        best[0, row, column] = tally[row + 1, column + 1, 0]
                        best[1, row, column] = turn
    return result[0], result[1]
