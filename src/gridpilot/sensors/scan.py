"""One sweep of a 2-D lidar."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose
from gridpilot.sensors._sweep import place_beams
from gridpilot.sensors.range_noise import RangeNoise

EXACT = RangeNoise()


@dataclass(frozen=True, eq=False)
class Scan:
    """Ranges in metres at evenly spaced angles, from a lidar at `mount` on the robot.

    A driver's scan may hold anything. In one from `Lidar.accept`, a finite range is a real echo,
    +inf means that nothing is in range, and NaN says nothing. That also fills in the attributes.

    Attributes:
        motion: for a lidar that sweeps, the base's (x, y, yaw) when each beam was measured, as
            seen from where the base was at `stamp`. None means that all were measured at once.
        timing_error: seconds by which a beam's time may be wrong. Times the turn rate, it is how
            far the beam's direction may be out.
        turn_rate: how fast the base turned during the sweep, either way, rad/s.
        noise: gives the standard deviation of ranges.
    """

    stamp: float
    angle_min: float
    angle_step: float
    range_min: float
    range_max: float
    ranges: NDArray[np.float32]
    mount: Pose
    motion: NDArray[np.float64] | None = None
    timing_error: float = 0.0
    turn_rate: float = 0.0
    noise: RangeNoise = EXACT

    @property
    def angles(self) -> NDArray[np.float64]:
        """Each beam's direction on the robot."""
        return self.angle_min + self.mount.yaw + self.angle_step * np.arange(len(self.ranges))

    @property
    def no_echo_from(self) -> float:
        """Some lidars give their longest range, a little rounded, where there is no echo."""
        return 0.999 * self.range_max

    def beams(self, base: Pose) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
        """Each beam's origin and unit direction as x + iy, if the base was at `base` at `stamp`."""
        motion = np.zeros((len(self.ranges), 3)) if self.motion is None else self.motion
        first = self.angle_min + self.mount.yaw
        beams = place_beams(first, self.angle_step, motion, self.mount, base)
        return beams[0], beams[1]

    @property
    def is_well_formed(self) -> bool:
        """Whether it has beams, and says where they point and how far they reach."""
        numbers = self.angle_min + self.angle_step + self.range_min + sum(self.mount)
        has_beams = len(self.ranges) > 0 and self.angle_step != 0
        return has_beams and math.isfinite(numbers) and self.range_max > 0
