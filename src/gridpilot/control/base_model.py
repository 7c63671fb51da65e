"""A model of the robot's base: the commands sent to it, and where they will have taken it."""

from __future__ import annotations

import math

from gridpilot.control._latency import Latency
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.robot.model import Robot
from gridpilot.sensors.odometry import Odometry

LONGEST_STEP = 0.1  # s; a longer gap between commands earns no larger change of speed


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

    def predict(self, pose: Pose, odometry: Odometry, now: float) -> Pose:
        """Where the robot, at `pose` as of the latest odometry, is when a command sent now acts.

        Each new reading also teaches the model how late the base obeys.
        """
        if odometry.time != self._measured_at:
            self._measured_at = odometry.time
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
