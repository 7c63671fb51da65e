"""A scan as rays on the map: where each starts, how far it is empty, and what it hits."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Points, Pose
from gridpilot.sensors._beams import Beams
from gridpilot.sensors.scan import Scan

SMOOTH = 0.001  # m of roughness that even noise-free ranges have, from the shape of the room
INSIDE = 2e-5  # m by which a hit is taken to lie inside what it hit


def _noise(ranges: NDArray[np.float64]) -> float:
    """The standard deviation of a lidar's ranges, from how rough a run of them is."""
    rough = np.sort(np.abs(np.diff(ranges, 2)))
    return max(0.6 * float(rough[len(rough) // 2]) - SMOOTH, 0) if len(rough) > 30 else 0.0


class Rays:
    """A scan from a robot at `pose`, used as far as `reach`.

    Attributes:
        lidar: where the scan was taken from.
        free: how far each beam is empty; 0 where it says nothing.
        noise: the standard deviation of the ranges.
        hit: which beams end on something.
        ends: where each beam's empty stretch ends.
    """

    def __init__(self, scan: Scan, pose: Pose, reach: float, radius: float) -> None:
        self.lidar, self._scan = pose.compose(scan.mount), scan
        ranges = scan.ranges.astype(np.float64)
        angles = scan.angle_min + scan.angle_step * np.arange(len(ranges))
        rays = np.exp(1j * (angles + self.lidar.yaw))
        reach = min(reach, scan.range_max)
        heard = (ranges >= scan.range_min) & (ranges > 0)
        self.noise = _noise(ranges[heard & (ranges < reach)])
        # A cell is marked by the shortest of many echoes, so noise would thicken every wall.
        ranges += INSIDE + 1.5 * self.noise
        self.free = np.where(heard, np.minimum(ranges, reach), 0)
        ends = complex(*self.lidar[:2]) + rays * self.free
        self.free[~heard] = 0
        self.hit = heard & (ranges < reach)
        ends[~heard] = complex(*self.lidar[:2])
        self.ends: Points = ends.view(np.float64).reshape(-1, 2)

    def beams(self, origin: tuple[float, float] = (0.0, 0.0), unit: float = 1.0) -> Beams:
        """The beams, measured from `origin` in lengths of `unit`."""
        x, y, yaw = self.lidar
        x, y = (x - origin[0]) / unit, (y - origin[1]) / unit
        return Beams(self.free / unit, x, y, yaw + self._scan.angle_min, self._scan.angle_step)
