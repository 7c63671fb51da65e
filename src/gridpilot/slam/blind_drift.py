"""How far the map may be bent where the lidar saw too little to check the odometry.

In an open hall the scans measure nothing, and in a bare corridor nothing along it. Walls that are
drawn after such a stretch inherit odometry's error, however well the later scans match them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization.view import Matrix
from gridpilot.slam._covariance import carried
from gridpilot.slam.motion_model import Calibration


class BlindDrift:
    """The error that unchecked odometry leaves in x, y and yaw over one submap's stretch of way.

    Attributes:
        slopes: how it changes with each of the motion model's three steady errors.
        random: the covariance of the rest.
        calibration: with which odometry was corrected meanwhile.
    """

    def __init__(self, calibration: Calibration) -> None:
        self.slopes, self.random = np.zeros((2, 3, 3))
        self.calibration = calibration

    def add(self, before: Pose, after: Pose, variances: Matrix, unmeasured: Matrix) -> None:
        """Take one step, with the `variances` of odometry's random error in it.

        `unmeasured` is the share of an error that the scans would miss: the identity matrix with
        no wall in view, and nearly zero with walls all round.
        """
        dx, dy, turn = after.x - before.x, after.y - before.y, wrap(after.yaw - before.yaw)
        distance = math.hypot(dx, dy)
        self.slopes[0] -= dy * self.slopes[2]
        self.slopes[1] += dx * self.slopes[2]
        self.slopes += unmeasured @ ((dx, 0, 0), (dy, 0, 0), (0, turn, distance))
        self.random = carried(self.random, before, after) + unmeasured * variances @ unmeasured.T


def combined(drifts: Sequence[BlindDrift], gains: Matrix) -> Matrix:
    """The covariance of a pose that each of the `drifts` moves by its 3 x 3 matrix of `gains`.

    The steady parts add up with their signs. So wheels that overcount do no harm on the way down
    one bare corridor and back along the next, whereas a veer does twice as much.
    """
    latest = drifts[-1].calibration
    errors = [drift.slopes @ drift.calibration.errors_given(latest) for drift in drifts]
    steady = (gains @ errors).sum(axis=0)
    random = gains @ [drift.random for drift in drifts] @ gains.transpose(0, 2, 1)
    return steady @ steady.T + random.sum(axis=0)
