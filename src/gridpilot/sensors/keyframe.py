"""A scan that is kept, to measure how far each sector of the view has turned in a later one."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.sensors._sweep import match_sectors
from gridpilot.sensors.scan import Scan
from gridpilot.sensors.track import Floats

MOST_BEAMS = 400  # a denser scan is thinned
LARGEST_SHIFT = 200  # beams
WAY_ERROR = 0.1  # share by which the lidar's travel between the scans may be wrong


class Sectors(NamedTuple):
    """For each sector: its middle in both scans, the lidar's turn in between, and 1 / variance."""

    earlier_beams: Floats
    later_beams: Floats
    turns: Floats
    weights: Floats
    mean_turn: float


class Keyframe:
    def __init__(self, scan: Scan) -> None:
        self.stamp = scan.stamp
        self._stride = math.ceil(len(scan.ranges) / MOST_BEAMS)
        self._ranges = self._echoes(scan)
        echoes = np.sort(self._ranges[self._ranges > 0])
        self.usual_range = float(echoes[len(echoes) // 2]) if len(echoes) else 0.0

    def turned_in(self, scan: Scan, moved: Pose, least: float, most: float) -> Sectors | None:
        """Match a later scan of the same beams; None if too little of it fits.

        By odometry the lidar has `moved`, along the robot's axes, and turned by `least` to `most`.
        """
        stride, way = self._stride, math.hypot(moved.x, moved.y)
        step = scan.angle_step * stride
        # Our echoes as they look from the later place, had the lidar not turned.
        points = self._ranges - complex(moved.x, moved.y) * np.exp(-1j * scan.angles[::stride])
        ranges, places = np.abs(points), np.arange(len(points)) + np.angle(points) / step
        variances = 2 * scan.noise(ranges) ** 2 + (0.01 * ranges + WAY_ERROR * way) ** 2
        margin = 0.05 + 2 * abs(step) + 0.3 * abs(moved.yaw)
        shifts = sorted(((least - margin) / step, (most + margin) / step))
        low, high = (round(min(max(shift, -LARGEST_SHIFT), LARGEST_SHIFT)) for shift in shifts)
        found = match_sectors(ranges, places, variances, self._echoes(scan), low, high)
        if len(found) < 2:
            return None
        earlier, later, shift, variance, nearness = found.T
        weights = 1 / ((variance + 0.1) * step**2 + (WAY_ERROR * way * nearness) ** 2)
        turns = shift * step
        mean = float(turns @ weights / weights.sum())
        return Sectors(earlier * stride, later * stride, turns, weights, mean)

    def _echoes(self, scan: Scan) -> Floats:
        ranges = scan.ranges[:: self._stride].astype(np.float64)
        ranges[ranges == math.inf] = math.nan
        return ranges
