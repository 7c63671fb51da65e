"""A cleaned scan as rays on the map: how far each is surely empty, and where it hits something."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose
from gridpilot.sensors.scan import Scan
from gridpilot.slam._denoise import smoothed
from gridpilot.slam._occupancy import ECHO, GUESS, NO_ECHO, PASSES

Floats = NDArray[np.float64]

INSIDE = 2e-5  # m by which an echo is taken to lie inside what it hit
EXACT = 0.1  # cells of noise, at the farthest, in a scan that is believed at once
NOISIEST = 2.5  # cells of noise in an echo that is marked; a far wall waits until it is nearer
MOST_BLUR = 3.0  # cells by which an error in timing may throw a ray's end aside
WIDEST_GAP = 4.0  # cells across the shadow of a post, up to which it is taken to be empty


class Rays:
    """A scan from a robot at `pose`, for cells of this `size`, used as far as `reach`.

    Attributes:
        starts, ends: of each ray's empty stretch, as x + iy.
        echoes: where it ends on something, if its kind is ECHO.
        kinds: what each ray is good for.
        exact: whether the ranges have no noise to speak of.
        view: how far it is empty from `lidar`, in directions `angle_step` apart from its yaw.
    """

    def __init__(self, scan: Scan, pose: Pose, size: float, reach: float) -> None:
        noise, ranges = scan.noise, scan.ranges.astype(np.float64)
        reach = min(reach, scan.range_max)
        self.exact = noise.absolute + noise.proportional * reach < EXACT * size
        blur = scan.timing_error * scan.turn_rate
        reach = min(reach, MOST_BLUR * size / blur) if blur else reach
        is_open, is_unknown = ranges == math.inf, np.isnan(ranges)
        ranges[is_open] = math.nan
        raw_sigmas = noise(ranges)
        ranges, sigmas = smoothed(ranges, raw_sigmas, scan.angle_step)
        # A cell is marked by the shortest of many echoes, so noise would thicken every wall.
        depths = np.fmin(ranges + INSIDE + 0.5 * sigmas, reach)
        is_echo = (depths < reach) & (raw_sigmas <= max(NOISIEST * size, 2 * noise.absolute))
        # With no wall marked to stop it, noise would carry a ray into the wall.
        free = np.fmin(ranges + INSIDE - np.where(is_echo, 0.5, 3) * sigmas, reach).clip(min=0)
        free[is_unknown] = 0
        if not self.exact:  # near its limit, a lidar loses some echoes
            free[is_open] = min(reach, 0.85 * scan.range_max)
        self.kinds = np.where(is_echo, ECHO, np.where(is_open, NO_ECHO, PASSES)).astype(np.uint8)
        self.kinds[is_unknown] = GUESS

        self.starts, directions = scan.beams(pose)
        self.echoes = self.starts + directions * depths
        self.lidar = pose.compose(scan.mount).compose(Pose(yaw=scan.angle_min))
        self.view = free if scan.motion is None else self._view(scan, directions, free)
        self.ends = self.starts + directions * _bridged(
            free, is_unknown, size / abs(scan.angle_step)
        )

    def _view(self, scan: Scan, directions: NDArray[np.complex128], free: Floats) -> Floats:
        """The rays of a sweep, as an instant scan from its middle would have them."""
        step, (x, y, yaw) = scan.angle_step, self.lidar
        heard = free > 0
        ends = (self.starts + directions * free - complex(x, y))[heard] * np.exp(-1j * yaw)
        beams = (np.angle(ends) / step + 0.5) % (math.tau / abs(step))
        view = np.full(len(free) + 1, math.inf)
        np.minimum.at(view, np.minimum(beams, len(free)).astype(int), np.abs(ends))
        view[view == math.inf] = 0
        return view[:-1]


def _bridged(free: Floats, is_unknown: NDArray[np.bool_], cell_range: float) -> Floats:
    """Carry the rays on each side across a narrow gap, or a post's shadow would bar the way.

    `cell_range` is the distance at which neighbouring rays are one cell apart.
    """
    gaps, known = is_unknown.nonzero()[0], (~is_unknown).nonzero()[0]
    if not (len(gaps) and len(known)):
        return free
    index = known.searchsorted(gaps)
    before, after = known[index - 1], known[index % len(known)]
    width = (after - before - 1) % len(free) + 1
    free = free.copy()
    free[gaps] = np.minimum(np.minimum(free[before], free[after]), WIDEST_GAP * cell_range / width)
    return free
