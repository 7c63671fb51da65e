# mypy: disable-error-code="index, operator, attr-defined, valid-type"
"""Renders what a lidar would see from many places, and compares a scan with them all.

A panorama is a byte for each of BEARINGS directions. The byte grows with the logarithm of the
range, since a step aside or a small turn changes long ranges more than short ones.
"""

import cython
import numpy as np
from cython.cimports.gridpilot.localization._faces import Faces
from cython.cimports.libc.math import M_PI, cos, log, sin
from cython.cimports.libc.string import memcpy, memset

from gridpilot.localization.view import BEARINGS

# BEARINGS is written out below as 128, since C needs it for arrays and to vectorise the loops.
SECTORS = 4  # the best heading is kept in each, so that a symmetric place gives all its poses
SILENT = cython.declare(cython.uchar, 255)  # the scan says nothing in this direction
# A difference counts up to these limits. Something new in the way is likelier than a wall gone.
NEARER = cython.declare(cython.uchar, 12)
FURTHER = cython.declare(cython.uchar, 18)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def encode(spacings: cython.double) -> cython.uchar:
    """The byte for a range, which is given in distances between neighbouring places.

    Close by it rises by 8 for each of those; far off, by 6 for each tenth of the range.
    """
    if not spacings >= 0:
        return SILENT
    return cython.cast(cython.uchar, min(64 * log(1 + spacings / 8) + 0.5, 254.0))


def render(
    faces: Faces, places: cython.double[:, ::1], reach: cython.double, spacing: cython.double
) -> np.ndarray:
    """The panorama from each column and row, along the map's axes. Lengths are in cells."""
    result = np.empty((len(places) if places.shape[1] == 2 else 0, BEARINGS), np.uint8)
    out: cython.uchar[:, ::1] = result
    dx = cython.declare(cython.double[128])
    dy = cython.declare(cython.double[128])
    i: cython.Py_ssize_t
    j: cython.int
    with cython.nogil:
        for j in range(128):
            dx[j], dy[j] = cos(j * M_PI / 64), sin(j * M_PI / 64)
        for i in range(out.shape[0]):
            for j in range(128):
                length = faces.cast(places[i, 0], places[i, 1], dx[j], dy[j], reach, 2 * spacing)
                out[i, j] = encode(length / spacing)
    return result


def compare(
    panoramas: cython.uchar[:, ::1], ranges: cython.double[::1]
) -> tuple[np.ndarray, np.ndarray]:
    """For each place and sector: the least difference from 0 to 1, and the bearing that has it.

    `ranges` are in spacings, one for each bearing, with NaN where the scan says nothing.
    """
    if not panoramas.shape[1] == ranges.shape[0] == BEARINGS == 128:
        raise ValueError(f"a panorama has {BEARINGS} bearings")
    costs = np.empty((len(panoramas), SECTORS), np.float32)
    turns = np.empty((len(panoramas), SECTORS), np.uint8)
    least: cython.float[:, ::1] = costs
    best: cython.uchar[:, ::1] = turns
    seen = cython.declare(cython.uchar[128])
    twice = cython.declare(cython.uchar[256])  # a panorama end to end, so that no index wraps
    sums = cython.declare(cython.ushort[128])  # the difference at each heading
    nearer: cython.uchar = NEARER
    further: cython.uchar = FURTHER
    worst: cython.double = 1e-9  # the largest sum that this scan can have
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    turn: cython.Py_ssize_t
    with cython.nogil:
        for j in range(128):
            seen[j] = encode(ranges[j])
            worst += 0 if seen[j] == SILENT else further
        for i in range(panoramas.shape[0]):
            memcpy(twice, cython.address(panoramas[i, 0]), 128)
            memcpy(cython.address(twice[128]), twice, 128)
            memset(sums, 0, cython.sizeof(sums))
            for j in range(128):
                value: cython.uchar = seen[j]
                if value == SILENT:
                    continue
                for turn in range(128):  # all in bytes, so that the compiler does 16 at a time
                    expected: cython.uchar = twice[j + turn]
                    larger: cython.uchar = max(expected, value)
                    short: cython.uchar = larger - value
                    beyond: cython.uchar = larger - expected
                    cost: cython.uchar = min(short, nearer) + min(beyond, further)
                    sums[turn] += cost
            for j in range(4):  # SECTORS
                found: cython.Py_ssize_t = 32 * j
                for turn in range(32 * j, 32 * j + 32):
                    if sums[turn] < sums[found]:
                        found = turn
                least[i, j], best[i, j] = sums[found] / worst, found
    return costs, turns
