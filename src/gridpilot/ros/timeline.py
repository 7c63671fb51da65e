"""One steady time for the core, out of the node's clock and the robot's stamps."""

from __future__ import annotations

from collections.abc import Callable

MAX_LAG = 0.25  # s; a message that seems later than this was stamped by a clock that has moved
MAX_LEAD = 0.5  # s that simulated odometry may run ahead of the clock message that goes with it
CREEP = 1e-4  # s a message by which the offset may grow, to follow a clock that runs slow


class Timeline:
    """Seconds that never go back, and that stamps from any other clock can be placed on.

    The robot's clock need not agree with ours, and its messages need no stamps at all. The
    offset between the clocks is taken as the least lag with which odometry has lately arrived.
    """

    def __init__(
        self, clock: Callable[[], float], simulated: bool, on_reset: Callable[[], None]
    ) -> None:
        self._clock, self._simulated, self._on_reset = clock, simulated, on_reset
        self._reading = self._shift = self._stamp = 0.0
        self._offset: float | None = None

    def reading(self) -> float:
        """The time on the node's clock, to stamp messages with."""
        clock = self._clock()
        return self._stamp if self._simulated and 0 < self._stamp - clock < MAX_LEAD else clock

    def now(self) -> float:
        reading = self.reading()
        if reading < self._reading - MAX_LEAD:
            self._shift += self._reading - reading
            self._reading = reading
            self._on_reset()
        self._reading = max(self._reading, reading)
        return self._reading + self._shift

    def of_odometry(self, stamp: float) -> float:
        """When the odometry that has just arrived with this stamp was measured."""
        advancing, self._stamp = stamp > self._stamp, stamp
        now = self.now()
        lag = now - stamp
        if self._offset is None or not advancing or lag > self._offset + MAX_LAG:
            self._offset = lag
        self._offset = min(lag, self._offset + CREEP)
        return stamp + self._offset

    def of_scan(self, stamp: float) -> float:
        """When the scan that has just arrived with this stamp was taken."""
        now = self.now()
        if not stamp or self._offset is None:
            return now
        taken = stamp + self._offset
        return taken if now - 2 * MAX_LAG < taken < now else now
