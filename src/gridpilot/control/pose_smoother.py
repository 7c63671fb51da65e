"""Spreads a localizer's small corrections over time, so that they do not jerk the steering."""

from __future__ import annotations

import math

from gridpilot.geometry import Pose, wrap

BLEND = 0.6, 0.2, 0.5  # s, m and rad over which a correction is taken up, whichever passes first
LEASH = 0.04, 0.06  # m and rad by which the smoothed pose may differ from the localizer's
JITTER_MEMORY = 3.0  # s


class PoseSmoother:
    """A complementary filter: odometry moves the pose, and the localizer draws it in.

    Attributes:
        jitter: the root mean square of the localizer's recent disagreement, in m and rad.
    """

    def __init__(self, radius: float) -> None:
        self.jitter = 0.0, 0.0
        self._leash = min(LEASH[0], 0.3 * radius)
        self._pose = self._odometry = Pose()
        self._time = -math.inf

    def update(self, pose: Pose, odometry: Pose, now: float) -> Pose:
        """The smoothed pose, given the localizer's and the odometry's of the same moment."""
        step, dt = self._odometry.inverse().compose(odometry), now - self._time
        x, y, yaw = self._pose.compose(step)
        x, y, yaw = x - pose.x, y - pose.y, wrap(yaw - pose.yaw)
        off, askew = math.hypot(x, y), abs(yaw)
        if 0 <= dt < BLEND[0] and off < 3 * self._leash and askew < 3 * LEASH[1]:
            self._note_jitter(off, askew, dt)
            driven, turned = math.hypot(step.x, step.y), abs(step.yaw)
            keep = math.exp(-dt / BLEND[0] - driven / BLEND[1] - turned / BLEND[2])
            shift = min(keep, self._leash / (off + 1e-12))
            turn = min(keep, LEASH[1] / (askew + 1e-12))
            pose = Pose(pose.x + shift * x, pose.y + shift * y, wrap(pose.yaw + turn * yaw))
        self._pose, self._odometry, self._time = pose, odometry, now
        return pose

    def _note_jitter(self, off: float, askew: float, dt: float) -> None:
        share, (distance, angle) = dt / JITTER_MEMORY, self.jitter
        self.jitter = (
            math.sqrt(distance**2 + share * (off**2 - distance**2)),
            math.sqrt(angle**2 + share * (askew**2 - angle**2)),
        )
