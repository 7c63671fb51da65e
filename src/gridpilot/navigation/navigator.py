"""The one owner of a goal: every goal begins, waits, drives and ends here.

    accept --> PLANNING --path--> WAITING --inputs--> DRIVING <--> BLOCKED
    follow ------------------------^                     |
    any of these --> CANCELLED, FAILED                   +--> ARRIVED

The driver node and the fast simulator both run it. It knows no ROS and reads no clock.
"""

from __future__ import annotations

import math
from collections import deque

from gridpilot.control.base_model import BaseModel
from gridpilot.control.controller import Controller, Phase
from gridpilot.control.safety_monitor import Demand, SafetyMonitor
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Box
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.navigation.goal import REPLACED, ActiveGoal, outcome
from gridpilot.navigation.messages import PlanRequest, PlanResult, Request
from gridpilot.navigation.patience import (
    NEW_PATH_WAIT,
    OLD_PATH_TIME,
    PLANNER_WAIT,
    REPLAN_PERIOD,
    no_map,
    wait_for_input,
)
from gridpilot.navigation.perception import Perception, open_ground
from gridpilot.navigation.settings import DriverSettings
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.planning.fitting import Reference
from gridpilot.planning.path import CellPath, Shaping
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
        self.controller = Controller(self.base)
        self.snapshot = Snapshot()
        self.outcomes: deque[Snapshot] = deque()
        self.requests: deque[PlanRequest] = deque()
        self.missing: NavigationError | None = None
        self.expects_map = False
        self._monitor = SafetyMonitor(self.base, self.localization, self.perception.lidar)
        self._goal: ActiveGoal | None = None
        self._known_ids: deque[int] = deque([0], maxlen=100)
        self._last_start: tuple[CellPath, Pose] | None = None  # of another planner's path
        self._walls: Clearance
        self._walls_version = -1
        self._clock_has_stopped = False

    def accept(self, goal_id: int) -> None:
        """Begin a goal that the planner server has been given, in place of the last."""
        if goal_id not in self._known_ids:
            self._known_ids.append(goal_id)
            self._begin(ActiveGoal(goal_id), State.PLANNING)

    def on_plan(self, result: PlanResult) -> None:
        """Take the planner's answer. One for a goal that has ended moves nothing."""
        goal, error = self._goal, result.error
        if not goal or goal.id != result.goal:
            self.requests.append(PlanRequest(Request.RELEASE, result.goal))
        elif result.path:
            self._queue(goal, result.path)
        elif error and error.code is not Failure.OBSTACLE:
            self.end(error)
        elif not goal.path:  # with a path, the robot drives up to the obstacle and waits there
            goal.obstacle = error
            self.brake()

    def follow(self, path: CellPath) -> None:
        """Drive another planner's path, in place of the last goal. An empty one is a stop."""
        goal = self._goal
        latest = goal and not goal.id and (goal.next_path or goal.path)
        if not len(path.points):
            self.end(NavigationError(Failure.EMPTY_PATH, ""))
        elif not (latest and path.is_like(latest)):
            self._begin(goal := ActiveGoal(0), State.WAITING)
            self._queue(goal, path)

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
        try:
            box = self.perception.on_scan(scan, now)
        except NavigationError as error:
            self.end(error)
            return None
        if self.perception.mapper:
            self.controller.set_seen(self.perception.mapper.seen)
        return box

    def step(self, now: float, wall_time: float) -> Velocity | None:
        """The command to send, or None to stay silent. `now` may be simulated time."""
        monitor, goal = self._monitor, self._goal
        if not monitor.clock_is_running(now, wall_time):
            return self._hold_for_clock(now, wall_time)
        if goal and not goal.is_under_way:
            self._time_the_wait(goal, wall_time)
        if self.controller.phase is Phase.IDLE and not (goal and (goal.next_path or goal.obstacle)):
            return monitor.stop(now)
        try:
            pose = self._check_inputs(now, wall_time)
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

    def _begin(self, goal: ActiveGoal, state: State) -> None:
        """The controller keeps to the old path meanwhile, so that the new one blends in."""
        old = self._goal
        if old:
            if old.id and not goal.id:
                self.requests.append(PlanRequest(Request.RELEASE, old.id))
            self._report_outcome(NavigationError(Failure.REPLACED, REPLACED))
        self._goal, self.snapshot = goal, Snapshot(state, goal=goal.id)

    def _finish(self, error: NavigationError | None) -> None:
        if self._goal:
            self._report_outcome(error)
            self._goal, self.localization.is_driving = None, False
            self.controller.stop()

    def _report_outcome(self, error: NavigationError | None) -> None:
        self.snapshot = outcome(self.snapshot, error)
        self.outcomes.append(self.snapshot)

    def _queue(self, goal: ActiveGoal, path: CellPath) -> None:
        if not (goal.path or goal.next_path):
            self.snapshot = Snapshot(State.WAITING, goal=goal.id, path=path.id)
            goal.waiting_since, goal.is_under_way = None, False
        try:
            path.check(self.robot.radius)
        except NavigationError as error:
            self.end(error)
        else:
            goal.next_path, goal.obstacle = path, None

    def _time_the_wait(self, goal: ActiveGoal, wall_time: float) -> None:
        """For a goal that is not under way: give the old path up, and at last the planner."""
        if goal.waiting_since is None:
            goal.waiting_since = wall_time
        waited = wall_time - goal.waiting_since
        if waited > OLD_PATH_TIME and not goal.path:
            self.controller.stop()
        if waited > PLANNER_WAIT and self.snapshot.state is State.PLANNING:
            self.end(NavigationError(Failure.PLANNER_SILENT, "the planner has not answered"))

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
                self._report(goal, NavigationError(Failure.CLOCK_STOPPED, "the clock has stopped"))
        self._clock_has_stopped = self.controller.phase is not Phase.IDLE
        return self._monitor.stop(now)

    def _check_inputs(self, now: float, wall_time: float) -> Pose:
        """The robot's pose, if nothing that a drive needs is missing. Raises NavigationError."""
        goal = self._goal
        if goal and goal.next_path and not self.perception.costmap:
            self._do_without_map(goal, goal.next_path, wall_time)
        if self.missing:
            raise self.missing.with_traceback(None)
        pose = self._monitor.check_inputs(now)
        if goal and goal.next_path and goal.next_path.frame:
            self.localization.frame_pose(goal.next_path.frame, now)
        return pose

    def _do_without_map(self, goal: ActiveGoal, path: CellPath, wall_time: float) -> None:
        error = no_map(self.settings.unknown)
        if self.settings.unknown or (self.expects_map and self._may_wait(goal, error, wall_time)):
            raise error
        self.localization.map_frame = path.frame or self.localization.odom_frame or MAP_FRAME

    def _on_bad_input(
        self, error: NavigationError, now: float, wall_time: float
    ) -> Velocity | None:
        """Zero at once. A goal that is not under way may wait, since DDS takes time to connect."""
        goal = self._goal
        planning = self.snapshot.state is State.PLANNING
        if not goal or not (planning or self._may_wait(goal, error, wall_time)):
            return self.abort(error, now)
        if not goal.path:
            self.controller.reset()
        return self._monitor.stop(now)

    def _may_wait(self, goal: ActiveGoal, error: NavigationError, wall_time: float) -> bool:
        since = goal.waiting_since
        return (
            not goal.is_under_way
            and since is not None
            and wall_time - since < wait_for_input(error)
        )

    def _control(self, measured: Pose, now: float) -> Velocity | None:
        controller, monitor, goal = self.controller, self._monitor, self._goal
        pose = self.base.predict(measured, self.localization.odometry, now)
        top_speed = min(self.robot.max_speed, self.settings.max_speed or math.inf)
        monitor.limit_speed(max(top_speed, SLOWEST))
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
        command = monitor.command(demand, pose, self._walls, now)
        if controller.phase is Phase.STOPPING and not any(command):
            controller.reset()
        return command

    def _take_up(self, goal: ActiveGoal, path: CellPath, pose: Pose, now: float) -> None:
        goal.path, goal.next_path, goal.asked_about = path, None, None
        self.localization.is_driving = True
        if path.frame:
            path = path.on_map(self.localization.frame_pose(path.frame, now))
        if not goal.id:
            path = self._without_passed_part(path, pose)
        costmap = self.perception.costmap
        self._walls = costmap.clearance if costmap else open_ground(path.points, pose)
        smooth = self.settings.follow == "smooth" and path.shaping is not Shaping.EXACT
        keep_shape = not (costmap and path.shaping is Shaping.STRAIGHTEN)
        reference = Reference(path.points, path.yaw, smooth, keep_shape)
        self.controller.follow(reference, self._walls, pose)

    def _without_passed_part(self, path: CellPath, pose: Pose) -> CellPath:
        """Planners send a path again as the robot drives it. It must not go back to the start."""
        reach = max(2 * self.robot.radius, 0.25)
        last = self._last_start
        if last and path.ends_like(last[0]):
            return path if pose.distance(last[1]) < reach / 2 else path.ahead_of(pose, reach)
        self._last_start = path, pose
        return path.ahead_of(pose, reach) if self.base.last.speed else path

    def _drive(self, pose: Pose, now: float) -> Demand:
        controller, costmap = self.controller, self.perception.costmap
        if costmap and costmap.version != self._walls_version:
            self._walls, self._walls_version = costmap.clearance, costmap.version
            controller.set_walls(self._walls, pose)
        # Keep well back from a thing that may be moving; a wall on the map is only a wall.
        standoff = min(1.5 * self.robot.radius, 0.2) if self._sees_obstacles() else 0.0
        try:
            return controller.step(pose, standoff, now)
        except NavigationError as error:
            if self._goal and self._goal.path:
                self.end(error)
            controller.stop()
            return controller.step(pose, standoff, now)

    def _judge(self, goal: ActiveGoal, pose: Pose, now: float) -> None:
        """Decide whether the goal is driving, blocked, at its end or getting nowhere."""
        goal.is_under_way = True
        cause = self.controller.obstruction if goal.path else goal.obstacle
        at_end = goal.path and not goal.next_path and self.controller.phase is Phase.ARRIVED
        if at_end and goal.path and not goal.path.final:
            cause = NavigationError(Failure.PATH_INCOMPLETE, "the rest of the path has not come")
        self._report(goal, cause)
        if at_end and not cause:
            self.end(None)
            return
        self._ask_for_path(goal, cause, now)
        try:
            if cause and not self.base.last.speed:
                may_clear = not goal.path or self._sees_obstacles()
                goal.progress.waiting(
                    cause, self.settings.patience if may_clear else NEW_PATH_WAIT, now
                )
            else:
                goal.progress.driving(pose, self.base.robot.max_speed, now)
        except NavigationError as error:
            self.end(error)

    def _ask_for_path(self, goal: ActiveGoal, cause: NavigationError | None, now: float) -> None:
        """Once for each hold-up, and not so often that a refused path sets both sides spinning."""
        if not cause:
            goal.asked_about = None
        elif (
            goal.id
            and goal.path
            and goal.asked_about is None
            and now - goal.asked_at >= REPLAN_PERIOD
        ):
            goal.asked_about, goal.asked_at = goal.path.id, now
            self.requests.append(PlanRequest(Request.REPLAN, goal.id, goal.path.id))

    def _report(self, goal: ActiveGoal, cause: NavigationError | None) -> None:
        tracker, path = self.controller.tracker, goal.path
        remaining = 0.0 if not path else tracker.remaining if tracker else path.length
        path_id = path.id if path else 0
        if cause:
            self.snapshot = Snapshot(
                State.BLOCKED, cause.reason, remaining, cause.code, goal.id, path_id
            )
        else:
            self.snapshot = Snapshot(
                State.DRIVING, path.note if path else "", remaining, None, goal.id, path_id
            )

    def _sees_obstacles(self) -> bool:
        return len(self.perception.obstacles.points) > 0
