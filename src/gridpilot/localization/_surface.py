# mypy: disable-error-code="index, operator, valid-type"
"""Turns a scan's echoes into points on surfaces, each with the surface's normal."""

import cython
import numpy as np
from cython.cimports.libc.math import cbrt, ceil, sqrt

NORMAL_ERROR = cython.declare(cython.double, 0.08)  # rad that range noise may leave in a normal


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
