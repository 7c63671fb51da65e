"""A model of the robot's base: the commands sent to it, and where they will have taken it."""

from __future__ import annotations

import math

from gridpilot.control._latency import Latency
from gridpilot.control.deadband import Deadband
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.robot.limits import spin_rate
from gridpilot.robot.model import Robot
from gridpilot.sensors.odometry import Odometry

LONGEST_STEP = 0.1  # s; a longer gap between commands earns no larger change of speed
USUAL_DEADBAND = 0.06, 0.5  # m/s and rad/s that move nearly every base
WIDEST_DEADBAND = 0.15, 2.0  # m/s and rad/s; a base that ignores these is stuck


class BaseModel:
    """The safety monitor records every command here, and the controller reads from it.

    Attributes:
        robot: the limits in force, with any lower top speed that the user has set.
        last: the latest command.
        period: the usual time between two commands.
        latency: seconds from something happening to the base answering it.
        still_from: when the base will have come to rest, if `last` is zero.
    """

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.last = STILL
        self.period = 0.02
        self.still_from = self._sent_at = self._measured_at = -math.inf
        self._model = Latency(robot.radius)
        self.latency = self._model.delay + self.period
        self._measured = Pose()
        speed, turn = 0.7 * robot.max_speed, 0.7 * spin_rate(robot)
        self._driving = Deadband(USUAL_DEADBAND[0], min(WIDEST_DEADBAND[0], speed))
        self._turning = Deadband(USUAL_DEADBAND[1], min(WIDEST_DEADBAND[1], turn))

    @property
    def least_speed(self) -> float:
        """The slowest command that is trusted to move the base, m/s."""
        return min(self._driving.least, self.robot.max_speed)

    @property
    def least_turn(self) -> float:
        """The same for turning on the spot, rad/s."""
        return min(self._turning.least, spin_rate(self.robot))

    def effective(self, velocity: Velocity) -> Velocity:
        """A command that is not zero, raised to the least that this base is known to obey."""
        forward, left, turn = velocity
        if speed := velocity.speed:
            scale = max(self.least_speed / speed, 1)
            return Velocity(forward * scale, left * scale, turn)
        return (
            Velocity(turn=math.copysign(max(abs(turn), self.least_turn), turn)) if turn else STILL
        )

    def predict(self, pose: Pose, odometry: Odometry, now: float) -> Pose:
        """Where the robot, at `pose` as of the latest odometry, is when a command sent now acts.

        Each new reading also teaches the model how late the base obeys.
        """
        if odometry.time != self._measured_at:
            self._watch_for_a_stall(odometry)
            self._measured, self._measured_at = odometry.pose, odometry.time
            self._model.measure(odometry.time, *odometry.velocity)
        self.latency = self._model.delay + max(odometry.period, self.period)
        return Pose(*self._model.predict(odometry.time, *pose, now))

    def is_at_rest(self, now: float) -> bool:
        """Whether the base has had time to stop, and odometry has been heard since."""
        heard_since = self._measured_at >= self.still_from - self.latency
        return self.last == STILL and now >= self.still_from and heard_since

    def time_step(self, now: float) -> float:
        """The time over which a command sent now may change the velocity."""
        dt = now - self._sent_at
        if dt > LONGEST_STEP:
            return self.period if self.last == STILL else LONGEST_STEP
        return max(dt, 0.0)

    def record(self, command: Velocity, now: float) -> None:
        if command == STILL and self.last != STILL:
            robot, last = self.robot, self.last
            braking = max(last.speed / robot.max_accel, abs(last.turn) / robot.max_turn_accel)
            self.still_from = now + braking + self.latency
        if 0 < (dt := now - self._sent_at) <= LONGEST_STEP:
            self.period += 0.1 * (dt - self.period)
        self.last, self._sent_at = command, now
        self._model.command(now, *command)

    def _watch_for_a_stall(self, odometry: Odometry) -> None:
        last, dt, twist = self.last, odometry.time - self._measured_at, odometry.velocity
        if not 0 < dt <= odometry.timeout:
            return
        speed, step = last.speed, self._measured.inverse().compose(odometry.pose)
        cos, sin = (last.forward / speed, last.left / speed) if speed else (0.0, 0.0)
        moved, reported = step.x * cos + step.y * sin, twist.forward * cos + twist.left * sin
        self._driving.observe(speed, moved, reported, dt, self.latency)
        self._turning.observe(0.0 if speed else last.turn, step.yaw, twist.turn, dt, self.latency)
