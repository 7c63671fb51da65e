"""Tells the echoes of the robot's own posts from those of the world."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gridpilot.sensors.range_noise import RangeNoise
from gridpilot.sensors.scan import Scan

STRAY = 5.0  # standard deviations by which a post's echo may seem to lie outside the body
DOUBT = 3.0  # the same for the mean of a beam's echoes
MEMORY = 100  # scans


class OwnBody:
    """An echo from within the robot's radius is its own. Noise throws some of those outside, so
    a beam that ends inside on average is not believed just outside either. Other beams are.
    """

    def __init__(self, radius: float, scan: Scan) -> None:
        """For scans with the beams and the mount of this one."""
        # The body's centre as each beam sees it, and from that the range at which it leaves.
        centre = -complex(scan.mount.x, scan.mount.y) * np.exp(-1j * scan.angles)
        half_chord = np.sqrt(np.maximum(radius**2 - centre.imag**2, 0))
        self._enters, self._leaves = centre.real - half_chord, centre.real + half_chord
        # From a lidar that sticks out of the body, some beams never meet it.
        self._meets_body = (half_chord > 0) & (self._leaves > 0)
        self._radius = radius
        self._squares = self._steps = 0.0  # running sums over neighbouring echoes in the body
        self._counts = np.zeros(len(centre))
        self._mean_beyond = np.zeros(len(centre))  # how far outside the body the echoes lie

    def owns(self, echoes: NDArray[np.float64], noise: RangeNoise) -> NDArray[np.bool_]:
        """Which of a scan's echoes, NaN where there is none, come from the robot."""
        beyond = np.maximum(echoes - self._leaves, self._enters - echoes)
        sigma = np.maximum(noise(self._leaves.clip(min=0)), self._near_noise(echoes, beyond))
        heard = ~np.isnan(beyond)
        self._counts = np.minimum(self._counts + heard, MEMORY)
        counts = np.maximum(self._counts, 1)
        sigma *= 1 + 1 / counts  # at first the noise itself is hardly known
        # Capped, so that one far echo, past the edge of a post, does not clear a beam.
        change = np.minimum(beyond, STRAY * sigma) - self._mean_beyond
        self._mean_beyond += np.where(heard, change, 0) / counts
        on_post = self._mean_beyond < DOUBT * sigma / np.sqrt(counts)
        return self._meets_body & (beyond < np.where(on_post, STRAY * sigma, 0))

    def _near_noise(self, echoes: NDArray[np.float64], beyond: NDArray[np.float64]) -> float:
        """The noise of the echoes at the body. That of the far walls says little about it.

        Neighbouring echoes of one post differ by noise alone, with twice the variance of one.
        """
        is_inside = np.fmin(beyond, self._mean_beyond) < 0
        steps = (echoes[1:] - echoes[:-1])[is_inside[1:] & is_inside[:-1]]
        steps = steps[np.abs(steps) < self._radius]
        self._squares = (1 - 1 / MEMORY) * self._squares + float(steps @ steps) / 2
        self._steps = (1 - 1 / MEMORY) * self._steps + len(steps)
        return math.sqrt(self._squares / max(self._steps, 1))
