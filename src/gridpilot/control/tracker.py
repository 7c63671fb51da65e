"""Follows a trajectory. Start reading at `Tracker.step`.

The trajectory says how fast to go and how much to bend at each place (feed-forward). To that the
tracker adds a correction for how far the robot is beside the line and askew to it (feedback).
`_line.py` finds the robot's place on the line, and `_steering.py` has the feedback law.
"""

from __future__ import annotations

import math

from gridpilot.control._line import Line
from gridpilot.control._steering import extra_curvature, sideways_speed
from gridpilot.control.base_model import BaseModel
from gridpilot.geometry import STILL, Points, Pose, Velocity, wrap
from gridpilot.grid.clearance import Clearance
from gridpilot.planning.fitting import Motion
from gridpilot.planning.trajectory import Trajectory
from gridpilot.robot.limits import CRAWL, SPIN, FlatOut, approach, clamp, shares, spin_rate
from gridpilot.robot.model import Robot

AT_END = 0.002  # m from the end of a leg at which it is done
FACING = 0.03  # rad of heading error at which a leg may begin
FACING_GOAL = 0.01  # rad of heading error for which no last turn is made
UNTRIED_PACE = 1.3  # radii a second, until the base has been seen to move
DRIFT_TIME = 0.4  # s for which a heading error is taken to last
OVERSHOOT = 0.05  # rad by which a turn may go too far without being turned back
CATCH_UP = 1.1  # times the planned acceleration, so that a robot that is behind can make it up
SLIDING_TURN = 0.12  # share of the acceleration that a holonomic base may spend on turning


