# mypy: disable-error-code="valid-type, index"
"""What a beam's neighbours say about it: its range without noise, and how far it is in the open."""

import cython
import numpy as np
from cython.cimports.libc.math import cos, fabs, sqrt

WIDEST = cython.declare(cython.int, 8)  # beams on each side over which a range is averaged
MOST_OBLIQUE = cython.declare(cython.double, 3)  # 1 / cosine of the angle of incidence


def smoothed(
    ranges: cython.double[::1], sigmas: cython.double[::1], step: cython.double
) -> np.ndarray:
    """Average each echo with those beside it on the same surface.

    On a straight wall, the beams k to each side predict the one between them exactly. Such pairs
    are added while they agree with it, up to three sigmas away, so that corners stay sharp.

    Returns the new ranges, their sigmas, and the part of each old sigma that is across the surface.
    """
    result = np.array((ranges, sigmas, sigmas))
    out: cython.double[:, ::1] = result
    count: cython.Py_ssize_t = out.shape[1]
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    with cython.nogil:
        for i in range(count):
            total, used = ranges[i], 1.0
            for k in range(1, min(WIDEST, i, count - 1 - i) + 1):
                if not k * fabs(step) * ranges[i] < 3 * sigmas[i]:
                    break
                between: cython.double = 2 * cos(k * step) / (1 / ranges[i - k] + 1 / ranges[i + k])
                if fabs(between - total / used) > 3 * sigmas[i] * sqrt(0.5 + 1 / used):
                    break
                if between > 0:
                    total, used = total + 2 * between, used + 2
                    aside: cython.double = 2 * k * fabs(step) * ranges[i]
                    slope: cython.double = (ranges[i + k] - ranges[i - k]) / aside
                    out[2, i] = sigmas[i] / min(sqrt(1 + slope * slope), MOST_OBLIQUE)
            out[0, i], out[1, i] = total / used, sigmas[i] / sqrt(used)
    return result


def clear_lengths(
    free: cython.double[::1], step: cython.double, width: cython.double
) -> np.ndarray:
    """How far each beam runs before another ends within `width` of it, or the next one ends.

    Up to there it is in the open. Beyond, it may only be grazing a wall. Beams are `step` apart,
    and have the lengths `free`; one of length 0 says nothing. The last is beside the first.
    """
    result = np.array(free)
    clear: cython.double[::1] = result
    count: cython.Py_ssize_t = clear.shape[0]
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    side: cython.Py_ssize_t
    with cython.nogil:
        for i in range(count):
            for side in range(-1, 2, 2):
                for k in range(1, count // 4 if free[i] > 0 else 0):
                    j: cython.Py_ssize_t = (i + side * k + count) % count
                    clear[j] = min(clear[j], free[i])
                    if free[j] > 0 and k * fabs(step) * free[i] > width:
                        break
    return result
