"""Learns the least command that moves a base. Under it, friction holds the wheels."""

from __future__ import annotations

PATIENCE = 0.15  # s for which the base must stand when it should be moving
STALLED = 0.2  # share of the expected motion under which the base counts as standing
MARGIN = 1.4  # how far above an ignored command the next one is
MEMORY = 300.0  # s of motion over which a lesson wears off, since floors and batteries change


class Deadband:
    """For one kind of motion: driving, in m/s, or turning on the spot, in rad/s.

    Attributes:
        ignored: the strongest command that the base has been seen to ignore.
        least: the weakest command worth sending. It starts at `usual`, which moves most bases.
            A base that ignores `most` has no deadband to learn: it is stuck.
    """

    def __init__(self, usual: float, most: float) -> None:
        self._usual, self._most = min(usual, most), most
        self._stalled_for = self._strongest = self._before_stall = 0.0
        self._is_stuck = False
        self._set(0.0)

    def observe(self, command: float, measured: float, dt: float) -> None:
        """Take in `dt` seconds: the command that should have shown, and the speed along it."""
        if command < self._usual / 2:
            self._stalled_for = self._strongest = 0.0
        elif measured > STALLED * command:
            self._stalled_for = self._strongest = 0.0
            self._set(self.ignored * (1 - dt / MEMORY))
            self._before_stall, self._is_stuck = self.ignored, False
        elif not self._is_stuck:
            self._stalled_for += dt
            self._strongest = max(self._strongest, command, self.ignored)
            self._is_stuck = command > 0.99 * self._most
            if self._is_stuck:
                self._set(self._before_stall)
            elif self._stalled_for >= PATIENCE:
                self._set(self._strongest)

    def _set(self, ignored: float) -> None:
        self.ignored = ignored
        self.least = min(max(self._usual, MARGIN * ignored), self._most)
