"""The last word on every command: no other code decides what is sent to the wheels."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from gridpilot.control.base_model import BaseModel
from gridpilot.control.zone_guard import Course, ZoneGuard
from gridpilot.costmap.local_view import LocalView
from gridpilot.costmap.zones import Zones
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.localization.localization import Localization
from gridpilot.robot.limits import approach, wheel_speed, within_limits
from gridpilot.sensors.lidar import Lidar

CLOCK_TIMEOUT = 0.3  # s of wall time for which the clock may stand still
RESPONSE_TIME = 0.75  # s within which a base that was standing must be seen to move
BRISK = 0.1, 1.5  # m/s and rad/s at which any base moves, whatever its deadband
BRAKING_SPREAD = 0.2  # share of the braking distance by which the robot may end up elsewhere
PARTING_ZEROS = 4  # sent after a drive, in case one is lost


class Demand(NamedTuple):
    """What the controller asks for.

    Attributes:
        clear_ahead: how far the path is free, m.
        standoff: how far short of the end of that the robot should stop, m.
        abort: stop at once if that is safe; `velocity` is for braking along the path if not.
        course: what the command is part of, which decides how zones bind it.
    """

    velocity: Velocity = STILL
    clear_ahead: float = math.inf
    standoff: float = 0.0
    abort: bool = False
    course: Course = Course.MANOEUVRE


class SafetyMonitor:
    """Each control step calls `check_inputs`, and then one of `command` and `stop`.

    Attributes:
        is_held: whether an echo or a keep-out zone in the way made the last command zero.
        zone_limit: the speed that the zones allowed the last command, m/s.
    """

    def __init__(
        self,
        base: BaseModel,
        localization: Localization,
        lidar: Lidar,
        view: LocalView,
        zones: Zones | None = None,
    ) -> None:
        self.is_held = False
        self.zone_limit = math.inf
        self._view, self._guard = view, ZoneGuard(base, zones or Zones())
        self._base, self._localization, self._lidar = base, localization, lidar
        self._odometry = localization.odometry
        self._clock = self._clock_moved_at = 0.0
        self._brisk_since = math.inf
        self._braking_until = -math.inf
        self._zeros_left = 0

    def clock_is_running(self, now: float, wall_time: float) -> bool:
        """Every timeout depends on `now`, so the clock itself is timed against the wall's."""
        if now != self._clock:
            self._clock, self._clock_moved_at = now, wall_time
        return wall_time - self._clock_moved_at <= CLOCK_TIMEOUT

    def check_inputs(self, now: float, on_map: bool = True) -> Pose:
        """The robot's pose, if every input is fit to drive on. Raises NavigationError.

        A manoeuvre that is not `on_map` needs no localizer, and gets odometry's pose.
        """
        odometry = self._odometry
        odometry.check(now)
        pose = self._localization.pose(now) if on_map else odometry.pose
        self._lidar.check(now)
        frozen = now - odometry.moved_at > odometry.timeout
        if frozen and now - self._brisk_since > RESPONSE_TIME + odometry.period:
            reason = "the robot is not moving: it is stuck, or its odometry is frozen or late"
            raise NavigationError(Failure.NOT_MOVING, reason)
        return pose

    def limit_speed(self, top: float) -> None:
        """Bring the top speed to `top`, and down no faster than the robot can brake."""
        base = self._base
        if base.robot.max_speed != top:
            braked = wheel_speed(base.robot, base.last) - base.robot.max_accel * base.period
            base.robot = replace(base.robot, max_speed=max(top, braked))

    def is_braking(self, now: float) -> bool:
        """Whether the robot is still coming to rest from a sudden stop."""
        return now < self._braking_until

    def command(self, demand: Demand, pose: Pose, walls: Clearance, now: float) -> Velocity:
        """The demand held to the robot's limits; or zero, if the robot must stop at once."""
        self._zeros_left = PARTING_ZEROS
        base, speed = self._base, self._base.velocity.speed
        spare = demand.clear_ahead - base.robot.braking_distance(speed) if speed else math.inf
        dt = base.time_step(now)
        velocity = within_limits(base.robot, base.last, demand.velocity, dt)
        if spare < 0 or not math.isfinite(sum(velocity) + sum(demand.velocity)):
            return self.halt(now)
        stay_out, self.zone_limit = self._speeds_for_zones(velocity, demand.course, pose, now)
        safe_speed = min(self._speed_for_echoes(velocity, now), stay_out) / max(base.gain[0], 1)
        self.is_held = safe_speed < min(velocity.speed, base.least_command[0])
        if self.is_held or (self._view.is_bumped and velocity.forward > 0):
            return self.halt(now)
        if (demand.abort or spare < demand.standoff) and self._can_brake_straight(pose, walls):
            return self.halt(now)
        # A speed limit never stops the robot: a base that ignores it gets the least that moves it.
        safe_speed = min(safe_speed, max(self.zone_limit / max(base.gain[0], 1), base.least_creep))
        if safe_speed < velocity.speed:
            slower = Velocity(*(part * safe_speed / velocity.speed for part in velocity))
            velocity = within_limits(base.robot, base.last, slower, dt)
        self._time_the_response(velocity, now, dt)
        self._odometry.on_command(velocity, dt)
        base.record(velocity, now)
        return velocity

    def stop(self, now: float) -> Velocity | None:
        """Zero, a few times. Then None, which leaves the wheels to others, such as a joystick."""
        if not self._zeros_left:
            return None
        self._zeros_left -= 1
        return self.halt(now)

    def resume(self, now: float) -> None:
        """Go on after the clock has stood still. A paused simulation never obeyed our zero."""
        measured = within_limits(self._base.robot, STILL, self._odometry.velocity, dt=1e3)
        self._base.record(measured, now)
        self._braking_until = -math.inf

    def _speed_for_echoes(self, command: Velocity, now: float) -> float:
        """From which it can stop before any echo close ahead, whatever the map and pose say."""
        base, robot, speed = self._base, self._base.robot, command.speed
        if not (speed and self._view.has_scan):
            return math.inf
        pose = base.predict(self._odometry.pose, self._odometry, now)
        direction = math.atan2(command.left, command.forward)
        curvature = 0.0 if robot.holonomic else command.turn / speed
        body = robot.safe + self._view.margin
        free = self._view.free_travel(pose, direction, curvature, body, robot.radius)
        return approach(free, robot.max_accel, base.latency) if free < robot.radius else math.inf

    def _speeds_for_zones(
        self, command: Velocity, course: Course, pose: Pose, now: float
    ) -> tuple[float, float]:
        """What the keep-out zones and the speed zones allow. With no pose, they cannot bind."""
        guard = self._guard
        if not (command.speed and guard.has_zones):
            return math.inf, math.inf
        if course is Course.MANOEUVRE:  # its pose may be odometry's
            try:
                to_map = self._localization.pose(now).compose(self._odometry.pose.inverse())
            except NavigationError:
                return math.inf, math.inf
            pose = to_map.compose(self._base.predict(self._odometry.pose, self._odometry, now))
        stay_out = guard.speed_to_stay_out(command, pose, course)
        return stay_out, guard.speed_limit(command, pose, course)

    def _time_the_response(self, command: Velocity, now: float, dt: float) -> None:
        """Keep `_brisk_since`: from when the base has had commands that must move it."""
        base = self._base  # its least commands are only tries: it raises them if they move nothing
        least_speed, least_turn = base.least_command
        brisk_speed = min(BRISK[0], 1.1 * least_speed, base.robot.max_speed / 2)
        brisk_turn = min(BRISK[1], 2 * least_turn)
        if command.speed >= brisk_speed or abs(command.turn) >= brisk_turn:
            self._brisk_since = min(self._brisk_since, now)
        elif self._odometry.moved_at > self._brisk_since:
            self._brisk_since = math.inf
        else:  # still unanswered, but a gentle command does not count
            self._brisk_since += dt

    def halt(self, now: float) -> Velocity:
        self._base.record(STILL, now)
        self._braking_until, self._brisk_since = self._base.still_from, math.inf
        return STILL

    def _can_brake_straight(self, pose: Pose, walls: Clearance) -> bool:
        """Whether the robot stays clear of the walls if it is sent zero, and so stops steering."""
        base, robot = self._base, self._base.robot
        speed = min(
            base.velocity.speed, self._odometry.velocity.speed + robot.max_accel * base.latency
        )
        distance = robot.braking_distance(speed)
        if distance < 0.002:
            return True
        end = pose.advanced(base.velocity, distance / base.velocity.speed)
        need = robot.safe + BRAKING_SPREAD * distance
        return walls.first_blocked((pose[:2], end[:2]), need) is None
