"""Converts a sensor's stamps to our own time."""

from __future__ import annotations

from collections.abc import Callable

LONGEST_DELAY = 5.0  # s; a message that seems later than this was stamped by a clock that was set
LARGEST_LEAD = 0.25  # s; likewise for one that seems earlier
CREEP = 1e-4  # s a message by which the offset may grow, to follow a clock that runs slow
CONFIRM_TIME = 0.1  # s for which a new offset must hold before it is believed
STEADY = 0.05  # s within which two offsets are the same


class SensorClock:
    """The robot's clock need not agree with ours, and its messages need no stamps at all.

    The offset between the clocks is the least lag with which a message has arrived. Any lag
    beyond that is delay. So a clock that is an hour behind does no harm, while messages that
    start to arrive a second late are known to be a second old.

    Attributes:
        offset: what to add to a stamp to get our time; None before the first stamp.
        delay: how late the latest message was, s.
    """

    def __init__(self) -> None:
        self.offset: float | None = None
        self.delay = 0.0
        self._newest = self._previous = self._learnt_at = 0.0
        self._has_ticked = False
        self._candidate: tuple[float, float] | None = None  # a new offset, and when it was seen

    def forget(self) -> None:
        """Learn the offset afresh, since our own clock has been reset."""
        self.offset = None

    def measured_at(
        self, stamp: float, now: float, same_data: bool, may_be_old: Callable[[float], bool]
    ) -> float | None:
        """When a message that arrives `now` was measured; None if it is a repeat or out of order.

        `same_data` says that it reads like the one before. A stamp that goes back means either an
        old message or a clock that was set back; `may_be_old(time)` says whether the data could
        have been measured at that earlier time.
        """
        if not (stamp and now):  # a simulated clock reads 0 until DDS has found /clock
            return now
        lag = now - stamp
        if self.offset is None:
            self.offset, self._newest = lag, stamp
        previous, self._previous = self._previous, stamp
        if stamp == self._newest:  # a coarse clock stamps several readings in a row alike
            is_repeat = self._has_ticked and (same_data or stamp != previous)
            return None if is_repeat else now
        self.delay = lag - self.offset
        went_back = stamp < self._newest
        if went_back and self.delay < LONGEST_DELAY and may_be_old(stamp + self.offset):
            return None
        if went_back or not -LARGEST_LEAD < self.delay < LONGEST_DELAY:
            if not self._is_confirmed(lag, now):
                return now if self.delay < 0 and not went_back else None
            self.offset, self.delay = lag, 0.0
        self._newest, self._has_ticked, self._candidate = stamp, True, None
        if now != self._learnt_at:  # while our own clock stands still, the lag means nothing
            self.offset, self._learnt_at = min(lag, self.offset + CREEP), now
        return min(stamp + self.offset, now)

    def _is_confirmed(self, offset: float, now: float) -> bool:
        """Whether messages have had this offset for a while. One odd stamp changes nothing."""
        if self._candidate is None or abs(offset - self._candidate[0]) > STEADY:
            self._candidate = offset, now
        return now - self._candidate[1] >= CONFIRM_TIME
