"""Notices a base whose odometry stands still although it is told to move."""

from __future__ import annotations

import math

from gridpilot.control.base_model import BaseModel
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Velocity
from gridpilot.sensors.odometry import Odometry

RESPONSE_TIME = 0.75  # s within which a base that was standing must be seen to move
BRISK = 0.1, 1.5  # m/s and rad/s at which any base moves, whatever its deadband


class StallTimer:
    """It runs only during brisk commands, since a base may well ignore a gentle one."""

    def __init__(self, base: BaseModel, odometry: Odometry) -> None:
        self._base, self._odometry = base, odometry
        self._brisk_since = math.inf

    def on_command(self, command: Velocity, now: float, dt: float) -> None:
        # The model's least commands are only tries, so brisk is somewhat more than those.
        least_speed, least_turn = self._base.least_command
        brisk_speed = min(BRISK[0], 1.1 * least_speed, self._base.robot.max_speed / 2)
        brisk_turn = min(BRISK[1], 2 * least_turn)
        if command.speed >= brisk_speed or abs(command.turn) >= brisk_turn:
            self._brisk_since = min(self._brisk_since, now)
        elif self._odometry.moved_at > self._brisk_since:
            self.reset()
        else:  # the base has still not moved, but this step does not count against it
            self._brisk_since += dt

    def reset(self) -> None:
        self._brisk_since = math.inf

    def check(self, now: float) -> None:
        """Raises NavigationError."""
        odometry = self._odometry
        is_frozen = now - odometry.moved_at > odometry.timeout
        if is_frozen and now - self._brisk_since > RESPONSE_TIME + odometry.period:
            reason = "the robot is not moving: it is stuck, or its odometry is frozen or late"
            raise NavigationError(Failure.NOT_MOVING, reason)
