# mypy: disable-error-code="index, operator, valid-type"
"""Tells the echoes of the robot's own posts from those of the world."""

import cython
import numpy as np
from cython.cimports.libc.math import fabs, fmin, isnan, sqrt

from gridpilot.sensors.range_noise import RangeNoise
from gridpilot.sensors.scan import Scan

# Standard deviations by which a post's echo may seem to lie outside the body: one echo, and the
# mean of a beam's echoes.
STRAY = cython.declare(cython.double, 5.0)
DOUBT = cython.declare(cython.double, 3.0)
MEMORY = cython.declare(cython.double, 100)  # scans


@cython.final
@cython.cclass
class OwnBody:
    """An echo from within the robot's radius is its own. Noise throws some of those outside, so
    a beam that ends inside on average is not believed just outside either. Other beams are.
    """

    radius: cython.double
    enters: cython.double[::1]  # the ranges at which each beam enters the body and leaves it
    leaves: cython.double[::1]
    edges: np.ndarray  # `leaves`, but never negative
    counts: cython.double[::1]  # of each beam's echoes
    mean_beyond: cython.double[::1]  # how far outside the body they lie
    squares: cython.double  # running sums over neighbouring echoes in the body
    steps: cython.double

    def __init__(self, radius: float, scan: Scan) -> None:
        """For scans with the beams and the mount of this one."""
        centre = -complex(scan.mount.x, scan.mount.y) * np.exp(-1j * scan.angles)  # from each beam
        half_chord = np.sqrt(np.maximum(radius**2 - centre.imag**2, 0))
        self.radius, self.edges = radius, np.maximum(centre.real + half_chord, 0)
        self.enters, self.leaves = centre.real - half_chord, centre.real + half_chord
        self.counts, self.mean_beyond = np.zeros((2, len(centre)))

    def owns(self, echoes: cython.double[::1], noise: RangeNoise) -> np.ndarray:
        """Which of a scan's echoes, NaN where there is none, come from the robot."""
        if len(echoes) != len(self.leaves):
            raise ValueError("the scan must have the beams of the first")
        result = np.zeros(len(echoes), bool)
        is_own: cython.uchar[::1] = result.view(np.uint8)
        sigmas: cython.double[::1] = noise(self.edges)
        near_noise: cython.double = self.near_noise(echoes)
        i: cython.Py_ssize_t
        for i in range(echoes.shape[0]):
            if isnan(echoes[i]):
                continue
            beyond = self.beyond(i, echoes[i])
            count = self.counts[i] = min(self.counts[i] + 1, MEMORY)
            sigma = max(sigmas[i], near_noise) * (1 + 1 / count)  # at first it is hardly known
            # Capped, so that one far echo, past the edge of a post, does not clear a beam.
            self.mean_beyond[i] += (min(beyond, STRAY * sigma) - self.mean_beyond[i]) / count
            is_on_post: cython.bint = self.mean_beyond[i] < DOUBT * sigma / sqrt(count)
            # From a lidar that sticks out of the body, some beams never meet it.
            if self.leaves[i] > max(self.enters[i], 0):
                is_own[i] = beyond < (STRAY * sigma if is_on_post else 0)
        return result

    @cython.cfunc
    @cython.exceptval(check=False)
    def beyond(self, beam: cython.Py_ssize_t, echo: cython.double) -> cython.double:
        """How far outside the body an echo lies; negative if it is inside."""
        return max(echo - self.leaves[beam], self.enters[beam] - echo)

    @cython.cfunc
    @cython.exceptval(check=False)
    def near_noise(self, echoes: cython.double[::1]) -> cython.double:
        """The noise of the echoes at the body. That of the far walls says little about it.

        Neighbouring echoes of one post differ by noise alone, with twice the variance of one.
        """
        self.squares *= 1 - 1 / MEMORY
        self.steps *= 1 - 1 / MEMORY
        was_inside: cython.bint = False
        i: cython.Py_ssize_t
        for i in range(echoes.shape[0]):
            is_inside: cython.bint = fmin(self.beyond(i, echoes[i]), self.mean_beyond[i]) < 0
            if is_inside and was_inside and fabs(echoes[i] - echoes[i - 1]) < self.radius:
                self.squares += (echoes[i] - echoes[i - 1]) ** 2 / 2
                self.steps += 1
            was_inside = is_inside
        return sqrt(self.squares / max(self.steps, 1))
