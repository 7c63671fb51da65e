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

    Each further three are a piece's offset, whose variances were `moved` before it was seen. They
    would have been `in_place` for a piece that is, and `odds` are those of its being so.
    """
    size = len(mean)
    if size % 3 or not size or covariance.shape != (size, size) or len(in_place) != 3:
        raise ValueError("three states are needed for the pose, and three for each piece")
    levels = np.empty((size // 3, size, size + 1))  # for each depth: covariance, then the mean
    levels[0, :, 1:], levels[0, :, 0] = covariance, mean
    levels[0, :3, 0] = 0
    noise = 1 / (1 / in_place - 1 / moved)
    sums = np.zeros((4, 4))
    branch(levels, 0, size, noise, odds * np.prod(moved + noise) ** 0.5, 1.0, sums)
    shift = sums[3, :3] / sums[3, 3]
    return (mean[:3] + shift).tolist(), sums[:3, :3] / sums[3, 3] - np.outer(shift, shift)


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
