"""Several goals in a row, given to the navigator one at a time."""

from __future__ import annotations

from collections.abc import Sequence

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.snapshot import Snapshot, State

PASSING = 0.1, 0.25  # m from a goal at which a slow and a fast robot have passed it
PASSING_TIME = 0.6  # s; the next leg is planned so long before the robot would be at the goal
# A tour that stops at each goal goes on after these, which say nothing against the next goal.
MISSES = frozenset(
    (
        Failure.INVALID_GOAL,
        Failure.NO_PATH,
        Failure.OBSTACLE,
        Failure.GIVING_WAY,
        Failure.PATH_BLOCKED,
        Failure.GOAL_MISSED,
    )
)


class Tour:
    """Begins at once. Call `update` after each step of the navigator, until there is an `outcome`.

    If it `stops` at each goal, one that cannot be reached is skipped. Otherwise it drives through
    all but the last, whatever their headings, and a miss ends it.

    Attributes:
        index: of the goal in hand. The first round starts at `first`, and any others at 0.
        leg: the navigator's record of that goal.
        missed: how each goal that was not reached ended, by its index.
        outcome: arrived, if the last round has reached any goal; else how the last goal ended.
    """

    def __init__(
        self,
        navigator: Navigator,
        goals: Sequence[Goal],
        stops: bool = False,
        first: int = 0,
        rounds: int = 1,
    ) -> None:
        if not 0 <= first < len(goals):
            raise NavigationError(Failure.INVALID_GOAL, f"there is no goal {first + 1} to go to")
        if not all(goal.is_finite for goal in goals):
            raise NavigationError(Failure.INVALID_GOAL, "a goal holds NaN or infinity")
        self.goals, self.index = goals, first
        self.missed: dict[int, Snapshot] = {}
        self.outcome: Snapshot | None = None
        self._navigator, self._stops, self._rounds = navigator, stops, rounds
        self._has_reached_any, self._earlier_recoveries = False, 0
        self._set_off()

    @property
    def recoveries(self) -> int:
        return self._earlier_recoveries + self.leg.recoveries

    def update(self) -> None:
        end = self.leg.outcome
        if self.outcome or not (end or self._has_passed()):
            return
        if not end or end.state is State.ARRIVED:
            self._has_reached_any = True
        elif end.state is State.FAILED:
            self.missed[self.index] = end
        if end and end.code and not (self._stops and end.code in MISSES):
            self.outcome = end
        elif not self._is_at_last:
            self._go_on(self.index + 1)
        elif self._rounds > 1 and self._has_reached_any:
            self._rounds, self._has_reached_any = self._rounds - 1, False
            self._go_on(0)
        else:
            self.outcome = Snapshot(State.ARRIVED) if self._has_reached_any else end

    @property
    def _is_at_last(self) -> bool:
        return self.index == len(self.goals) - 1

    def _go_on(self, index: int) -> None:
        self.index, self._earlier_recoveries = index, self.recoveries
        self._set_off()

    def _set_off(self) -> None:
        goal = self.goals[self.index]
        is_a_stop = self._stops or self._is_at_last
        self.leg = self._navigator.go(goal if is_a_stop else Goal(goal.x, goal.y))

    def _has_passed(self) -> bool:
        navigator = self._navigator
        status, path = navigator.snapshot, navigator.path
        if self._stops or self._is_at_last or status.state is not State.DRIVING:
            return False
        near = min(max(PASSING_TIME * navigator.base.velocity.speed, PASSING[0]), PASSING[1])
        return bool(path and path.final) and status.remaining_m < near
