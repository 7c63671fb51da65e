"""How far the turns that odometry reports can be trusted, by those that the lidar sees."""

from __future__ import annotations

import math

LEAST_ERROR, SHARE_ERROR = 0.003, 0.03  # rad, and share of a turn, that are always expected
LARGEST_ERROR = 0.1  # rad that one turn can count for
LEAST_RATE = 0.2  # rad/s


class OdometryTurns:
    """Learns a steady error, and the scatter round it.

    Attributes:
        gain: the true turn for each reported one. Wheels that skid make it less than 1.
    """

    def __init__(self) -> None:
        self.gain = 1.0
        self._turned = 0.01  # the sum of squared turns on which the gain rests
        self._scatter, self._turn_rate = 0.0, LEAST_RATE  # running means

    @property
    def jitter(self) -> float:
        """The error in time, s, that would cause what is left unexplained."""
        return self._scatter / self._turn_rate

    def error(self, turn: float) -> float:
        """The standard deviation of a reported turn."""
        gain_error = 0.01 / math.sqrt(self._turned)
        return LEAST_ERROR + (SHARE_ERROR + gain_error) * abs(turn) + 2 * self._scatter

    def add(self, reported: float, seen: float, turn_rate: float) -> None:
        """Take one turn. With a `turn_rate` of 0 the robot did not really turn."""
        error = min(max(seen - self.gain * reported, -LARGEST_ERROR), LARGEST_ERROR)
        self._turned = min(self._turned + reported**2, 1.0)
        if turn_rate:
            self.gain = min(max(self.gain + error * reported / self._turned, 0.5), 1.5)
        excess = max(abs(error) - LEAST_ERROR - SHARE_ERROR * abs(reported), 0)
        self._scatter += 0.1 * (excess - self._scatter)
        self._turn_rate += 0.1 * (max(turn_rate, LEAST_RATE) - self._turn_rate)
