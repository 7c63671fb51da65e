"""The last word on every command: no other code decides what is sent to the wheels."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from gridpilot.control.base_model import BaseModel
from gridpilot.control.stall_timer import StallTimer
from gridpilot.control.zone_guard import Course, ZoneGuard
from gridpilot.costmap.local_view import LocalView
from gridpilot.costmap.zones import Zones
from gridpilot.failures import NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.localization.localization import Localization
from gridpilot.robot.limits import approach, wheel_speed, within_limits
from gridpilot.sensors.lidar import Lidar

CLOCK_TIMEOUT = 0.3  # s of wall time for which the clock may stand still
BRAKING_SPREAD = 0.2  # share of the braking distance by which the robot may end up elsewhere
STANDING = 0.002  # m; a shorter braking distance is none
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
        self._stall_timer = StallTimer(base, self._odometry)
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
        self._stall_timer.check(now)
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
        base, speed, dt = self._base, self._base.velocity.speed, self._base.time_step(now)
        velocity = within_limits(base.robot, base.last, demand.velocity, dt)
        spare = demand.clear_ahead - base.robot.braking_distance(speed) if speed else math.inf
        if spare < 0 or not math.isfinite(sum(velocity) + sum(demand.velocity)):
            return self.halt(now)

        # Echoes, keep-out zones and the bumper may stop the robot.
        gain = max(base.gain[0], 1)  # some bases go faster than they are told
        stay_out, self.zone_limit = self._speeds_for_zones(velocity, demand.course, pose, now)
        safe_speed = min(self._speed_for_echoes(velocity, now), stay_out) / gain
        self.is_held = safe_speed < min(velocity.speed, base.least_command[0])
        if self.is_held or (self._view.is_bumped and velocity.forward > 0):
            return self.halt(now)
        if (demand.abort or spare < demand.standoff) and self._can_brake_straight(pose, walls):
            return self.halt(now)

        # A speed zone only slows it, and never to less than moves the base.
        safe_speed = min(safe_speed, max(self.zone_limit / gain, base.least_creep))
        if safe_speed < velocity.speed:
            slower = Velocity(*(part * safe_speed / velocity.speed for part in velocity))
            velocity = within_limits(base.robot, base.last, slower, dt)
        self._stall_timer.on_command(velocity, now, dt)
        self._odometry.on_command(velocity, dt)
        base.record(velocity, now)
        return velocity

    def halt(self, now: float) -> Velocity:
        """Zero, at once."""
        self._base.record(STILL, now)
        self._braking_until = self._base.still_from
        self._stall_timer.reset()
        return STILL

    def stop(self, now: float) -> Velocity | None:
        """Zero, a few times. Then None, which leaves the wheels to others, such as a joystick."""
        if not self._zeros_left:
            return None
        self._zeros_left -= 1
        return self.halt(now)

    def resume(self, now: float) -> None:
        """Go on after the clock has stood still. A paused simulation still has its old speed."""
        measured = within_limits(self._base.robot, STILL, self._odometry.velocity, dt=1e3)
        self._base.record(measured, now)
        self._braking_until = -math.inf

    def _speed_for_echoes(self, command: Velocity, now: float) -> float:
        """The speed from which it can stop before any echo close ahead. No map or pose is used."""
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

    def _can_brake_straight(self, pose: Pose, walls: Clearance) -> bool:
        """Whether the robot stays clear of the walls if it is sent zero, and so stops steering."""
        base, robot = self._base, self._base.robot
        speed = min(
            base.velocity.speed, self._odometry.velocity.speed + robot.max_accel * base.latency
        )
        distance = robot.braking_distance(speed)
        if distance < STANDING:
            return True
        end = pose.advanced(base.velocity, distance / base.velocity.speed)
        need = robot.safe + BRAKING_SPREAD * distance
        return walls.first_blocked((pose[:2], end[:2]), need) is None
