# mypy: disable-error-code="index, operator, valid-type"
"""Turns a scan into what a View holds: beams, points on surfaces, and a panorama."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN, atan2, cbrt, ceil, fabs, floor, fmin, pi, sqrt

from gridpilot.geometry import Pose
from gridpilot.sensors.scan import Scan

NORMAL_ERROR = cython.declare(cython.double, 0.08)  # rad that range noise may leave in a normal
# An echo counts by the length of wall that it stands for, so that a sofa close by, which fills half
# the scan, does not outweigh the room. Its weight is its range in metres, up to FULL_WEIGHT.
FULL_WEIGHT = cython.declare(cython.double, 3.0)
SILENT_WEIGHT = cython.declare(cython.double, 1.0)  # of a beam with no echo


def beams_of(scan: Scan, stride: cython.int, reach: cython.double) -> np.ndarray:
    """Rows as in View.beams, for one beam in every `stride` if it says something."""
    origins, directions = scan.beams(Pose())
    starts: cython.double[::1] = origins.view(np.float64)
    ways: cython.double[::1] = directions.view(np.float64)
    ranges: cython.float[::1] = scan.ranges.astype(np.float32)
    noises: cython.double[::1] = scan.noise(np.abs(scan.ranges))  # -inf would warn
    if stride < 1 or len(origins) != len(ranges):
        raise ValueError("each beam needs its motion")
    shortest: cython.float = max(1e-3, scan.range_min)
    longest: cython.float = scan.no_echo_from
    least_noise: cython.double = scan.noise.absolute
    result = np.empty((len(ranges) // stride + 1, 8))
    out: cython.double[:, ::1] = result
    kept: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for k in range((ranges.shape[0] + stride - 1) // stride):
        i = k * stride
        row: cython.p_double = cython.address(out[kept, 0])
        row[0], row[1] = starts[2 * i], starts[2 * i + 1]
        row[2], row[3] = ways[2 * i], ways[2 * i + 1]
        if shortest < ranges[i] < longest:
            row[4], row[5], row[6], row[7] = ranges[i], noises[i], 1, min(ranges[i], FULL_WEIGHT)
        elif ranges[i] == INFINITY:
            row[4], row[5], row[6], row[7] = reach, least_noise, 0, min(reach, SILENT_WEIGHT)
        else:
            continue
        kept += fabs(row[0] + row[1] + row[2] + row[3] + row[4] + row[5]) < INFINITY
    return result[:kept]


def panoramas(beams: cython.double[:, ::1], bearings: cython.int, reach: cython.double) -> tuple:
    """Two ranges for each of so many `bearings` round the lidar, or NaN where there is no beam.

    The first is that of the nearest beam. The second is the least at that bearing or next to it.
    """
    if beams.shape[1] != 8 or bearings < 1:
        raise ValueError("beams have eight columns, and a panorama some bearings")
    result = np.full((4, bearings), np.nan)
    out: cython.double[:, ::1] = result  # the two, the least range, and the first's error in angle
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    for i in range(beams.shape[0]):
        bearing = (atan2(beams[i, 3], beams[i, 2]) / (2 * pi) + 1) * bearings
        if not bearing > 0:
            continue
        j = cython.cast(cython.Py_ssize_t, bearing + 0.5) % bearings
        length, error = min(beams[i, 4], reach), fabs(bearing - floor(bearing + 0.5))
        out[2, j] = fmin(out[2, j], length)
        if not out[3, j] <= error:
            out[0, j], out[3, j] = length, error
    for j in range(bearings):
        beside = fmin(out[2, (j + bearings - 1) % bearings], out[2, (j + 1) % bearings])
        out[1, j] = min(out[2, j], beside) if out[2, j] + beside >= 0 else NAN
    return result[0], result[1]


def surface_points(
    beams: cython.double[:, ::1], step: cython.double, smear: cython.double, patch: cython.double
) -> np.ndarray:
    """`beams` are the echoes among View.beams, `step` radians apart and up to `smear` out.

    Returns rows as in View.points. A normal is that of the line through a point's neighbours: at
    least `patch` metres of wall on each side, and more if they are noisy.
    """
    count: cython.Py_ssize_t = len(beams) if beams.shape[1] == 8 else 0
    result = np.empty((count, 6))
    points: cython.double[:, ::1] = result
    total = 0.0
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    first: cython.Py_ssize_t
    last: cython.Py_ssize_t
    for i in range(count):
        points[i, 0] = beams[i, 0] + beams[i, 2] * beams[i, 4]
        points[i, 1] = beams[i, 1] + beams[i, 3] * beams[i, 4]
        total += beams[i, 7]
    for i in range(count):
        dx, dy, length, noise = beams[i, 2], beams[i, 3], beams[i, 4], beams[i, 5]
        spacing = step * length + 1e-9
        wanted = max(patch / spacing, cbrt(1.5 * (noise / spacing / NORMAL_ERROR) ** 2))
        side: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, ceil(min(wanted, 20.0)))
        gap = (patch / 2 + 6 * spacing + 4 * noise) ** 2  # between two surfaces
        first = last = i
        while first > max(i - side, 0) and gap_after(points, first - 1) < gap:
            first -= 1
        while last < min(i + side, count - 1) and gap_after(points, last) < gap:
            last += 1
        a = b = 0.0
        for k in range(first, last + 1):  # regress the points on their index
            a += (2 * k - first - last) * points[k, 1]
            b -= (2 * k - first - last) * points[k, 0]
        scale = (1.0 if a * dx + b * dy > 0 else -1.0) / (sqrt(a * a + b * b) + 1e-12)
        points[i, 2], points[i, 3] = a * scale, b * scale
        head_on = (scale * (a * dx + b * dy)) ** 2
        points[i, 4] = noise**2 * max(head_on, 0.2) + (smear * length) ** 2 * (1 - head_on)
        points[i, 5] = beams[i, 7] / total
    return result


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def gap_after(points: cython.double[:, ::1], i: cython.Py_ssize_t) -> cython.double:
    """The squared distance from a point to the next."""
    return (points[i + 1, 0] - points[i, 0]) ** 2 + (points[i + 1, 1] - points[i, 1]) ** 2
