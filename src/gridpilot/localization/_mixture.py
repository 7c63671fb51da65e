# mypy: disable-error-code="index, operator"
"""Weighs every choice of which pieces of furniture are in place and which have been moved.

The filter assumes that all were moved. That one is in place is like a measurement that its offset
is zero, so each choice has a Gaussian of its own, and a weight by how well it predicts those zeros.
"""

import cython
import numpy as np
from cython.cimports.libc.math import exp, sqrt

NEGLIGIBLE = cython.declare(cython.double, 1e-3)  # odds of a piece's being in place


def mix(
    mean: np.ndarray, covariance: np.ndarray, in_place: np.ndarray, moved: np.ndarray, odds: float
) -> tuple[list[float], np.ndarray]:
    """The mean and covariance of the first three states, over all choices.

    Each further three are a piece's offset, whose variances were `moved` before it was seen. For
    the pieces that are in place they would have been one row of `in_place`, the same for all.
    `odds` are those of a piece's being in place.
    """
    size = len(mean)
    if size % 3 or not size or covariance.shape != (size, size) or moved.shape != (3,):
        raise ValueError("three states are needed for the pose, and three for each piece")
    levels = np.empty((size // 3, size, size + 1))  # for each depth: the mean, then the covariance
    levels[0, :, 0], levels[0, :, 1:] = mean, covariance
    levels[0, :3, 0] = 0
    noises: cython.double[:, ::1] = 1 / (1 / in_place - 1 / moved)
    wide: cython.double[::1] = moved
    sums = np.zeros((4, 4))
    i: cython.Py_ssize_t
    for i in range(noises.shape[0]):
        volume = (wide[0] + noises[i, 0]) * (wide[1] + noises[i, 1]) * (wide[2] + noises[i, 2])
        branch(levels, 0, size, noises[i], odds * sqrt(volume), 1.0, sums)
    sums /= sums[3, 3]
    shift = sums[3, :3]
    return (mean[:3] + shift).tolist(), sums[:3, :3] - shift[:, None] * shift


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def branch(
    levels: cython.double[:, :, ::1],
    level: cython.int,
    size: cython.int,
    noise: cython.double[::1],
    odds: cython.double,
    weight: cython.double,
    sums: cython.double[:, ::1],
) -> cython.void:
    """Add up the moments of both choices for the last piece among `size` states, recursively."""
    i: cython.int
    j: cython.int
    k: cython.int
    if size == 3:
        sums[3, 3] += weight
        for i in range(3):
            sums[3, i] += weight * levels[level, i, 0]
            for j in range(3):
                square = levels[level, i, 0] * levels[level, j, 0]
                sums[i, j] += weight * (levels[level, i, j + 1] + square)
        return
    branch(levels, level, size - 3, noise, odds, weight, sums)
    source: cython.int = level
    chance = odds
    for k in range(size - 1, size - 4, -1):  # a Kalman update for each of its three states
        variance = levels[source, k, k + 1] + noise[k % 3]
        chance *= exp(-0.5 * levels[source, k, 0] ** 2 / variance) / sqrt(variance)
        for i in range(k):
            gain = levels[source, i, k + 1] / variance
            for j in range(k + 1):
                levels[level + 1, i, j] = levels[source, i, j] - gain * levels[source, k, j]
        source = level + 1
    if chance > NEGLIGIBLE:
        branch(levels, level + 1, size - 3, noise, odds, weight * chance, sums)
