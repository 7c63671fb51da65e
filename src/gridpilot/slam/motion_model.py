"""What a step of odometry is worth: its steady errors and its random ones, both learnt."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization.view import Matrix

# The size of each steady error: on most robots, as a prior wide enough to learn from, and at most.
USUAL_STEADY, STEADY, MOST_STEADY = 0.03, 0.06, 0.3
# Standard deviations after a metre of travel: m along and across it, and rad. The last is also
# that after a radian of turning.
ALONG, ACROSS, SPIN = 0.03, 0.01, 0.02
# Those are wide, so that a match can mend a slip. These are what good wheels have: m and rad.
LEAST_SLIP, LEAST_SPIN = 0.01, 0.005
OUTLIER = 4.0  # standard deviations


class Calibration(NamedTuple):
    """What has been learnt of the steady errors, with its inverse covariance."""

    steady: Matrix
    precision: Matrix

    def errors_given(self, later: Calibration) -> Matrix:
        """How wrong this one may be: four columns, each one deviation of an independent error.

        Three are of what was not yet known, which is more on a robot whose errors have turned out
        large. The last is what the `later` one has learnt since.
        """
        usual = np.maximum(np.abs(later.steady), USUAL_STEADY)
        precision = self.precision + np.diag(1 / usual**2 - 1 / STEADY**2)
        unknown = np.linalg.cholesky(np.linalg.inv(precision))
        return np.column_stack((unknown, later.steady - self.steady))


class MotionModel:
    """There are three steady errors: `stretch`, the share by which odometry undercounts distance;
    `overturn`, the same for turns; and `veer`, the radians that it misses in each metre."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._steady = 0.0, 0.0, 0.0
        self._precision = np.eye(3) / STEADY**2
        self._slip = self._spin = 0.0  # mean squares of the recent surprises, in m and rad

    @property
    def calibration(self) -> Calibration:
        return Calibration(np.array(self._steady), self._precision)

    def predict(self, step: Pose, last_step: Pose, blur: float) -> tuple[Pose, Matrix]:
        """Odometry's step without its steady errors, and its covariance.

        `last_step` is the one before, as the scans measured it, and `blur` how far a turn may have
        put this scan's heading out.
        """
        stretch, overturn, veer = self._steady
        distance, turn = math.hypot(step.x, step.y), abs(step.yaw)
        yaw = step.yaw * (1 + overturn) + veer * distance
        moving = max(self._movement(step), self._movement(last_step))  # the wheels may be frozen
        slip = (self._tolerance / 200) ** 2 + moving * self._slip
        spin = 0.001**2 + SPIN**2 * (distance + turn) + (0.1 * turn) ** 2 + moving * self._spin
        variances = slip + ALONG**2 * distance, slip + ACROSS**2 * distance, spin + blur**2
        return Pose(step.x * (1 + stretch), step.y * (1 + stretch), yaw), np.diag(variances)

    def scatter(self, step: Pose) -> Matrix:
        """The variances of x, y and yaw that this robot's random errors usually give a step."""
        distance, moving = math.hypot(step.x, step.y), self._movement(step)
        slip = max(moving * self._slip, LEAST_SLIP**2 * distance)
        spin = max(moving * self._spin, LEAST_SPIN**2 * (distance + abs(step.yaw)))
        return np.array((slip, slip, spin))

    def learn(self, error: Pose, step: Pose) -> None:
        """A scan was found `error` from where it was expected, after this true step."""
        rate = 0.05 * self._movement(step)
        self._slip += rate * (min(error.x**2 + error.y**2, self._tolerance**2) - self._slip)
        self._spin += rate * (min(error.yaw**2, 0.1**2) - self._spin)

    def calibrate(
        self, odometry: Pose, distance: float, true: Pose, covariance: Matrix, blind: Matrix
    ) -> None:
        """Learn from a stretch of this `distance`, as odometry and as the scans measured it.

        `blind` is BlindDrift.slopes: the part that the scans took from odometry, which teaches
        nothing about it.
        """
        chord = math.hypot(odometry.x, odometry.y)
        slopes = np.array(((chord, 0, 0), (0, odometry.yaw, distance)))
        errors = math.hypot(true.x, true.y) - chord, wrap(true.yaw - odometry.yaw)
        surprise = errors - slopes @ self._steady
        heading = math.atan2(true.y, true.x)
        slopes[0, 0] -= blind[:2, 0] @ (math.cos(heading), math.sin(heading))
        slopes[1, 1:] -= blind[2, 1:]
        variances = np.array((np.trace(covariance[:2, :2]), covariance[2, 2]))
        variances += (ALONG**2 * distance / 4, SPIN**2 * distance / 4)
        spread = variances + np.diag(slopes @ np.linalg.solve(self._precision, slopes.T))
        weighted = slopes.T * (surprise**2 < OUTLIER**2 * spread) / variances
        self._precision = 0.99 * self._precision + 0.01 * np.eye(3) / STEADY**2 + weighted @ slopes
        steady = self._steady + np.linalg.solve(self._precision, weighted @ surprise)
        self._steady = tuple(steady.clip(-MOST_STEADY, MOST_STEADY).tolist())

    def _movement(self, step: Pose) -> float:
        """From 0 for a robot that stands to 1 for one that is under way."""
        return min(4 * math.hypot(step.x, step.y) / self._tolerance + 20 * abs(step.yaw), 1.0)
