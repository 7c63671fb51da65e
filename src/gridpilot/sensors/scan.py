"""One sweep of a 2-D lidar."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose

OWN_BODY = 0.8  # share of the radius within which an echo comes from the robot itself


@dataclass(frozen=True, eq=False)
class Scan:
    """Ranges in metres at evenly spaced angles, from a lidar at `mount` on the robot.

    As in REP 117, +inf means that nothing is in range. NaN, -inf and any range under
    `range_min`, 0 included, say nothing.

    Attributes:
        motion: for a lidar that sweeps, the base's (x, y, yaw) when each beam was measured, as
            seen from where the base was at `stamp`. None means that all were measured at once.
        timing_error: seconds by which a beam's time may be wrong. Times the turn rate, it is how
            far the beam's direction may be out.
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

    def beams(self, base: Pose) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
        """Each beam's origin and unit direction as x + iy, if the base was at `base` at `stamp`."""
        x, y, yaw = np.zeros((3, len(self.ranges))) if self.motion is None else self.motion.T
        angles = self.angle_min + self.mount.yaw + self.angle_step * np.arange(len(self.ranges))
        origins = x + 1j * y + complex(self.mount.x, self.mount.y) * np.exp(1j * yaw)
        origins = origins * np.exp(1j * base.yaw) + complex(base.x, base.y)
        return origins, np.exp(1j * (angles + yaw + base.yaw))

    @property
    def is_well_formed(self) -> bool:
        """Whether it has beams, and says where they point and how far they reach."""
        numbers = self.angle_min + self.angle_step + self.range_min + sum(self.mount)
        has_beams = len(self.ranges) > 0 and self.angle_step != 0
        return has_beams and math.isfinite(numbers) and self.range_max > 0
