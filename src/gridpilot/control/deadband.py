"""Learns the least command that moves a base. Under it, friction holds the wheels."""

from __future__ import annotations

import math

PATIENCE = 0.2  # s for which a command must go unanswered, beyond the base's usual latency
RAISE = 1.4  # how much harder the next try is
STALLED = 0.2  # share of the commanded motion under which the base counts as standing
MEMORY = 300.0  # s of driving over which a raise wears off, since the base may only have been stuck


class Deadband:
    """For one kind of motion: driving, in m/s, or turning on the spot, in rad/s.

    Attributes:
        least: the slowest command worth sending. It starts at `usual`, which moves most bases,
            and rises as far as `most` when such a command moves nothing.
    """

    def __init__(self, usual: float, most: float) -> None:
        self.least = self._usual = min(usual, most)
        self._most = most
        self._waited = self._moved = self._reported = self._strongest = 0.0

    def observe(
        self, command: float, moved: float, reported: float, dt: float, latency: float
    ) -> None:
        """Take in `dt` seconds under a command: how far the pose `moved`, and the twist."""
        if not 0.95 * self.least <= abs(command) < self._most:
            self._restart()
            return
        self._waited += dt
        self._strongest = max(self._strongest, abs(command))
        if self._waited <= latency:
            return
        sign = math.copysign(1, command)
        self._moved += sign * moved
        self._reported += sign * reported * dt
        watched = self._waited - latency
        if watched < PATIENCE:
            return
        # Either may be noisy, so both must say that the base stands.
        if max(self._moved, self._reported) < STALLED * self.least * watched:
            self.least = min(RAISE * self._strongest, self._most)
            self._restart()
        else:
            self.least += (self._usual - self.least) * watched / MEMORY
            self._restart(latency)

    def _restart(self, waited: float = 0.0) -> None:
        self._waited = waited
        self._moved = self._reported = self._strongest = 0.0
