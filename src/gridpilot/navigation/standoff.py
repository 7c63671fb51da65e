"""Two robots that meet head on, in a passage for one, would each wait for the other.

Where there is a second passage, they would both turn to that and meet again, for ever.
"""

from __future__ import annotations

import math

FIRST_WAIT = 6.0  # s of standing before it makes way
SPREAD = 12.0  # s; the most that `hesitation` adds to that
RECENT = 15.0  # s before it stopped, in which what blocks it must have been seen to move
APPROACH = 1.6  # s for which it must have moved; a thing that is put down seems to move for less
QUIET, LONGEST_WAIT = 3.0, 30.0  # s in the lay-by: after anything has moved, and in all
TRIES = 3  # times that it makes way for one goal
DETOUR = 2.0  # m by which the way grows when the robot turns back


def hesitation(heading: float) -> float:
    """Extra seconds to wait. Two robots that face each other get times SPREAD / 2 apart."""
    return SPREAD * (heading / math.tau % 1)


class Standoff:
    """Decides, for one goal, which of two robots gives in: the first to stop hesitating."""

    def __init__(self) -> None:
        self._tries, self._turns_back = TRIES, 0
        self._is_making_way = False
        self._aside_since = self._remaining = math.inf
        self._now = self._moving_since = self._moved_at = self._traffic_at = -math.inf

    def watch(self, moved_at: float, now: float) -> None:
        """Call at each step, with the time at which anything was last seen to move."""
        if moved_at - self._moved_at > QUIET:
            self._moving_since = moved_at
        if moved_at - self._moving_since > APPROACH:
            self._traffic_at = moved_at
        self._moved_at, self._now = moved_at, now

    def should_hesitate(self, remaining: float) -> bool:
        """Whether something that moves has just turned the robot back once again."""
        has_turned = remaining > self._remaining + DETOUR and self._now - self._moved_at < RECENT
        self._remaining, self._turns_back = remaining, self._turns_back + has_turned
        if is_due := has_turned and self._turns_back > 1:
            self._remaining = math.inf
        return is_due

    def should_make_way(self, stood: float, heading: float) -> bool:
        """Whether to back out, after it has `stood` for so long with no way round an obstacle."""
        is_due = stood > FIRST_WAIT + hesitation(heading)
        may_be_robot = QUIET < self._now - self._traffic_at < stood + RECENT  # it has stopped too
        if not (is_due and may_be_robot and self._tries) or self._is_making_way:
            return False
        self._tries, self._is_making_way, self._aside_since = self._tries - 1, True, math.inf
        return True

    def is_letting_pass(self) -> bool:
        """Whether a robot that stands in a lay-by should stay, since things still move."""
        self._aside_since = min(self._aside_since, self._now)
        is_quiet = self._now - max(self._moved_at, self._aside_since) > QUIET
        self._is_making_way &= not is_quiet and self._now - self._aside_since < LONGEST_WAIT
        return self._is_making_way
