# mypy: disable-error-code="valid-type, index"
"""Takes the noise out of a scan's ranges."""

import cython
import numpy as np
from cython.cimports.libc.math import cos, fabs, sqrt

WIDEST = cython.declare(cython.int, 8)  # beams on each side over which a range is averaged


def smoothed(
    ranges: cython.double[::1], sigmas: cython.double[::1], step: cython.double
) -> np.ndarray:
    """Average each echo with those beside it on the same surface. Returns ranges and sigmas.

    On a straight wall, the beams k to each side predict the one between them exactly. Such pairs
    are added while they agree with it, up to three sigmas away, so that corners stay sharp.
    """
    result = np.array((ranges, sigmas))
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
            out[0, i], out[1, i] = total / used, sigmas[i] / sqrt(used)
    return result
