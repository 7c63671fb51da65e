# mypy: disable-error-code="index, operator, valid-type"
"""Correlative scan matching, as a Hough transform over x, y and yaw."""

import cython
import numpy as np
from cython.cimports.libc.math import M_PI, atan2, cos, sin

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
    result = np.zeros((2, side + 2, side + 2), np.intc)  # with a border
    best: cython.int[:, :, ::1] = result
    # For each shift: its votes at one yaw, and the number of the latest point to vote for it.
    tally: cython.int[:, :, ::1] = np.full((side + 2, side + 2, 2), -1, np.intc)
    # The walls in order of the way they face, three times round, and where each sector begins.
    sectors = (np.arctan2(*np.asarray(walls).T[[3, 2]]) / M_PI + 1) * SECTORS / 2
    order = np.argsort(sectors)
    places: cython.double[:, ::1] = np.tile(np.asarray(walls)[order, :2], (3, 1))
    sectors = (sectors[order] + SECTORS * np.arange(3)[:, None]).ravel()
    starts: cython.Py_ssize_t[::1] = sectors.searchsorted(np.arange(3 * SECTORS))
    middle = (side + 1) / 2.0
    count: cython.int = len(points)
    first: cython.int
    turn: cython.int
    i: cython.int
    k: cython.Py_ssize_t
    sector: cython.int
    corner: cython.int
    row: cython.int
    column: cython.int
    with cython.nogil:
        for turn in range(yaws.shape[0]):
            c, s = cos(yaws[turn]), sin(yaws[turn])
            first = turn * count
            for i in range(count):
                x, y = c * points[i, 0] - s * points[i, 1], s * points[i, 0] + c * points[i, 1]
                a, b = c * points[i, 2] - s * points[i, 3], s * points[i, 2] + c * points[i, 3]
                if not a * a + b * b > 0.5:
                    continue
                sector = SECTORS + cython.cast(cython.int, (atan2(b, a) / M_PI + 1) * SECTORS / 2)
                for k in range(starts[sector - 1], starts[sector + 2]):
                    u, v = (places[k, 0] - x) / size + middle, (places[k, 1] - y) / size + middle
                    if not (0 < u < side + 1 and 0 < v < side + 1):
                        continue
                    for corner in range(4):
                        row = cython.cast(cython.int, v) + corner // 2
                        column = cython.cast(cython.int, u) + corner % 2
                        cell: cython.p_int = cython.address(tally[row, column, 0])
                        if cell[1] != first + i:
                            cell[0], cell[1] = cell[0] + 1 if cell[1] >= first else 1, first + i
                            if cell[0] > best[0, row, column]:
                                best[0, row, column], best[1, row, column] = cell[0], turn
    return result[0, 1:-1, 1:-1], result[1, 1:-1, 1:-1]
