"""The one owner of a goal: every goal begins, waits, drives and ends here.

    accept --> PLANNING --path--> WAITING --inputs--> DRIVING <--> BLOCKED
    follow ------------------------^                     |
    any of these --> CANCELLED, FAILED                   +--> ARRIVED

A goal that is stuck or lost is BLOCKED while a recovery has the wheels, and then planned afresh.

The driver node and the fast simulator both run it. It knows no ROS and reads no clock.
"""

from __future__ import annotations

import math
from collections import deque

from gridpilot.control.base_model import BaseModel
from gridpilot.control.behaviors import Behaviors
from gridpilot.control.controller import Phase
from gridpilot.control.safety_monitor import Demand, SafetyMonitor
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.grid.grid import Box
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.navigation.follower import PathFollower
from gridpilot.navigation.goal import REPLACED, ActiveGoal, outcome
from gridpilot.navigation.messages import PlanRequest, PlanResult, Request
from gridpilot.navigation.patience import BUMP_MEMORY, OLD_PATH_TIME, PLANNER_WAIT, no_map
from gridpilot.navigation.perception import Perception
from gridpilot.navigation.recovery import Recovery
from gridpilot.navigation.settings import DriverSettings
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.navigation.supervisor import Supervisor
from gridpilot.planning.path import CellPath
from gridpilot.planning.trajectory import Trajectory
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan

SLOWEST = 0.01  # m/s; the lowest top speed


