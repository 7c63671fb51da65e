"""The states of a goal, and the view of them that everyone outside the navigator gets."""

from __future__ import annotations

from typing import NamedTuple

from gridpilot.failures import Failure, TextEnum

REPLACED = "another goal has replaced this one"  # the reason that goes with Failure.REPLACED


class State(TextEnum):
    IDLE = "idle"  # no goal; also the end of one that an empty path has stopped
    PLANNING = "planning"  # the planner has not answered yet
    WAITING = "waiting"  # there is a path, but a map, a pose or a base is still missing
    DRIVING = "driving"
    BLOCKED = "blocked"  # waiting for a new path or a clear way, or making a recovery
    ARRIVED = "arrived"
    CANCELLED = "cancelled"
    FAILED = "failed"


ACTIVE = frozenset((State.PLANNING, State.WAITING, State.DRIVING, State.BLOCKED))


class Snapshot(NamedTuple):
    """What the navigator is doing.

    Attributes:
        reason, code: why it is blocked or has not arrived, for people and for programs. With no
            code, `reason` may hold a note from the planner.
        goal, path: the ids of the goal and the path concerned; 0 is none.
    """

    state: State = State.IDLE
    reason: str = ""
    remaining_m: float = 0.0
    code: Failure | None = None
    goal: int = 0
    path: int = 0

    @property
    def active(self) -> bool:
        return self.state in ACTIVE
