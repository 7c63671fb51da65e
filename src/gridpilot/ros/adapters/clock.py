"""One time for the core that never goes back, from the wall's clock or a simulation's."""

from __future__ import annotations

import time
from collections.abc import Callable

LARGEST_SLIP = 0.5  # s; a clock that goes back by more has been reset
TICKING = 0.1  # s of wall time since its last tick, for which a clock counts as running


class RobotClock:
    """The functions in `on_reset` are called when a simulation starts again."""

    def __init__(self, simulated: bool) -> None:
        self.on_reset: list[Callable[[], None]] = []
        self._simulated = simulated
        self._tick = self._reading = self._shift = 0.0
        self._ticked_at = -TICKING

    def now(self) -> float:
        """Seconds. A simulated clock reads 0 until its first tick."""
        return self._reading + self._shift if self._simulated else time.monotonic()

    def ros_time(self) -> int:
        """Nanoseconds, to stamp messages with."""
        return round(self._reading * 1e9) if self._simulated else time.time_ns()

    def on_clock(self, seconds: float) -> None:
        """Take a message from /clock."""
        if seconds < self._tick - LARGEST_SLIP:
            self._shift, self._reading = self.now() - seconds, seconds
            for listener in self.on_reset:
                listener()
        if seconds != self._tick:
            self._tick, self._ticked_at = seconds, time.monotonic()
        self._reading = max(self._reading, seconds)

    def on_odometry(self, stamp: float) -> None:
        """Simulated odometry may overtake the tick that was sent with it."""
        is_just_ahead = self._simulated and self._reading < stamp < self._tick + LARGEST_SLIP
        if is_just_ahead and time.monotonic() - self._ticked_at < TICKING:
            self._reading = stamp
