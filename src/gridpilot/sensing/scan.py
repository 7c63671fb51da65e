"""One sweep of a 2-D lidar."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose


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
