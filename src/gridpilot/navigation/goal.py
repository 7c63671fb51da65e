"""What the navigator keeps about the goal in hand, and how a goal's end is reported."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from gridpilot.control.manoeuvre import Manoeuvre
from gridpilot.control.progress_checker import ProgressChecker
from gridpilot.control.tracker import Tracker
from gridpilot.failures import Failure, NavigationError
from gridpilot.navigation.messages import PlanRequest
from gridpilot.navigation.patience import REMINDER_PERIOD, REPLAN_PERIOD, wait_for_input
from gridpilot.navigation.recovery import Recovery
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.navigation.standoff import Standoff
from gridpilot.planning.path import CellPath

# The state in which each cause ends a goal. Every other cause is a failure.
ENDS = {
    Failure.CANCEL_REQUESTED: State.CANCELLED,
    Failure.REPLACED: State.CANCELLED,
    Failure.SHUT_DOWN: State.CANCELLED,
    Failure.EMPTY_PATH: State.IDLE,
}


@dataclass
class ActiveGoal:
    """A goal of the planner's; or, with the id 0, another planner's path or a manoeuvre.

    Whoever has begun it may keep it, and watch for its `outcome`.
    """

    id: int
    recovery: Recovery
    outcome: Snapshot | None = None  # set when it ends
    recoveries: int = 0  # how many it has had
    manoeuvre: Manoeuvre | None = None
    given_path: CellPath | None = None  # another planner's, as it came
    unanswered: PlanRequest | None = None  # that told the planner of it; resent until answered
    is_suspended: bool = False  # by a pause or a joystick
    path: CellPath | None = None  # the one being driven
    next_path: CellPath | None = None  # one that the next step takes up
    obstacle: NavigationError | None = None  # why the planner has no path, or no new one
    waiting_since: float | None = None  # in wall time, for a path or an input
    is_under_way: bool = False  # if so, a bad input fails it at once
    has_asked: bool = False  # for another path in place of this one
    asked_at: float = -math.inf
    reminded_at: float = -math.inf  # in wall time, when a silent planner was last asked again
    held_since: float = math.inf  # from when the safety monitor has not let it move
    gave_way_at: float = -math.inf  # when it last stood for something that moves
    progress: ProgressChecker = field(default_factory=ProgressChecker)
    standoff: Standoff = field(default_factory=Standoff)

    @property
    def needs_pose(self) -> bool:
        """Whether the robot's place on the map must be known now; odometry does for the rest."""
        return not (self.manoeuvre or self.recovery.cause)

    def report(self, tracker: Tracker | None, cause: NavigationError | None) -> Snapshot:
        """The snapshot of a goal that is driving, or is blocked for this cause."""
        path = self.path
        remaining = 0.0 if not path else tracker.remaining if tracker else path.length
        path_id, note = (path.id, path.note) if path else (0, "")
        if cause:
            return Snapshot(State.BLOCKED, cause.reason, remaining, cause.code, self.id, path_id)
        return Snapshot(State.DRIVING, note, remaining, None, self.id, path_id)

    def wants_new_path(self, cause: NavigationError | None, now: float) -> bool:
        """Whether to ask the planner now: once for each hold-up, and REPLAN_PERIOD apart."""
        if not cause or cause.code is Failure.GIVING_WAY:
            self.has_asked = False
        elif self.id and self.path and not self.has_asked and now - self.asked_at >= REPLAN_PERIOD:
            self.has_asked, self.asked_at = True, now
            return True
        return False

    def waited(self, wall_time: float) -> float:
        """For how long it has waited for a path or an input. The first call starts the count."""
        if self.waiting_since is None:
            self.waiting_since = wall_time
        return wall_time - self.waiting_since

    def wait_afresh(self) -> None:
        self.is_under_way, self.waiting_since = False, None

    def may_wait(self, error: NavigationError, wall_time: float) -> bool:
        """Whether a bad input may yet turn good, since DDS takes time to connect."""
        return not self.is_under_way and self.waited(wall_time) < wait_for_input(error)

    def wants_reminder(self, wall_time: float) -> bool:
        """Whether it is time to ask a silent planner again."""
        is_due = min(self.waited(wall_time), wall_time - self.reminded_at) > REMINDER_PERIOD
        if is_due:
            self.reminded_at = wall_time
        return is_due

    def on_path_moved(self) -> bool:
        """A loop closure has shifted the trajectory, which now ends beside the goal.

        Says whether to ask for a new path. Another planner's is taken up again.
        """
        if self.id and self.path:
            self.path = replace(self.path, final=False)
            return not self.next_path
        self.next_path = self.next_path or self.path
        return False

    def drop_path(self, tracker: Tracker | None) -> None:
        """For a recovery or a pause. The rest of another planner's path is taken up after it."""
        rest = self.path
        if rest and tracker:
            rest = replace(rest, points=tracker.rest(), yaw=tracker.trajectory.yaw, frame="")
        self.next_path = None if self.id else self.next_path or rest
        self.path = self.obstacle = self.waiting_since = None
        self.held_since = math.inf
        self.progress.interrupt()


def outcome(last: Snapshot, error: NavigationError | None) -> Snapshot:
    """The final snapshot of a goal that ends for this cause, or with None arrives."""
    if error is None:
        return Snapshot(State.ARRIVED, last.reason, 0.0, None, last.goal, last.path)
    state = ENDS.get(error.code, State.FAILED)
    return Snapshot(state, error.reason, 0.0, error.code, last.goal, last.path)
