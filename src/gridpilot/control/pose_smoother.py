"""Spreads a localizer's small corrections over time, so that they do not jerk the steering."""

from __future__ import annotations

import math

from gridpilot.geometry import Pose, wrap

BLEND = 0.6, 0.2, 0.5  # s, m and rad over which a correction is taken up, whichever passes first
LEASH = 0.04, 0.06  # m and rad by which the smoothed pose may differ from the localizer's
JITTER_MEMORY = 3.0  # s
SLIP_MEMORY = 3.0  # m
FIRST_SLIP = 0.25, 2.0  # the slip that is assumed at first, and the radii of travel that it weighs


class PoseSmoother:
    """A complementary filter: odometry moves the pose, and the localizer draws it in.

    Attributes:
        jitter: the root mean square of the localizer's recent disagreement, in m and rad.
        slip: the share of odometry's recent travel that the localizer has taken back, or added.
    """

    def __init__(self, radius: float) -> None:
        self.jitter = 0.0, 0.0
        self._leash = min(LEASH[0], 0.3 * radius)
        self._pose = self._given = self._odometry = Pose()
        self.slip, self._driven = 0.0, FIRST_SLIP[1] * radius
        self._corrected = -FIRST_SLIP[0] * self._driven
        self._time = -math.inf

    def update(self, pose: Pose, odometry: Pose, now: float) -> Pose:
        """The smoothed pose, given the localizer's and the odometry's of the same moment."""
        step, dt = self._odometry.inverse().compose(odometry), now - self._time
        given, (x, y, yaw) = pose, self._pose.compose(step)
        x, y, yaw = x - pose.x, y - pose.y, wrap(yaw - pose.yaw)
        off, askew = math.hypot(x, y), abs(yaw)
        # After a gap or a large jump, the localizer's pose is taken as it is.
        if 0 <= dt < BLEND[0] and off < 3 * self._leash and askew < 3 * LEASH[1]:
            self._note_jitter(off, askew, dt)
            driven, turned = math.hypot(step.x, step.y), abs(step.yaw)
            self._note_slip(pose, step, driven)
            keep = math.exp(-dt / BLEND[0] - driven / BLEND[1] - turned / BLEND[2])
            shift = min(keep, self._leash / (off + 1e-12))
            turn = min(keep, LEASH[1] / (askew + 1e-12))
            pose = Pose(pose.x + shift * x, pose.y + shift * y, wrap(pose.yaw + turn * yaw))
        self._pose, self._given, self._odometry, self._time = pose, given, odometry, now
        return pose

    def learn_from(self, other: PoseSmoother) -> None:
        self.slip, self._driven, self._corrected = other.slip, other._driven, other._corrected

    def can_blend(self, step: Pose) -> bool:
        """Whether this step of the map's frame is no more than an ordinary correction."""
        is_near = step.compose(self._pose).distance(self._pose) < self._leash / 2
        return is_near and abs(step.yaw) < LEASH[1] / 4

    def move(self, step: Pose) -> None:
        """Go with the map's frame, so that its step is not taken for a correction."""
        self._pose, self._given = step.compose(self._pose), step.compose(self._given)

    def _note_slip(self, pose: Pose, step: Pose, driven: float) -> None:
        """The corrections along the way are summed with their signs, so that jitter cancels."""
        if driven:
            seen, keep = self._given.inverse().compose(pose), math.exp(-driven / SLIP_MEMORY)
            along = (seen.x * step.x + seen.y * step.y) / driven
            self._corrected = keep * self._corrected + along - driven
            self._driven = keep * self._driven + driven
            self.slip = abs(self._corrected) / self._driven

    def _note_jitter(self, off: float, askew: float, dt: float) -> None:
        share, (distance, angle) = dt / JITTER_MEMORY, self.jitter
        self.jitter = (
            math.sqrt(distance**2 + share * (off**2 - distance**2)),
            math.sqrt(angle**2 + share * (askew**2 - angle**2)),
        )
