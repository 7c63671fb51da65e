# mypy: disable-error-code="valid-type, index"
"""The loops over a polyline's points: thinning, filling in and pulling straight."""

import cython
import numpy as np
from cython.cimports.gridpilot.grid._walls import Walls
from cython.cimports.libc.math import ceil, fabs, sqrt


def corners_of(line: cython.double[:, ::1]) -> np.ndarray:
    result = np.empty((line.shape[0], 2))
    out: cython.double[:, ::1] = result
    size: cython.Py_ssize_t = min(line.shape[0], 1)
    result[:size] = np.asarray(line)[:size]
    ax: cython.double = 0
    ay: cython.double = 0
    i: cython.Py_ssize_t
    for i in range(1, line.shape[0]):
        bx: cython.double = line[i, 0] - out[size - 1, 0]
        by: cython.double = line[i, 1] - out[size - 1, 1]
        if bx * bx + by * by > 1e-12:
            size += not fabs(ax * by - ay * bx) < 1e-5 * (ax * bx + ay * by)
            out[size - 1, 0], out[size - 1, 1] = line[i, 0], line[i, 1]
            ax, ay = line[i, 0] - out[size - 2, 0], line[i, 1] - out[size - 2, 1]
    return result[:size]


def subdivide(
    line: cython.double[:, ::1], spacing: cython.double, stops: cython.bint
) -> np.ndarray:
    segments: cython.Py_ssize_t = line.shape[0] - 1
    pieces: cython.Py_ssize_t[::1] = np.empty(segments, np.intp)
    size: cython.Py_ssize_t = not stops
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(segments):
        dx: cython.double = line[i + 1, 0] - line[i, 0]
        dy: cython.double = line[i + 1, 1] - line[i, 1]
        wanted: cython.double = ceil(sqrt(dx * dx + dy * dy) / spacing)
        if not wanted < 1e9:
            raise ValueError("the line is too long, or not finite")
        pieces[i] = max(cython.cast(cython.Py_ssize_t, wanted), 1 + stops)
        size += pieces[i] + stops
    result = np.empty((size, 2))
    out: cython.double[:, ::1] = result
    if not stops:
        out[size - 1, 0], out[size - 1, 1] = line[segments, 0], line[segments, 1]
    size = 0
    for i in range(segments):
        for k in range(pieces[i] + stops):
            share: cython.double = cython.cast(cython.double, k) / pieces[i]
            out[size, 0] = line[i, 0] * (1 - share) + line[i + 1, 0] * share
            out[size, 1] = line[i, 1] * (1 - share) + line[i + 1, 1] * share
            size += 1
    return result


def straighten(
    walls: Walls, points: cython.double[:, ::1], least: cython.double, wanted: cython.double
) -> np.ndarray:
    """The indices of the points that are left when each is joined to the farthest in sight.

    A shortcut keeps `wanted` from walls, or as much as the stretch that it replaces if that
    has less, and never under `least`.
    """
    count: cython.Py_ssize_t = points.shape[0]
    result = np.zeros(count, np.intp)
    kept: cython.Py_ssize_t[::1] = result
    room: cython.double[::1] = np.empty(count)
    size: cython.Py_ssize_t = 1
    here: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(count):
            room[i] = walls.nearest(points[i, 0], points[i, 1], wanted).distance - 1e-6
        while here < count - 1:
            seen: cython.Py_ssize_t = here + 1
            hidden: cython.Py_ssize_t = count
            need: cython.double = min(room[here], room[seen])
            while hidden - seen > 1:  # double the reach until it fails, then bisect
                trial: cython.Py_ssize_t = (seen + hidden) // 2
                if hidden == count:
                    trial = min(2 * seen - here, count - 1)
                lowest: cython.double = need
                for i in range(seen, trial + 1):
                    lowest = min(lowest, room[i])
                if walls.passes(
                    points[here, 0],
                    points[here, 1],
                    points[trial, 0],
                    points[trial, 1],
                    max(lowest, least),
                ):
                    seen, need = trial, lowest
                else:
                    hidden = trial
            kept[size] = here = seen
            size += 1
    return result[:size]