class Tracker:
    """On each leg it turns to face the line, drives along it and stops. Then it turns to the goal.

    Real wheels do not turn at all below some speed. So the robot slows only to that least speed,
    keeps it up to the stop, and then brakes. Turns on the spot end in the same way.

    Attributes:
        line: where the robot is on the trajectory, and how far off.
        stop_at: a distance along that the robot must not pass.
        speed_cap: a speed to brake to. Unless it is 0, the base's least speed is always allowed.
        caps: the speeds that the line, the leg's end, `stop_at`, `speed_cap` and the acceleration
            each allowed in the last step.
        is_ending_leg: whether it is braking for the end of a leg.
        driven: whether the last leg is done; `finished` whether the last turn is too.
    """

    def __init__(self, trajectory: Trajectory, base: BaseModel, moving: bool) -> None:
        self.trajectory, self.line, self._base = trajectory, Line(trajectory), base
        self._length = trajectory.s.item(-1)
        self.stop_at = self.speed_cap = math.inf
        self.caps = (0.0,) * 5
        self._is_turning, self.is_ending_leg = not moving, False
        self.driven, self.finished = self._length == 0, False

    def step(self, pose: Pose) -> Velocity:
        """The velocity wanted for the base's next period, from `pose`."""
        if self.driven:
            return self._last_turn(pose)
        line, speed = self.line, self._base.velocity.speed
        to_go = line.locate(*pose)
        # Once begun, the stop is seen through: a pose that jitters must not start the robot again.
        if self.is_ending_leg or self._is_time_to_stop(to_go, speed):
            return self._end_leg(speed)
        if self._base.capable.holonomic:
            return self._slide(pose, self._speed(speed, to_go))
        if self._is_turning or (speed <= CRAWL and line.is_askew()):
            self._is_turning = True
            if not self._is_turn_done(-line.askew, FACING):
                return self._spin(-line.askew)
            if not self._base.has_caught_up():
                return STILL
            self._is_turning = False
        return self._steer(speed, self._speed(speed, to_go))

    @property
    def remaining(self) -> float:
        return 0.0 if self.driven else max(self._length - self.line.s, 0.0)

    @property
    def is_flat_out(self) -> bool:
        return isinstance(self.trajectory.robot, FlatOut)

    def retime(self, clearance: Clearance, limits: Robot, latency: float) -> None:
        self.trajectory.retime(limits, clearance, latency)
        self.line.read(self.trajectory)

    def move(self, step: Pose) -> None:
        self.trajectory.move(step)
        self.line.read(self.trajectory)

    def rest(self) -> Points:
        """The line from the robot's segment on."""
        return self.trajectory.points[self.line.index :]

    def motion(self, pose: Pose, speed: float) -> Motion:
        """The robot's motion, with the piece of this trajectory that it needs for braking."""
        if self.driven or speed < CRAWL / 2:
            return Motion(pose)
        path, line, s = self.trajectory, self.line, self.trajectory.s
        first = max(line.index - 1, 0)
        if s[first] == s[first + 1]:
            first += 1
        # Braking is gentler in bends, so count the speed off point by point.
        last, squared = line.index + 1, speed * speed
        while last < line.end and (squared > 0 or last < first + 3):
            squared -= 2 * path.accel[last] * (s[last + 1] - s[last])
            last += 1
        return Motion(pose, speed, path.points[first : last + 1], line.s - s.item(first))

    @property
    def _settling(self) -> float:
        """The time in which errors may be steered out, going by how soon the base answers."""
        return 3 * self._base.period if self.is_flat_out else 0.1 + 0.3 * self._base.latency

    def _speed(self, speed: float, to_go: float) -> float:
        """The lowest of the speed caps, or as much of it as can be reached from `speed`."""
        base = self._base
        drift_time = self._settling if self.is_flat_out else DRIFT_TIME
        cap_for_line, accel, braking = self.line.allows(speed, base.period, drift_time)
        cap_for_end = approach(to_go, braking, base.reaction)
        caps = cap_for_line, cap_for_end, self._cap_for_obstacle(speed), self.speed_cap
        cap, reachable = min(caps), speed + CATCH_UP * accel * base.period
        self.caps = *caps, reachable
        if base.is_untried:  # its delay and gain are not known yet, so set off gently
            cap = min(cap, UNTRIED_PACE * base.capable.radius)
        if cap <= 0:
            return 0.0
        return min(max(cap, base.least_speed), reachable)

    def _cap_for_obstacle(self, speed: float) -> float:
        if self.stop_at == math.inf:
            return math.inf
        robot, distance = self._base.capable, self.stop_at - self.line.s
        is_not_worth_starting = not speed and distance < 0.1 * robot.radius
        if is_not_worth_starting or self._is_time_to_stop(distance, speed):
            return 0.0
        return approach(distance, robot.max_accel * shares(robot).along, self._base.reaction)

    def _is_time_to_stop(self, distance: float, speed: float) -> bool:
        base = self._base
        braking = base.capable.braking_distance(min(speed, base.least_speed))
        return distance < AT_END or distance < braking

    def _end_leg(self, speed: float) -> Velocity:
        self.is_ending_leg = bool(speed) or not self._base.has_caught_up()
        if not self.is_ending_leg:
            self.driven, self._is_turning = not self.line.next_leg(), True
        return STILL

    def _steer(self, last_speed: float, speed: float) -> Velocity:
        """Drive the line's own bend, plus as much as brings the robot back onto the line."""
        base, robot, line = self._base, self._base.capable, self.line
        speed = max(speed, last_speed - robot.max_accel * base.period)
        _, curvature = line.shape_ahead(speed * base.period / 2)
        curvature += extra_curvature(
            line.offset, line.askew, speed, robot.radius, robot.max_turn_accel, self._settling
        )
        outer_wheel = 1 + abs(curvature) * robot.track / 2  # times the body's speed
        speed = min(speed, robot.max_speed / outer_wheel)
        return Velocity(speed, 0.0, speed * curvature)

    def _slide(self, pose: Pose, speed: float) -> Velocity:
        """A holonomic base moves along the line whichever way it faces, and turns as it goes."""
        base, robot = self._base, self._base.capable
        turn = self._turn_rate(self._angle_to_goal(pose), base.period + base.latency)
        turn = clamp(turn, SLIDING_TURN * robot.max_accel / robot.max_speed)
        sideways = sideways_speed(self.line.offset, speed, robot.max_turn_accel, self._settling)
        heading, _ = self.line.shape_ahead(speed * base.period / 2)
        cos, sin = math.cos(heading - pose.yaw), math.sin(heading - pose.yaw)
        return Velocity(speed * cos - sideways * sin, speed * sin + sideways * cos, turn)

    def _last_turn(self, pose: Pose) -> Velocity:
        angle = self._angle_to_goal(pose)
        self.finished = self.finished or self._is_turn_done(angle, 0.0)
        return STILL if self.finished else self._spin(angle)

    def _angle_to_goal(self, pose: Pose) -> float:
        yaw = self.trajectory.yaw
        return 0.0 if yaw is None else wrap(yaw - pose.yaw)

    def _spin(self, angle: float) -> Velocity:
        rate = max(abs(self._turn_rate(angle, self._base.reaction)), self._base.least_turn)
        return Velocity(turn=math.copysign(rate, angle))

    def _turn_rate(self, angle: float, reaction: float) -> float:
        robot = self._base.capable
        rate = approach(abs(angle), SPIN * robot.max_turn_accel, reaction)
        return math.copysign(min(rate, spin_rate(robot)), angle)

    def _is_turn_done(self, angle: float, tolerance: float) -> bool:
        """Whether braking now leaves at most `tolerance` of `angle`, and overshoots little."""
        base = self._base
        rate, accel = base.velocity.turn, base.capable.max_turn_accel
        if not rate:
            return abs(angle) < max(tolerance, FACING_GOAL)
        # Braking begins at the step that is nearest to the right moment.
        braking = max(rate * rate / (2 * accel), abs(rate) * base.period / 2)
        left = math.copysign(1, rate) * angle - braking
        is_slow = abs(rate) <= base.least_turn + 2 * accel * base.period
        return is_slow and -OVERSHOOT < left < tolerance
