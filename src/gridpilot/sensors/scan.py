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
    """

    stamp: float
    angle_min: float
    angle_step: float
    range_min: float
    range_max: float
    ranges: NDArray[np.float32]
    mount: Pose

    @property
    def is_well_formed(self) -> bool:
        """Whether it has beams, and says where they point and how far they reach."""
        numbers = self.angle_min + self.angle_step + self.range_min + sum(self.mount)
        has_beams = len(self.ranges) > 0 and self.angle_step != 0
        return has_beams and math.isfinite(numbers) and self.range_max > 0
