"""The one owner of a goal: every goal begins, waits, drives and ends here.

    accept, go --> PLANNING --path--> WAITING --inputs--> DRIVING <--> BLOCKED
    follow, manoeuvre -----------------^                     |
    any of these --> CANCELLED, FAILED                       +--> ARRIVED

A goal is also BLOCKED during a pause, and while a recovery or a joystick has the wheels. It is then
planned afresh. `goal_owner.py` changes the goal's state; this file finds each step's command.

The driver node and the fast simulator both run it. It knows no ROS and reads no clock.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from gridpilot.control.base_model import BaseModel
from gridpilot.control.behaviors import Behaviors
from gridpilot.control.controller import Phase
from gridpilot.control.manoeuvre import Manoeuvre
from gridpilot.control.safety_monitor import Demand, SafetyMonitor
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import STILL, Goal, Pose, Velocity
from gridpilot.grid.grid import Box
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.navigation.follower import PathFollower
from gridpilot.navigation.goal import ActiveGoal
from gridpilot.navigation.goal_owner import GoalOwner
from gridpilot.navigation.manual import ManualControl
from gridpilot.navigation.messages import PlanRequest, Request
from gridpilot.navigation.off_path import OffPathDriver
from gridpilot.navigation.patience import no_map
from gridpilot.navigation.perception import Perception
from gridpilot.navigation.settings import DriverSettings
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.navigation.supervisor import Supervisor
from gridpilot.planning.path import CellPath
from gridpilot.planning.trajectory import Trajectory
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan

SLOWEST = 0.01  # m/s; the lowest top speed


class Navigator(GoalOwner):
    """Feed `perception`, `manual` and the methods, and send what `step` returns to the wheels.

    Attributes:
        settings: may be replaced at any time by ones that differ in their `live` fields.
        missing: an input that only the caller can know is missing, such as the base.
        expects_map: whether a map is on its way. If not, a path is driven unchecked.
    """

    def __init__(
        self, robot: Robot, settings: DriverSettings, next_goal_id: Callable[[], int]
    ) -> None:
        perception, self.base = Perception(robot, settings), BaseModel(robot)
        view, lidar, zones = perception.view, perception.lidar, perception.zones
        self.path_follower = follower = PathFollower(self.base, perception)
        self._monitor = SafetyMonitor(self.base, perception.localization, lidar, view, zones)
        self._off_path = OffPathDriver(follower, self._monitor, perception)
        supervisor = Supervisor(follower, self._monitor, perception)
        behaviors = Behaviors(self.base, view)
        super().__init__(perception, follower.controller, supervisor, behaviors, next_goal_id)
        self.settings, self.manual = settings, ManualControl()
        self.missing: NavigationError | None = None
        self.expects_map = False
        self._clock_has_stopped = False

    def abort(self, error: NavigationError, now: float) -> Velocity | None:
        """End the goal without braking along the path. Returns the zero to send, if any."""
        self.end(error)
        self.controller.reset()
        return self._monitor.stop(now)

    def start_again(self, now: float) -> None:
        """No command has reached the base, so the goal waits for its inputs and starts anew."""
        if goal := self._goal:
            goal.drop_path(self.controller.tracker)
            goal.is_suspended, goal.recovery.cause = True, None
            if goal.manoeuvre:
                goal.manoeuvre.suspend(self.localization.odometry, is_moved=False)
        self.controller.reset()
        self._monitor.halt(now)

    def on_scan(self, scan: Scan, now: float) -> Box | None:
        """Take in a scan. Returns the box in which the walls of our own map changed, if any."""
        perception = self.perception
        try:
            box = perception.on_scan(scan, now)
        except NavigationError as error:
            self.end(error)
            return None
        if perception.live_map and (step := perception.live_map.take_step()):
            is_carried, goal = self.path_follower.move_with_map(step), self._goal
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
        if hold := self.manual.hold(wall_time):
            return self._stand_by(hold, now, wall_time)
        if goal and goal.is_suspended:
            self._start_afresh(goal)
        if goal and goal.needs_pose and self.localization.is_searching:
            self._on_lost(now)
        if self._goal and not self._goal.is_under_way:
            self._time_the_wait(self._goal, wall_time)
        goal, is_idle = self._goal, self.controller.phase is Phase.IDLE
        if is_idle and not (goal and (goal.next_path or goal.obstacle or not goal.needs_pose)):
            return monitor.stop(now)
        try:
            pose = self._check_inputs(now, wall_time)
            if goal and goal.recovery.cause:
                return self._recover(goal, now)
            if goal and goal.manoeuvre and is_idle:
                return self._do_manoeuvre(goal, goal.manoeuvre, now)
        except NavigationError as error:
            return self._on_bad_input(error, now, wall_time)
        return self._control(goal, pose, now)

    @property
    def trajectory(self) -> Trajectory | None:
        """The smoothed and timed line that is being driven."""
        tracker = self.controller.tracker
        return tracker.trajectory if tracker and self._goal else None

    def pace(self) -> tuple[Robot, float]:
        """The limits and the latency with which a path to the goal would now be timed."""
        return self.controller.pace(self.path_follower.may_race)

    def _stand_by(self, hold: NavigationError, now: float, wall_time: float) -> Velocity | None:
        """A step of a pause or the joystick. A bad input stops the robot but keeps the goal."""
        goal, controller, monitor = self._goal, self.controller, self._monitor
        wish, off_path = self.manual.wish(wall_time), self._off_path
        if goal:
            self._suspend(goal, hold)
        if goal and goal.manoeuvre:
            goal.manoeuvre.suspend(self.localization.odometry, is_moved=wish != STILL)
        self.localization.is_driving = False
        controller.stop()
        try:
            if wish != STILL and off_path.speed_cap(self.base.last, now) >= self.base.last.speed:
                controller.reset()  # there is room to leave the path without braking on it first
            if controller.phase is not Phase.IDLE:
                return self._control(None, monitor.check_inputs(now), now)
            if wish != STILL and not monitor.is_braking(now):
                monitor.check_inputs(now, on_map=False)
                return off_path.drive(off_path.limited(wish, now), now)
        except NavigationError as error:
            controller.reset()
            self.manual.on_bad_input(error)
        return monitor.stop(now)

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
        on_map = not goal or goal.needs_pose or self.controller.phase is not Phase.IDLE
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

    def _control(self, goal: ActiveGoal | None, measured: Pose, now: float) -> Velocity | None:
        """One step along the goal's path; with no goal, of braking along the last one."""
        controller, monitor = self.controller, self._monitor
        if self._clock_has_stopped:
            self._clock_has_stopped = False
            monitor.resume(now)
        pose = self.base.predict(measured, self.localization.odometry, now)
        if monitor.is_braking(now):
            demand = Demand(abort=True)
        else:
            if goal and goal.next_path:
                self._take_up(goal, goal.next_path, pose, now)
            demand = self._drive(pose, now)
        if goal and not goal.outcome and (goal.path or goal.obstacle):
            self._judge(goal, measured, self.settings.patience, now)
            if goal.outcome:
                demand = controller.step(pose, 0.0, now)
        if controller.phase is Phase.IDLE:
            return monitor.stop(now)
        command = monitor.command(demand, pose, self.path_follower.walls, now)
        if controller.phase is Phase.STOPPING and not any(command):
            controller.reset()
        return command

    def _take_up(self, goal: ActiveGoal, path: CellPath, pose: Pose, now: float) -> None:
        goal.path, goal.next_path, goal.has_asked = path, None, False
        self.localization.is_driving = True
        if path.frame:
            path = path.on_map(self.localization.frame_pose(path.frame, now))
        if path.final and not self.target:
            x, y = path.points[-1].tolist()
            self.target = Goal(x, y, path.yaw)
        self.path_follower.take_up(path, bool(goal.id), self.settings.follow == "smooth", pose)

    def _drive(self, pose: Pose, now: float) -> Demand:
        try:
            return self.path_follower.step(pose, now)
        except NavigationError as error:
            if self._goal and self._goal.path:
                self._on_trouble(error)
            return self.path_follower.brake(pose, now)

    def _recover(self, goal: ActiveGoal, now: float) -> Velocity | None:
        """One step of a recovery. After its last, the goal starts again from where the robot is."""
        goal.is_under_way = True
        velocity = goal.recovery.step(self._off_path.pose(now), self.settings.patience, now)
        if velocity is None:
            self._start_afresh(goal)
            return self._monitor.stop(now)
        return self._off_path.drive_politely(velocity, now)

    def _do_manoeuvre(self, goal: ActiveGoal, manoeuvre: Manoeuvre, now: float) -> Velocity | None:
        """One step of a manoeuvre. Raises NavigationError."""
        goal.is_under_way, off_path = True, self._off_path
        wish = manoeuvre.step(self.base, self.localization.odometry, off_path.pose(now), now)
        if wish is None:
            self.end(None)
            return self._monitor.stop(now)
        self.snapshot = Snapshot(State.DRIVING, remaining_m=manoeuvre.metres_left)
        command = off_path.drive_politely(off_path.limited(wish, now), now)
        self._supervisor.check_manoeuvre(goal, wish, command, now)
        return command
