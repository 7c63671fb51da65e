"""Notices a drive that is getting nowhere."""

from __future__ import annotations

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, wrap

STALL_TIME = 4.0  # s without moving that count as stuck
MOVED = 0.025, 0.1  # m and rad, more than a noisy pose wanders
SAME_HOLD_UP = 1.0  # m


class ProgressChecker:
    """For one goal. Each control step calls either `driving` or `waiting`.

    Attributes:
        has_moved: whether the base has been seen to obey at all.
        stood: for how long the robot has now stood waiting, s.
        waited: the same, with its earlier waits at about the same place.
    """

    def __init__(self) -> None:
        self.has_moved, self.stood, self.waited = False, 0.0, 0.0
        self._moved: tuple[Pose, float] | None = None  # where and when the robot last moved
        self._waiting_at: Pose | None = None
        self._waiting_since: float | None = None
        self._waited_before = 0.0

    def driving(self, pose: Pose, max_speed: float, now: float) -> None:
        """Raise NavigationError if the robot has not moved for too long."""
        self._waiting_since, self.stood = None, 0.0
        last, moved_at = self._moved = self._moved or (pose, now)
        if pose.distance(last) > MOVED[0] or abs(wrap(pose.yaw - last.yaw)) > MOVED[1]:
            self._moved, self.has_moved = (pose, now), True
        elif now - moved_at > STALL_TIME + 2 * MOVED[0] / max_speed:
            reason = "the robot is not moving: it is stuck, or ignores its commands"
            raise NavigationError(Failure.NOT_MOVING, reason)

    def waiting(self, pose: Pose, now: float) -> None:
        self._moved = None
        if self._waiting_since is None:
            if not (self._waiting_at and pose.distance(self._waiting_at) < SAME_HOLD_UP):
                self._waiting_at, self.waited = pose, 0.0
            self._waiting_since, self._waited_before = now, self.waited
        self.stood = now - self._waiting_since
        self.waited = self._waited_before + self.stood

    def interrupt(self) -> None:
        """Call when something else takes the wheels for a while."""
        self._moved = self._waiting_since = None
