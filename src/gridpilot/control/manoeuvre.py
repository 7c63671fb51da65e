"""A goal with no path: turn by an angle, or drive straight for a distance, on odometry."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from gridpilot.control.base_model import BaseModel
from gridpilot.control.behaviors import move_command, spin_command
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import FARTHEST, STILL, Pose, Velocity, wrap
from gridpilot.sensors.odometry import Odometry

NEAR_ENOUGH = 0.004, 0.02  # m and rad
TRIAL = 0.6  # s for which a very low speed is tried, before it counts as ignored


@dataclass
class Manoeuvre:
    """With no `speed` it turns on the spot. Raises NavigationError if the numbers make no sense.

    Attributes:
        amount: radians to the left, or metres forwards; negative is the other way.
        speed: m/s. A base that ignores so low a speed goes faster.
        allowance: the seconds that it may take.
        done, seconds: how much of the amount is done, and for how long it has been at work.
    """

    amount: float
    speed: float | None = None
    allowance: float = math.inf
    done: float = 0.0
    seconds: float = 0.0
    _last: tuple[Pose, float] | None = field(default=None, repr=False)  # odometry, and its time
    _has_started = _is_ignored = _is_ending = False

    def __post_init__(self) -> None:
        if not abs(self.amount) < FARTHEST:
            raise NavigationError(Failure.INVALID_GOAL, f"{self.amount} is no angle or distance")
        if not (self.speed is None or 0 < self.speed < FARTHEST):
            raise NavigationError(Failure.INVALID_GOAL, f"{self.speed} m/s is no speed to move at")

    @property
    def metres_left(self) -> float:
        return 0.0 if self.speed is None else abs(self.amount - self.done)

    def suspend(self, odometry: Odometry, is_moved: bool) -> None:
        """In place of `step`. Braking for a pause counts as done, but a joystick's moves do not."""
        self._has_started &= not is_moved
        self._track(odometry)

    def step(self, base: BaseModel, odometry: Odometry, ahead: Pose, now: float) -> Velocity | None:
        """The velocity for a robot whose last commands take it to `ahead`; None when it is over.

        It starts and ends at rest. Raises NavigationError.
        """
        self._has_started = self._has_started or base.is_at_rest(now)
        self.seconds += self._track(odometry)
        if self.seconds > self.allowance:
            reason = f"it took longer than the {self.allowance:g} s that were allowed"
            raise NavigationError(Failure.TIMED_OUT, reason)
        if not self._has_started:
            return STILL
        left = self.amount - self.done - self._between(odometry.pose, ahead)
        sign = math.copysign(1, self.amount)
        self._is_ending |= sign * left < NEAR_ENOUGH[self.speed is None]
        if self._is_ending:
            return None if base.is_at_rest(now) else STILL
        if self.speed is None:
            return spin_command(base, left)
        speed = self.speed / min(base.gain[0], 1)
        self._is_ignored |= self.seconds > TRIAL and abs(self.done) < speed * TRIAL / 4
        if speed < base.least_command[0] and not self._is_ignored:
            return Velocity(sign * speed)
        return move_command(base, left, speed)

    def _track(self, odometry: Odometry) -> float:
        """Add the motion since the last call, unless odometry has jumped. Returns its seconds."""
        last, self._last = self._last, (odometry.pose, odometry.time) if self._has_started else None
        if not last or last[1] < odometry.unbroken_since:
            return 0.0
        self.done += self._between(last[0], odometry.pose)
        return odometry.time - last[1]

    def _between(self, start: Pose, end: Pose) -> float:
        return wrap(end.yaw - start.yaw) if self.speed is None else start.inverse().compose(end).x
