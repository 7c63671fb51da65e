"""Notices a drive that is getting nowhere."""

from __future__ import annotations

from gridpilot.errors import GridpilotError
from gridpilot.geometry import Pose, wrap

STALL_TIME = 4.0  # s without moving that count as stuck
MOVED = 0.025, 0.1  # m and rad, more than a noisy pose wanders


class Watchdog:
    """One of `driving` and `waiting` is called at each step; either may raise GridpilotError."""

    def __init__(self, now: float, max_speed: float) -> None:
        self._stall_time = STALL_TIME + 2 * MOVED[0] / max_speed
        self._moved_at = self._drove_at = now
        self._moved_from: Pose | None = None

    def driving(self, pose: Pose, now: float) -> None:
        self._drove_at, last = now, self._moved_from
        if not last or pose.distance(last) > MOVED[0] or abs(wrap(pose.yaw - last.yaw)) > MOVED[1]:
            self._moved_from, self._moved_at = pose, now
        elif now - self._moved_at > self._stall_time:
            raise GridpilotError("the robot is not moving: it is stuck, or ignores its commands")

    def waiting(self, reason: str, patience: float, now: float) -> None:
        self._moved_at = now
        if now - self._drove_at > patience:
            raise GridpilotError(reason)
