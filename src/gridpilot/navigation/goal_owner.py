"""The half of the navigator that keeps a goal's state: it begins, is held up, and ends."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from gridpilot.control.behaviors import Behaviors
from gridpilot.control.controller import Controller
from gridpilot.control.manoeuvre import Manoeuvre
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.navigation.goal import ActiveGoal, outcome
from gridpilot.navigation.messages import PlanRequest, PlanResult, Request
from gridpilot.navigation.patience import BUMP_MEMORY, OLD_PATH_TIME, PLANNER_WAIT
from gridpilot.navigation.perception import Perception
from gridpilot.navigation.recovery import Recovery
from gridpilot.navigation.snapshot import REPLACED, Snapshot, State
from gridpilot.navigation.supervisor import Supervisor
from gridpilot.planning.path import CellPath


class GoalOwner:
    """`accept`, `go`, `follow` and `manoeuvre` each begin a goal in place of the last.

    Attributes:
        snapshot: what it is doing, or how the last goal ended.
        target: where on the map that goal is, if that is known.
        outcomes: gains one snapshot for each goal that ends. The caller takes them.
        requests: gains what the planner server should be told. The caller takes them.
    """

    def __init__(
        self,
        perception: Perception,
        controller: Controller,
        supervisor: Supervisor,
        behaviors: Behaviors,
        next_goal_id: Callable[[], int],
    ) -> None:
        self.robot, self.localization = perception.robot, perception.localization
        self.perception, self.controller = perception, controller
        self.snapshot = Snapshot()
        self.target: Goal | None = None
        self.outcomes: deque[Snapshot] = deque()
        self.requests: deque[PlanRequest] = deque()
        self._supervisor, self._behaviors, self._next_goal_id = supervisor, behaviors, next_goal_id
        self._goal: ActiveGoal | None = None
        self._known_ids: deque[int] = deque([0], maxlen=100)

    @property
    def path(self) -> CellPath | None:
        """The cell path that is being driven."""
        return self._goal.path if self._goal else None

    @property
    def is_recovering(self) -> bool:
        return bool(self._goal and self._goal.recovery.cause)

    def accept(self, goal_id: int, target: Goal | None = None) -> None:
        """Begin a goal that the planner server has been given."""
        if goal_id not in self._known_ids:
            self._begin(goal_id, State.PLANNING, target)

    def go(self, target: Goal) -> ActiveGoal:
        """Begin a goal on the map, and give it to the planner server."""
        goal = self._begin(self._next_goal_id(), State.PLANNING, target)
        goal.unanswered = PlanRequest(Request.GOAL, goal.id, target=target)
        self.requests.append(goal.unanswered)
        return goal

    def follow(self, path: CellPath) -> ActiveGoal | None:
        """Drive another planner's path. An empty one is a stop, and is no goal."""
        goal = self._goal
        if not len(path.points):
            self.end(NavigationError(Failure.EMPTY_PATH, ""))
            return None
        if not (goal and goal.given_path and path.is_like(goal.given_path)):
            goal = self._begin(0, State.WAITING)
            goal.given_path = path
            self._queue(goal, path)
        return goal

    def manoeuvre(self, manoeuvre: Manoeuvre) -> ActiveGoal:
        """Come to rest, and then make this turn or move."""
        goal = self._begin(0, State.WAITING)
        goal.manoeuvre = manoeuvre
        self.controller.stop()
        return goal

    def on_plan(self, result: PlanResult) -> None:
        """Take the planner's answer. One for a goal that has ended moves nothing."""
        goal, error = self._goal, result.error
        if not goal or goal.id != result.goal:
            self.requests.append(PlanRequest(Request.RELEASE, result.goal))
            return
        goal.unanswered = None
        if goal.is_suspended or goal.recovery.cause or self.localization.is_searching:
            return  # the path starts from an old or a wrong pose; another will be asked for
        if result.path:
            self._queue(goal, result.path)
        elif error and error.code is not Failure.OBSTACLE:
            self._on_trouble(error)
        else:
            goal.obstacle = error
            if not goal.path:  # with a path, the robot drives up to the obstacle and waits there
                self.brake()

    def brake(self) -> None:
        """Give up the path but not the goal, whose end or next path is about to come."""
        self.controller.stop()
        if self._goal:
            self._goal.next_path = None

    def cancel(self, reason: str = "the cancel service was called") -> None:
        self.requests.append(PlanRequest(Request.CANCEL, self._goal.id if self._goal else 0))
        self._finish(NavigationError(Failure.CANCEL_REQUESTED, reason))

    def end(self, error: NavigationError | None) -> None:
        """End the goal, if there is one: for this cause, or with None because it has arrived."""
        if self._goal and self._goal.id:
            self.requests.append(PlanRequest(Request.RELEASE, self._goal.id))
        self._finish(error)

    def _begin(self, goal_id: int, state: State, target: Goal | None = None) -> ActiveGoal:
        """The controller keeps to the old path meanwhile, so that the new one blends in."""
        old, goal = self._goal, ActiveGoal(goal_id, Recovery(self._behaviors, self.perception))
        if old:
            if old.id and not goal.id:
                self.requests.append(PlanRequest(Request.RELEASE, old.id))
            self._report_outcome(old, NavigationError(Failure.REPLACED, REPLACED))
        if goal_id:
            self._known_ids.append(goal_id)
        self.perception.forget_bumps(BUMP_MEMORY)
        self._goal, self.snapshot, self.target = goal, Snapshot(state, goal=goal.id), target
        return goal

    def _finish(self, error: NavigationError | None) -> None:
        if self._goal:
            self._report_outcome(self._goal, error)
            self._goal, self.localization.is_driving = None, False
            self.controller.stop()
            if self.snapshot.state is State.FAILED:
                self.perception.forget_bumps(0.0)  # it may have been a foot, which is gone by now

    def _report_outcome(self, goal: ActiveGoal, error: NavigationError | None) -> None:
        self.snapshot = goal.outcome = outcome(self.snapshot, error)
        self.outcomes.append(self.snapshot)

    def _queue(self, goal: ActiveGoal, path: CellPath) -> None:
        if not (goal.path or goal.next_path):
            self.snapshot = Snapshot(State.WAITING, goal=goal.id, path=path.id)
            goal.wait_afresh()
        try:
            path.check(self.robot.radius)
        except NavigationError as error:
            self.end(error)
        else:
            goal.next_path, goal.obstacle = path, None

    def _time_the_wait(self, goal: ActiveGoal, wall_time: float) -> None:
        """While a goal waits: stop on the last goal's path, and remind or give up the planner."""
        waited = goal.waited(wall_time)
        if waited > OLD_PATH_TIME and not goal.path:
            self.controller.stop()
        if self.snapshot.state is not State.PLANNING:
            return
        if waited > PLANNER_WAIT:
            self.end(NavigationError(Failure.PLANNER_SILENT, "the planner has not answered"))
        elif goal.wants_reminder(wall_time):
            self.requests.append(goal.unanswered or PlanRequest(Request.RESUME, goal.id))

    def _judge(self, goal: ActiveGoal, pose: Pose, patience: float, now: float) -> None:
        """After each step along a path: act on what the supervisor makes of it."""
        goal.is_under_way, supervisor = True, self._supervisor
        goal.standoff.watch(self.perception.view.moved_at, now)
        cause = supervisor.hold_up(goal)
        self.snapshot = goal.report(self.controller.tracker, cause)
        if goal.wants_new_path(cause, now) and goal.path:
            self.requests.append(PlanRequest(Request.REPLAN, goal.id, goal.path.id))
        try:
            if supervisor.has_arrived(goal):
                self.end(None)
                return
            supervisor.check_progress(goal, cause is not None, pose, now)
        except NavigationError as error:
            self._on_trouble(error)
            return
        if hesitation := supervisor.hesitation(goal):
            self._begin_recovery(goal, hesitation)
        elif cause and cause.code is Failure.GIVING_WAY:
            goal.gave_way_at = now
        elif cause:
            goal.recovery.look_again(goal.progress.stood, now)
            if supervisor.should_make_way(goal, pose):
                self.requests.append(PlanRequest(Request.MAKE_WAY, goal.id))
            if supervisor.is_out_of_patience(goal, patience, now):
                self.end(cause)

    def _on_lost(self, now: float) -> None:
        try:
            self.localization.pose(now)
        except NavigationError as error:
            is_about_place = error.code in (Failure.LOST, Failure.NOT_LOCALIZED)
            self._on_trouble(error if is_about_place else NavigationError(Failure.LOST, str(error)))

    def _on_trouble(self, error: NavigationError) -> None:
        if not (self._goal and self._begin_recovery(self._goal, error)):
            self.end(error)

    def _begin_recovery(self, goal: ActiveGoal, error: NavigationError) -> bool:
        never_obeyed = error.code is Failure.NOT_MOVING and not goal.progress.has_moved
        if never_obeyed or goal.manoeuvre or goal.recovery.cause or not goal.recovery.begin(error):
            return False
        goal.recoveries += 1
        goal.drop_path(self.controller.tracker)
        self.controller.reset()
        self.snapshot = goal.report(None, error)
        return True

    def _suspend(self, goal: ActiveGoal, cause: NavigationError) -> None:
        """Keep the goal, but give up its path and any recovery, since the robot may be moved."""
        if not goal.is_suspended:
            goal.drop_path(self.controller.tracker)
            goal.is_suspended, goal.recovery.cause = True, None
        self.snapshot = self.snapshot._replace(
            state=State.BLOCKED, reason=cause.reason, code=cause.code
        )

    def _start_afresh(self, goal: ActiveGoal) -> None:
        """After a recovery or a suspension, from where the robot now is."""
        goal.is_suspended = False
        goal.wait_afresh()
        self.snapshot = Snapshot(State.PLANNING if goal.id else State.WAITING, goal=goal.id)
        if goal.id:
            self.requests.append(PlanRequest(Request.RESUME, goal.id))
