"""Goals one after another: once as a tour, or round after round as a patrol."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from gridpilot.geometry import Goal
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.tools.client import CALLED_OFF, Client, Outcome

SHORTEST_ROUND = 2.0  # s, so that a patrol with nowhere to drive does not spin
LISTENING = 0.05  # s between two goals, to hear whether somebody has stepped in


class Stop(NamedTuple):
    goal: Goal
    frame: str
    name: str


class Patrol:
    """`rounds` may be infinite; with None it is a plain tour.

    A tour ends at a goal that is missed. A patrol goes on to the next, unless it has missed every
    goal in a row. Both end when somebody cancels, or sends another goal. The robot waits for
    `rest` seconds at each stop that it reaches, except the very last.

    Attributes:
        outcome: of the whole. It is an arrival only if every goal was reached.
        reached, missed, finished_rounds: the counts so far.
        round_index, stop_index: of the stop that the robot is going to, or waiting at.
    """

    def __init__(
        self, client: Client, stops: Sequence[Stop], rounds: float | None, rest: float = 0.0
    ) -> None:
        self._client, self._stops, self._rounds, self._rest = client, stops, rounds, rest
        self.outcome = Outcome(State.CANCELLED, "interrupted")
        self.reached = self.missed = self.finished_rounds = self.round_index = self.stop_index = 0
        self._rests_until, client.is_called_off = 0.0, False

    @property
    def rest_left(self) -> float:
        """For how many more seconds the robot waits where it is."""
        return max(self._rests_until - time.monotonic(), 0.0)

    def call_off(self) -> None:
        """End it, as the cancel service does. Any thread may call this."""
        self._client.is_called_off = True

    def run(
        self, timeout: float, progress: Callable[[str, Snapshot], object]
    ) -> Iterator[tuple[str, Outcome]]:
        """Drive, and yield a label and an outcome for each goal."""
        client, missed_in_a_row, last_miss = self._client, 0, ""
        for label, stop in self._legs():
            outcome, is_missed = client.attempt(
                stop.goal,
                stop.frame,
                timeout,
                partial(progress, label),
                lambda: client.is_called_off,
            )
            self.reached += outcome.arrived
            self.missed += is_missed
            self._rests_until = time.monotonic() + self._rest * outcome.arrived
            missed_in_a_row = missed_in_a_row + 1 if is_missed else 0
            last_miss = f"{stop.name}: {outcome.reason}" if is_missed else last_miss
            yield label, outcome
            may_skip = self._rounds and 0 < missed_in_a_row < len(self._stops)
            if not (outcome.arrived or may_skip):
                self.outcome = outcome
                return
        if self.finished_rounds == (self._rounds or 1):
            count = f"{self.missed} of {self.missed + self.reached} goals were missed"
            missed = Outcome(State.FAILED, f"{count}; the last was {last_miss}")
            self.outcome = missed if self.missed else outcome

    def _legs(self) -> Iterator[tuple[str, Stop]]:
        began = None
        while self.finished_rounds < (self._rounds or 1):
            prefix = f"round {self.finished_rounds + 1}, " if self._rounds else ""
            for number, stop in enumerate(self._stops, 1):
                if began is not None:
                    left = began + SHORTEST_ROUND - time.monotonic() if number == 1 else 0.0
                    self._client.wait(self._interruption, max(left, self.rest_left, LISTENING))
                    if interruption := self._interruption():
                        self.outcome = interruption
                        return
                began = time.monotonic() if number == 1 else began
                self.round_index, self.stop_index = self.finished_rounds, number - 1
                yield f"{prefix}goal {number} of {len(self._stops)} ({stop.name})", stop
            self.finished_rounds += 1

    def _interruption(self) -> Outcome | None:
        return CALLED_OFF if self._client.is_called_off else self._client.interruption()
