"""How noisy a lidar's ranges are, learnt from how rough straight walls look."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LONGEST = 1e4  # m; no lidar measures further
GROUPS = 3  # near, middle and far echoes are measured apart
FEWEST = 10  # echoes in a group
EDGE = 0.3  # share of the range; a bend this sharp is the edge of something
MEMORY = 30  # scans that are used
FIRST_SCANS, EVERY = 20, 4  # after so many, only one scan in so many is used
SMOOTH = 0.0005  # m of roughness that is put down to rounding
SIGMAS_PER_BEND = 1 / (0.6745 * math.sqrt(6))  # for the median size of a second difference


class RangeNoise(NamedTuple):
    """Call it with ranges to get their standard deviations, m."""

    absolute: float = 0.0
    proportional: float = 0.0

    def __call__(self, ranges: NDArray[np.floating]) -> NDArray[np.float64]:
        return self.absolute + self.proportional * np.minimum(ranges, LONGEST, dtype=np.float64)


class NoiseEstimator:
    """Fits a line to the roughness of recent scans against their range."""

    def __init__(self) -> None:
        self.noise = RangeNoise()
        self._used = self._skipped = 0
        self._sums = np.zeros(5)  # weighted, of 1, range, range squared, sigma, range times sigma

    def update(self, echoes: NDArray[np.float64], angle_step: float) -> None:
        """Learn from a scan's ranges, which are NaN where there was no echo."""
        self._skipped = (self._skipped + 1) % EVERY
        if self._used >= FIRST_SCANS and self._skipped:
            return
        # Dense lidars repeat or smooth their ranges, so beams a degree apart are compared.
        stride = max(round(math.radians(1) / abs(angle_step)), 1)
        inverse = 1 / echoes[::stride]
        # Along any straight wall, this second difference of 1 / range is exactly zero.
        bend = inverse[:-2] + inverse[2:] - 2 * math.cos(stride * angle_step) * inverse[1:-1]
        ranges = 3 / (inverse[:-2] + inverse[1:-1] + inverse[2:])
        bend = np.abs(bend) * ranges**2
        on_surface = np.flatnonzero(bend < EDGE * ranges + 3 * self.noise.absolute)
        size = len(on_surface) // GROUPS
        if size < FEWEST:
            return
        groups = on_surface[np.argsort(ranges[on_surface])[: GROUPS * size]].reshape(GROUPS, size)
        self._used += 1
        self._sums *= 1 - 1 / MEMORY
        medians = np.sort(bend[groups])[:, size // 2].tolist()
        for at, median in zip(ranges[groups[:, size // 2]].tolist(), medians, strict=True):
            sigma = max(SIGMAS_PER_BEND * median - SMOOTH, 0)
            weight = size / (at + 0.5) ** 2  # far echoes are few to a wall, and say less
            self._sums += weight * np.array((1, at, at * at, sigma, at * sigma))
        self.noise = self._fitted()

    def _fitted(self) -> RangeNoise:
        """Least squares, with neither part negative."""
        at, square, sigma, product = (self._sums[1:] / self._sums[0]).tolist()
        slope = (product - at * sigma) / (square - at * at + 1e-6)
        slope = min(max(slope, 0.0), sigma / at)
        return RangeNoise(max(sigma - slope * at, 0.0), slope)
