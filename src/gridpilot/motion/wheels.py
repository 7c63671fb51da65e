"""The commands sent to the base, and where they will have taken it."""

from __future__ import annotations

from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.motion._latency import Latency
from gridpilot.motion.limits import within_limits
from gridpilot.motion.robot import Robot

LONGEST_STEP = 0.1  # s; a longer gap between commands earns no larger change of speed


class Wheels:
    """Every command passes through here.

    Attributes:
        last: the latest command.
        hold: the usual time for which a command stands.
        still_from: when the base will have come to rest, if `last` is zero.
    """

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.last = STILL
        self.hold = 0.02
        self.still_from = -float("inf")
        self._sent_at = -float("inf")
        self._measured_at: float | None = None
        self._odometry_period = 0.02
        self._model = Latency(robot.radius)

    @property
    def latency(self) -> float:
        """Seconds from something happening to the base answering it."""
        return self._model.delay + max(self._odometry_period, self.hold)

    def measure(self, stamp: float, velocity: Velocity, period: float) -> None:
        if stamp != self._measured_at:
            self._measured_at, self._odometry_period = stamp, period
            self._model.measure(stamp, *velocity)

    def predict(self, pose: Pose, stamp: float, now: float) -> Pose:
        """Where the robot, at `pose` at time `stamp`, will be when a command sent now acts."""
        return Pose(*self._model.predict(stamp, *pose, now))

    def send(self, wanted: Velocity, now: float) -> Velocity:
        """The command nearest to `wanted` that keeps every limit."""
        dt = now - self._sent_at
        if dt > LONGEST_STEP:
            dt = self.hold if self.last == STILL else LONGEST_STEP
        else:
            self.hold += 0.1 * (dt - self.hold)
        return self._record(within_limits(self.robot, self.last, wanted, max(dt, 0)), now)

    def halt(self, now: float) -> Velocity:
        """Zero at once; the base brakes as it can."""
        return self._record(STILL, now)

    def _record(self, command: Velocity, now: float) -> Velocity:
        if command == STILL and self.last != STILL:
            robot, last = self.robot, self.last
            braking = max(last.speed / robot.max_accel, abs(last.turn) / robot.max_turn_accel)
            self.still_from = now + braking + self.latency
        self.last, self._sent_at = command, now
        self._model.command(now, *command)
        return command
