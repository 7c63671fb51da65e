"""What the navigator keeps about the goal in hand, and how a goal's end is reported."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from gridpilot.control.progress_checker import ProgressChecker
from gridpilot.failures import Failure, NavigationError
from gridpilot.navigation.recovery import Recovery
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.planning.path import CellPath

REPLACED = "another goal has replaced this one"
# The state in which each cause ends a goal. Every other cause is a failure.
ENDS = {
    Failure.CANCEL_REQUESTED: State.CANCELLED,
    Failure.REPLACED: State.CANCELLED,
    Failure.SHUT_DOWN: State.CANCELLED,
    Failure.EMPTY_PATH: State.IDLE,
}


@dataclass
class ActiveGoal:
    """A goal of the planner's; or, with the id 0, another planner's path."""

    id: int
    recovery: Recovery
    path: CellPath | None = None  # the one being driven
    next_path: CellPath | None = None  # one that the next step takes up
    obstacle: NavigationError | None = None  # why the planner has no first path yet
    waiting_since: float | None = None  # in wall time, for a path or an input
    is_under_way: bool = False  # if so, a bad input fails it at once
    asked_about: int | None = None  # the path that the planner has been asked to replace
    asked_at: float = -math.inf
    held_since: float = math.inf  # from when the safety monitor has not let it move
    progress: ProgressChecker = field(default_factory=ProgressChecker)


def outcome(last: Snapshot, error: NavigationError | None) -> Snapshot:
    """The final snapshot of a goal that ends for this cause, or with None arrives."""
    if error is None:
        return Snapshot(State.ARRIVED, last.reason, 0.0, None, last.goal, last.path)
    state = ENDS.get(error.code, State.FAILED)
    return Snapshot(state, error.reason, 0.0, error.code, last.goal, last.path)
