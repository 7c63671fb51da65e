"""Notices a drive that is getting nowhere."""

from __future__ import annotations

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, wrap

STALL_TIME = 4.0  # s without moving that count as stuck
MOVED = 0.025, 0.1  # m and rad, more than a noisy pose wanders


class ProgressChecker:
    """For one goal. Each control step calls either `driving` or `waiting`."""

    def __init__(self) -> None:
        self._moved: tuple[Pose, float] | None = None  # where and when the robot last moved
        self._waiting_since: float | None = None

    def driving(self, pose: Pose, max_speed: float, now: float) -> None:
        """Raise NavigationError if the robot has not moved for too long."""
        self._waiting_since = None
        last, moved_at = self._moved = self._moved or (pose, now)
        if pose.distance(last) > MOVED[0] or abs(wrap(pose.yaw - last.yaw)) > MOVED[1]:
            self._moved = pose, now
        elif now - moved_at > STALL_TIME + 2 * MOVED[0] / max_speed:
            reason = "the robot is not moving: it is stuck, or ignores its commands"
            raise NavigationError(Failure.NOT_MOVING, reason)

    def waiting(self, cause: NavigationError, patience: float, now: float) -> None:
        """Raise `cause` if the robot has stood waiting for longer than `patience`."""
        self._moved = None
        if self._waiting_since is None:
            self._waiting_since = now
        elif now - self._waiting_since > patience:
            raise cause
