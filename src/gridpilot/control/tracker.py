"""Follows a trajectory: feed-forward from its bends and speeds, feedback on what is left."""

from __future__ import annotations

import math

from gridpilot.control.base_model import BaseModel
from gridpilot.geometry import STILL, Points, Pose, Velocity, wrap
from gridpilot.planning.fitting import Motion
from gridpilot.planning.trajectory import Trajectory
from gridpilot.robot.limits import CRAWL, SPIN, approach, clamp, shares, spin_rate

AT_END = 0.002  # m from the end of a leg at which it is done
FACING = 0.03  # rad of heading error at which a leg may begin
FACING_GOAL = 0.01  # rad of heading error at which the last turn is done
OVERSHOOT = 0.05  # rad by which a turn may go too far without being turned back
ASKEW = 0.6  # rad of heading error at which the robot stops to turn
STEEPEST = 0.5  # rad; the steepest approach to the line


class Tracker:
    """Walks through a trajectory's legs in order, so a line may cross or retrace itself.

    Attributes:
        s: how far along the robot is, in metres.
        offset, askew: how far it is to the left of the line, and turned to the left of it.
        stop_at: a distance along that the robot must not pass.
        speed_cap: a speed to brake to. Unless it is 0, the base's least speed is always allowed.
        driven: whether the last leg is done; `finished` whether the last turn is too.
    """

    def __init__(self, trajectory: Trajectory, moving: bool) -> None:
        self.trajectory, self._robot = trajectory, trajectory.robot
        # Python's own floats are several times quicker to index than an array's.
        self._x, self._y = trajectory.points.T.tolist()
        self._s, self._heading = trajectory.s.tolist(), trajectory.heading.tolist()
        self._curvature = trajectory.curvature.tolist()
        self._ends = iter(trajectory.ends.tolist())
        self.index, self._end = 0, next(self._ends)
        self.s = self.offset = self.askew = 0.0
        self.stop_at = self.speed_cap = math.inf
        self._is_ending_leg = False
        self.turning = not moving and not self._robot.holonomic
        self.driven = self._s[-1] == 0
        self.finished = False

    @property
    def remaining(self) -> float:
        return 0.0 if self.driven else max(self._s[-1] - self.s, 0.0)

    @property
    def off_line(self) -> float:
        """How far the robot is from its segment of the line."""
        beyond = max(self._s[self.index] - self.s, self.s - self._s[self._end], 0)
        return math.hypot(self.offset, beyond)

    def rest(self) -> Points:
        """The line from the robot's segment on."""
        return self.trajectory.points[self.index :]

    def step(self, pose: Pose, base: BaseModel) -> Velocity:
        """The velocity wanted for the base's next period, from `pose`."""
        last, dt, latency = base.velocity, base.period, base.latency
        self._robot = base.capable
        self._least_speed, self._least_turn = base.least_speed, base.least_turn
        reaction = dt + 0.4 * latency
        if self.driven:
            return self._last_turn(pose, last, reaction)
        heading = self._locate(pose)
        # Once begun, the stop is seen through: a pose that jitters must not start the robot again.
        self._is_ending_leg |= self._is_time_to_stop(self._s[self._end] - self.s, last.speed)
        if self._is_ending_leg:
            is_last = self._end == len(self._s) - 1
            if last.speed == 0 and (is_last or base.backlog()[0] < 0.03 * self._robot.radius):
                self._next_leg()
            return STILL
        if self._robot.holonomic:
            return self._slide(pose, last, dt, latency, self._speed(last, dt, reaction))
        self.askew = wrap(pose.yaw - heading)
        if abs(self.askew) > ASKEW and last.speed <= CRAWL:
            self.turning = True
        if self.turning:
            if not self._is_turn_done(-self.askew, last.turn, FACING):
                return Velocity(turn=self._spin(-self.askew, reaction, self._least_turn))
            if base.backlog()[1] > 0.2:
                return STILL
            self.turning = False
        return self._steer(last, dt, latency, self._speed(last, dt, reaction))

    def motion(self, pose: Pose, speed: float) -> Motion:
        """What a new trajectory has to start from."""
        if self.driven or speed < CRAWL / 2:
            return Motion(pose)
        path, first = self.trajectory, max(self.index - 1, 0)
        if self._s[first] == self._s[first + 1]:
            first += 1
        # Braking is gentler in bends, so count the speed off point by point.
        last, squared = self.index + 1, speed * speed
        while last < self._end and (squared > 0 or last < first + 3):
            squared -= 2 * path.accel[last] * (self._s[last + 1] - self._s[last])
            last += 1
        return Motion(pose, speed, path.points[first : last + 1], self.s - self._s[first])

    def heading_for(self, distance: float) -> tuple[float, float, float]:
        """Where the robot's present errors put it `distance` ahead, and the spare room there."""
        i = self._segment_at(self.s + distance)
        offset = self.offset + 0.5 * distance * math.sin(self.askew)
        heading = self._heading[i]
        x, y = self._x[i] - offset * math.sin(heading), self._y[i] + offset * math.cos(heading)
        return x, y, self.trajectory.spare[i]

    def _locate(self, pose: Pose) -> float:
        """Project the robot onto the line, never behind its segment; return the heading there."""
        x, y, headings = self._x, self._y, self._heading
        i = self.index
        while i + 1 < self._end:
            cos, sin = math.cos(headings[i + 1]), math.sin(headings[i + 1])
            if (pose.x - x[i + 1]) * cos + (pose.y - y[i + 1]) * sin < 0:
                break
            i += 1
        self.index = i
        length = self._s[i + 1] - self._s[i]
        cos, sin = (x[i + 1] - x[i]) / length, (y[i + 1] - y[i]) / length
        along = (pose.x - x[i]) * cos + (pose.y - y[i]) * sin
        share, turn = min(max(along / length, 0), 1), headings[i + 1] - headings[i]
        self.s = self._s[i] + along
        bulge = turn * length * share * (1 - share) / 2  # the arc lies outside its chord
        self.offset = (pose.y - y[i]) * cos - (pose.x - x[i]) * sin + bulge
        return headings[i] + share * turn

    def _next_leg(self) -> None:
        self.driven = self._end == len(self._s) - 1
        if not self.driven:
            self.index, self._end = self._end + 1, next(self._ends)
        self.turning = not self._robot.holonomic
        self.offset = self.askew = 0.0
        self._is_ending_leg = False

    def _segment_at(self, s: float) -> int:
        i = self.index
        while i + 1 < self._end and self._s[i + 1] < s:
            i += 1
        return i

    def _value_at(self, values: list[float], s: float) -> float:
        i = self._segment_at(s)
        share = min(max((s - self._s[i]) / (self._s[i + 1] - self._s[i]), 0), 1)
        return values[i] + share * (values[i + 1] - values[i])

    def _speed(self, last: Velocity, dt: float, reaction: float) -> float:
        """The lowest of the speed caps, at the place that the robot reaches in `dt`."""
        speed = last.speed
        s = self.s + speed * dt
        i = self._segment_at(s)
        cap = min(
            self.speed_cap,
            self._cap_for_place(i),
            self._cap_for_next_point(i, s),
            self._cap_for_end_of_leg(reaction),
            self._cap_for_obstacle(speed, reaction),
        )
        if cap <= 0:
            return 0.0
        return min(max(cap, self._least_speed), speed + 1.1 * self.trajectory.accel.item(i) * dt)

    def _is_time_to_stop(self, distance: float, speed: float) -> bool:
        """A base cannot creep ever slower: it nears a stop at its least speed, then brakes."""
        return distance < max(AT_END, self._robot.braking_distance(min(speed, self._least_speed)))

    def _cap_for_place(self, i: int) -> float:
        """What the bend and the walls allow here, and less the more the robot is askew."""
        return self.trajectory.cap.item(i) * max(1 - (self.askew / ASKEW) ** 2, 0)

    def _cap_for_next_point(self, i: int, s: float) -> float:
        """From which it can slow to the next point's speed, and so for all that follows."""
        if i + 1 == self._end:
            return math.inf
        path, distance = self.trajectory, max(self._s[i + 1] - s, 0)
        return math.sqrt(path.limit.item(i + 1) ** 2 + 2 * path.accel.item(i) * distance)

    def _cap_for_end_of_leg(self, reaction: float) -> float:
        distance = self._s[self._end] - self.s
        return approach(distance, self.trajectory.accel.item(self._end - 1), reaction)

    def _cap_for_obstacle(self, speed: float, reaction: float) -> float:
        if self.stop_at == math.inf:
            return math.inf
        distance = self.stop_at - self.s
        worth_starting = 0.1 * self._robot.radius
        if self._is_time_to_stop(distance, speed) or (not speed and distance < worth_starting):
            return 0.0
        braking = self._robot.max_accel * shares(self._robot).along
        return approach(distance, braking, reaction)

    def _settling_time(self, latency: float) -> float:
        """How briskly errors may be steered out without swaying."""
        return max(0.1 + 0.3 * latency, 0.4 / math.sqrt(self._robot.max_turn_accel))

    def _steer(self, last: Velocity, dt: float, latency: float, speed: float) -> Velocity:
        robot = self._robot
        speed = max(speed, last.speed - robot.max_accel * dt)
        curvature = self._value_at(self._curvature, self.s + speed * dt / 2)
        # Critically damped: errors die away over about this distance.
        reach = max(min(robot.radius, 0.1), speed * self._settling_time(latency))
        aim = clamp(-self.offset / (2 * reach), STEEPEST)
        curvature += 2 * (aim - self.askew) / reach
        speed = min(speed, robot.max_speed / (1 + abs(curvature) * robot.track / 2))
        return Velocity(speed, 0.0, speed * curvature)

    def _slide(
        self, pose: Pose, last: Velocity, dt: float, latency: float, speed: float
    ) -> Velocity:
        """A holonomic base moves along the line whichever way it faces."""
        robot, yaw = self._robot, self.trajectory.yaw
        turn = 0.0 if yaw is None else self._spin(wrap(yaw - pose.yaw), dt + latency, least=0.0)
        turn = clamp(turn, 0.12 * robot.max_accel / robot.max_speed)
        sideways = clamp(-self.offset / (2 * self._settling_time(latency)), STEEPEST * speed)
        angle = self._value_at(self._heading, self.s + speed * dt / 2) - pose.yaw
        cos, sin = math.cos(angle), math.sin(angle)
        return Velocity(speed * cos - sideways * sin, speed * sin + sideways * cos, turn)

    def _spin(self, angle: float, reaction: float, least: float) -> float:
        rate = approach(abs(angle), SPIN * self._robot.max_turn_accel, reaction)
        return math.copysign(min(max(rate, least), spin_rate(self._robot)), angle)

    def _is_turn_done(self, angle: float, rate: float, tolerance: float) -> bool:
        """Whether braking now leaves at most `tolerance` of `angle`, and overshoots little."""
        accel = self._robot.max_turn_accel
        if not rate:
            return abs(angle) < max(tolerance, FACING_GOAL)
        left = math.copysign(1, rate) * angle - rate * rate / (2 * accel)
        return abs(rate) <= 1.01 * self._least_turn + 0.04 * accel and -OVERSHOOT < left < tolerance

    def _last_turn(self, pose: Pose, last: Velocity, reaction: float) -> Velocity:
        yaw = self.trajectory.yaw
        angle = 0.0 if yaw is None else wrap(yaw - pose.yaw)
        self.finished = self.finished or self._is_turn_done(angle, last.turn, 0.0)
        return (
            STILL if self.finished else Velocity(turn=self._spin(angle, reaction, self._least_turn))
        )