class Navigator:
    """Feed `perception` and the methods below, and send what `step` returns to the wheels.

    Attributes:
        snapshot: what it is doing, or how the last goal ended.
        outcomes: gains one snapshot for each goal that ends. The caller takes them.
        requests: gains what the planner server should be told. The caller takes them.
        settings: may be replaced at any time by ones that differ in their `live` fields.
        missing: an input that only the caller can know is missing, such as the base.
        expects_map: whether a map is on its way. If not, a path is driven unchecked.
    """

    def __init__(self, robot: Robot, settings: DriverSettings) -> None:
        self.robot, self.settings = robot, settings
        self.perception = Perception(robot, settings)
        self.localization = self.perception.localization
        self.base = BaseModel(robot)
        self._follower = PathFollower(self.base, self.perception)
        self.controller = self._follower.controller
        self.snapshot = Snapshot()
        self.outcomes: deque[Snapshot] = deque()
        self.requests: deque[PlanRequest] = deque()
        self.missing: NavigationError | None = None
        self.expects_map = False
        view = self.perception.view
        self._monitor = SafetyMonitor(self.base, self.localization, self.perception.lidar, view)
        self._supervisor = Supervisor(self._follower, self._monitor, self.perception)
        self._behaviors = Behaviors(self.base, view)
        self._goal: ActiveGoal | None = None
        self._known_ids: deque[int] = deque([0], maxlen=100)
        self._clock_has_stopped = False

    def accept(self, goal_id: int) -> None:
        """Begin a goal that the planner server has been given, in place of the last."""
        if goal_id not in self._known_ids:
            self._known_ids.append(goal_id)
            self._begin(goal_id, State.PLANNING)

    def on_plan(self, result: PlanResult) -> None:
        """Take the planner's answer. One for a goal that has ended moves nothing."""
        goal, error = self._goal, result.error
        if not goal or goal.id != result.goal:
            self.requests.append(PlanRequest(Request.RELEASE, result.goal))
        elif goal.recovery.cause or self.localization.is_searching:
            return  # it starts from a place that the robot is leaving, or where it never was
        elif result.path:
            self._queue(goal, result.path)
        elif error and error.code is not Failure.OBSTACLE:
            self._on_trouble(error)
        else:
            goal.obstacle = error
            if not goal.path:  # with a path, the robot drives up to the obstacle and waits there
                self.brake()

    def follow(self, path: CellPath) -> None:
        """Drive another planner's path, in place of the last goal. An empty one is a stop."""
        goal = self._goal
        latest = goal and not goal.id and (goal.next_path or goal.path)
        if not len(path.points):
            self.end(NavigationError(Failure.EMPTY_PATH, ""))
        elif not (latest and path.is_like(latest)):
            self._queue(self._begin(0, State.WAITING), path)

    def brake(self) -> None:
        """Give up the path but not the goal, whose end or next path is about to come."""
        self.controller.stop()
        if self._goal:
            self._goal.next_path = None

    def cancel(self) -> None:
        self.requests.append(PlanRequest(Request.CANCEL, self._goal.id if self._goal else 0))
        self._finish(NavigationError(Failure.CANCEL_REQUESTED, "the cancel service was called"))

    def end(self, error: NavigationError | None) -> None:
        """End the goal, if there is one: for this cause, or with None because it has arrived."""
        if self._goal and self._goal.id:
            self.requests.append(PlanRequest(Request.RELEASE, self._goal.id))
        self._finish(error)

    def abort(self, error: NavigationError, now: float) -> Velocity | None:
        """End the goal without braking along the path. Returns the zero to send, if any."""
        self.end(error)
        self.controller.reset()
        return self._monitor.stop(now)

    def on_scan(self, scan: Scan, now: float) -> Box | None:
        """Take in a scan. Returns the box in which the walls of our own map changed, if any."""
        perception = self.perception
        try:
            box = perception.on_scan(scan, now)
        except NavigationError as error:
            self.end(error)
            return None
        if perception.live_map and (step := perception.live_map.take_step()):
            is_carried, goal = self._follower.move_with_map(step), self._goal
            if is_carried and goal and goal.path and goal.on_path_moved():
                self.requests.append(PlanRequest(Request.REPLAN, goal.id, goal.path.id))
        self.controller.set_seen(perception.seen)
        return box

    def on_bumper(self, is_pressed: bool) -> None:
        self.perception.view.is_bumped = is_pressed

    def step(self, now: float, wall_time: float) -> Velocity | None:
        """The command to send, or None to stay silent. `now` may be simulated time."""
        monitor, goal = self._monitor, self._goal
        if not monitor.clock_is_running(now, wall_time):
            return self._hold_for_clock(now, wall_time)
        top_speed = min(self.robot.max_speed, self.settings.max_speed or math.inf)
        monitor.limit_speed(max(top_speed, SLOWEST))
        if goal and not goal.recovery.cause and self.localization.is_searching:
            self._on_lost(now)
        if self._goal and not self._goal.is_under_way:
            self._time_the_wait(self._goal, wall_time)
        goal = self._goal
        has_work = goal and (goal.next_path or goal.obstacle or goal.recovery.cause)
        if self.controller.phase is Phase.IDLE and not has_work:
            return monitor.stop(now)
        try:
            pose = self._check_inputs(now, wall_time)
            if goal and goal.recovery.cause:
                return self._recover(goal, pose, now)
        except NavigationError as error:
            return self._on_bad_input(error, now, wall_time)
        if self._clock_has_stopped:
            self._clock_has_stopped = False
            monitor.resume(now)
        return self._control(pose, now)

    @property
    def path(self) -> CellPath | None:
        """The cell path that is being driven."""
        return self._goal.path if self._goal else None

    @property
    def trajectory(self) -> Trajectory | None:
        """The smoothed and timed line that is being driven."""
        tracker = self.controller.tracker
        return tracker.trajectory if tracker and self._goal else None

    def _begin(self, goal_id: int, state: State) -> ActiveGoal:
        """The controller keeps to the old path meanwhile, so that the new one blends in."""
        old, goal = self._goal, ActiveGoal(goal_id, Recovery(self._behaviors, self.perception))
        if old:
            if old.id and not goal.id:
                self.requests.append(PlanRequest(Request.RELEASE, old.id))
            self._report_outcome(NavigationError(Failure.REPLACED, REPLACED))
        self.perception.forget_bumps(BUMP_MEMORY)
        self._goal, self.snapshot = goal, Snapshot(state, goal=goal.id)
        return goal

    def _finish(self, error: NavigationError | None) -> None:
        if self._goal:
            self._report_outcome(error)
            self._goal, self.localization.is_driving = None, False
            self.controller.stop()
            if self.snapshot.state is State.FAILED:
                self.perception.forget_bumps(0.0)  # it may have been a foot, which is gone by now

    def _report_outcome(self, error: NavigationError | None) -> None:
        self.snapshot = outcome(self.snapshot, error)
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
        """For a goal that is not under way: give the old path up, and at last the planner."""
        waited = goal.waited(wall_time)
        if waited > OLD_PATH_TIME and not goal.path:
            self.controller.stop()
        if self.snapshot.state is not State.PLANNING:
            return
        if waited > PLANNER_WAIT:
            self.end(NavigationError(Failure.PLANNER_SILENT, "the planner has not answered"))
        elif goal.wants_reminder(wall_time):
            self.requests.append(PlanRequest(Request.RESUME, goal.id))

    def _hold_for_clock(self, now: float, wall_time: float) -> Velocity | None:
        """A paused simulation keeps its goal. A clock that has never run is a missing input."""
        goal = self._goal
        if goal and not now:
            self._time_the_wait(goal, wall_time)
            reason = "use_sim_time is set, but no clock ticks on /clock"
            return self._on_bad_input(NavigationError(Failure.NO_CLOCK, reason), now, wall_time)
        if goal:
            goal.is_under_way, goal.waiting_since = False, wall_time
            if goal.path or goal.next_path:
                cause = NavigationError(Failure.CLOCK_STOPPED, "the clock has stopped")
                self.snapshot = goal.report(self.controller.tracker, cause)
        self._clock_has_stopped = self.controller.phase is not Phase.IDLE
        return self._monitor.stop(now)

    def _check_inputs(self, now: float, wall_time: float) -> Pose:
        """The robot's pose, if nothing that a drive needs is missing. Raises NavigationError."""
        goal = self._goal
        on_map = not (goal and goal.recovery.cause)
        path = goal.next_path if goal and on_map else None
        if goal and path and not self.perception.costmap:
            self._do_without_map(goal, path, wall_time)
        if self.missing:
            raise self.missing.with_traceback(None)
        pose = self._monitor.check_inputs(now, on_map)
        if path and path.frame:
            self.localization.frame_pose(path.frame, now)
        return pose

    def _do_without_map(self, goal: ActiveGoal, path: CellPath, wall_time: float) -> None:
        error = no_map(self.settings.unknown)
        if self.settings.unknown or (self.expects_map and goal.may_wait(error, wall_time)):
            raise error
        self.localization.map_frame = path.frame or self.localization.odom_frame or MAP_FRAME

    def _on_bad_input(
        self, error: NavigationError, now: float, wall_time: float
    ) -> Velocity | None:
        """Zero at once. A goal that is not under way may wait."""
        goal = self._goal
        if goal and error.code is Failure.NOT_MOVING and self._begin_recovery(goal, error):
            return self._monitor.stop(now)
        planning = self.snapshot.state is State.PLANNING
        if not goal or not (planning or goal.may_wait(error, wall_time)):
            return self.abort(error, now)
        if not goal.path:
            self.controller.reset()
        return self._monitor.stop(now)

    def _control(self, measured: Pose, now: float) -> Velocity | None:
        controller, monitor, goal = self.controller, self._monitor, self._goal
        pose = self.base.predict(measured, self.localization.odometry, now)
        if monitor.is_braking(now):
            demand = Demand(abort=True)
        else:
            if goal and goal.next_path:
                self._take_up(goal, goal.next_path, pose, now)
            demand = self._drive(pose, now)
        if self._goal and (self._goal.path or self._goal.obstacle):
            self._judge(self._goal, measured, now)
            if not self._goal:
                demand = controller.step(pose, 0.0, now)
        if controller.phase is Phase.IDLE:
            return monitor.stop(now)
        command = monitor.command(demand, pose, self._follower.walls, now)
        if controller.phase is Phase.STOPPING and not any(command):
            controller.reset()
        return command

    def _take_up(self, goal: ActiveGoal, path: CellPath, pose: Pose, now: float) -> None:
        goal.path, goal.next_path, goal.has_asked = path, None, False
        self.localization.is_driving = True
        if path.frame:
            path = path.on_map(self.localization.frame_pose(path.frame, now))
        self._follower.take_up(path, bool(goal.id), self.settings.follow == "smooth", pose)

    def _drive(self, pose: Pose, now: float) -> Demand:
        try:
            return self._follower.step(pose, now)
        except NavigationError as error:
            if self._goal and self._goal.path:
                self._on_trouble(error)
            return self._follower.brake(pose, now)

    def _judge(self, goal: ActiveGoal, pose: Pose, now: float) -> None:
        goal.is_under_way, supervisor = True, self._supervisor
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
        if cause and cause.code is Failure.GIVING_WAY:
            goal.gave_way_at = now
        elif cause:
            goal.recovery.look_again(goal.progress.stood, now)
            if supervisor.is_out_of_patience(goal, self.settings.patience, now):
                self.end(cause)

    def _on_trouble(self, error: NavigationError) -> None:
        if not (self._goal and self._begin_recovery(self._goal, error)):
            self.end(error)

    def _on_lost(self, now: float) -> None:
        try:
            self.localization.pose(now)
        except NavigationError as error:
            is_about_place = error.code in (Failure.LOST, Failure.NOT_LOCALIZED)
            self._on_trouble(error if is_about_place else NavigationError(Failure.LOST, str(error)))

    def _begin_recovery(self, goal: ActiveGoal, error: NavigationError) -> bool:
        never_obeyed = error.code is Failure.NOT_MOVING and not goal.progress.has_moved
        if never_obeyed or goal.recovery.cause or not goal.recovery.begin(error):
            return False
        self.controller.reset()
        goal.drop_path()
        self.snapshot = goal.report(None, error)
        return True

    def _recover(self, goal: ActiveGoal, measured: Pose, now: float) -> Velocity | None:
        """One step of a recovery. After its last, the goal starts again from where the robot is."""
        monitor, goal.is_under_way = self._monitor, True
        pose = self.base.predict(measured, self.localization.odometry, now)
        velocity = goal.recovery.step(pose, self.settings.patience, now)
        if velocity is None:
            goal.wait_afresh()
            self.snapshot = Snapshot(State.PLANNING if goal.id else State.WAITING, goal=goal.id)
            if goal.id:
                self.requests.append(PlanRequest(Request.RESUME, goal.id))
            return monitor.stop(now)
        if self._follower.must_give_way(velocity, now) or velocity == STILL:
            return monitor.halt(now)
        return monitor.command(Demand(velocity), pose, self._follower.walls, now)
