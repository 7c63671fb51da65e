"""A model of the robot's base: the commands sent to it, and what it makes of them."""

from __future__ import annotations

import math

from gridpilot.control.deadband import Deadband
from gridpilot.control.pose_smoother import PoseSmoother
from gridpilot.control.response import Response, motion_between
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.robot.limits import gentle_enough, spin_rate, weakened, within_limits
from gridpilot.robot.model import Robot
from gridpilot.sensors.odometry import Odometry

LONGEST_STEP = 0.1  # s; a longer gap between commands earns no larger change of speed
USUAL_DEADBAND = 0.06, 0.5  # m/s and rad/s that move nearly every base
WIDEST_DEADBAND = 0.15, 2.0  # m/s and rad/s; a base that ignores these is stuck
LESSON = 0.075  # s; the shortest stretch of odometry that is learnt from
BACKLOG = 0.03, 0.2  # share of the radius, and rad, that lagging motors may still owe
GAIN_STEP = 0.03  # a smaller change of gain is not worth timing the trajectory again


class BaseModel:
    """The safety monitor records every command here, and the controller reads from it.

    A command is what is sent; a velocity is what the base makes of it, which is `gain` times that.

    Attributes:
        last, velocity: the latest command, and the velocity that it leads to.
        gain: the share of a command that the base gives, when driving and when turning.
        capable: the limits of the velocity, given the gain.
        planned: the limits for a trajectory. They are lower still if the motors lag.
        least_command: the slowest that is trusted to move the base: m/s, and rad/s on the spot.
        least_speed, least_turn: the same as velocities.
        period: the usual time between two commands.
        latency: seconds from something happening to the base answering it.
        reaction: seconds to allow before braking, for the errors of `predict`.
        still_from: when the base will have come to rest, if `last` is zero.
        smoother: takes the jumps out of the localizer's poses.
    """

    def __init__(self, robot: Robot) -> None:
        self.last = self.velocity = STILL
        self.period = 0.02
        self.gain, self._lag = (1.0, 1.0), 0.0
        self.still_from = self._sent_at = self._measured_at = self._lesson_began = -math.inf
        self.smoother = PoseSmoother(robot.radius)
        self._lesson_pose = Pose()
        self._response = Response(robot.radius)
        self._update_latency(self.period)
        speed, turn = 0.7 * robot.max_speed, 0.7 * spin_rate(robot)
        self._driving = Deadband(USUAL_DEADBAND[0], min(WIDEST_DEADBAND[0], speed))
        self._turning = Deadband(USUAL_DEADBAND[1], min(WIDEST_DEADBAND[1], turn))
        self.robot = robot

    @property
    def robot(self) -> Robot:
        """The limits of the commands, with any lower top speed that is in force."""
        return self._robot

    @robot.setter
    def robot(self, robot: Robot) -> None:
        self._robot = robot
        self._update_limits()

    def effective(self, command: Velocity) -> Velocity:
        """A command that is not zero, raised to the least that this base is known to obey."""
        (forward, left, turn), (least_speed, least_turn) = command, self.least_command
        if speed := command.speed:
            scale = max(least_speed / speed, 1)
            return Velocity(forward * scale, left * scale, turn)
        return Velocity(turn=math.copysign(max(abs(turn), least_turn), turn)) if turn else STILL

    def command_for(self, velocity: Velocity) -> Velocity:
        """The command that makes the base move at `velocity`."""
        drive, turn = self.gain
        if drive == turn == 1:
            return velocity
        if drive > 1 or turn > 1:  # the limits of the commands would let it go too fast
            velocity = within_limits(self.capable, self.velocity, velocity, self.period)
        return Velocity(velocity.forward / drive, velocity.left / drive, velocity.turn / turn)

    def predict(self, pose: Pose, odometry: Odometry, now: float) -> Pose:
        """Where the commands sent so far take a robot that is at `pose` as of the latest odometry.

        The readings also teach the model how the base obeys.
        """
        self._measured_at = odometry.time
        if not 0 <= odometry.time - self._lesson_began < LESSON:
            self._response.history.advance(now)
            self._learn(odometry)
        if pose is not odometry.pose:
            pose = self.smoother.update(pose, odometry.pose, now)
        return Pose(*self._response.history.predict(odometry.time, *pose, now))

    def has_caught_up(self) -> bool:
        """Whether driving may follow a turn on the spot, or the reverse, without the two mixing."""
        distance, angle = self._response.history.backlog(self._sent_at)
        is_behind = distance > BACKLOG[0] * self._robot.radius or angle > BACKLOG[1]
        return not (is_behind or self._response.is_unanswered)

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
            robot, last = self._robot, self.velocity
            braking = max(last.speed / robot.max_accel, abs(last.turn) / robot.max_turn_accel)
            self.still_from = now + braking + self.latency + 2 * self._lag
        if 0 < (dt := now - self._sent_at) <= LONGEST_STEP:
            self.period += 0.1 * (dt - self.period)
        self.last, self._sent_at = command, now
        self._update_velocity()
        forward, left, turn = command
        if command.speed <= self._driving.ignored:
            forward = left = 0.0
            turn = turn if abs(turn) > self._turning.ignored else 0.0
        self._response.history.command(now, forward, left, turn)

    def _learn(self, odometry: Odometry) -> None:
        """Compare the motion since the last lesson with the commands."""
        start, end, before, after = (
            self._lesson_began,
            odometry.time,
            self._lesson_pose,
            odometry.pose,
        )
        self._lesson_began, self._lesson_pose = end, after
        response = self._response
        if odometry.unbroken_since <= start < end <= start + odometry.timeout + LESSON:
            step = motion_between(before, after)
            response.learn(start, end, step)
            self._watch_for_stall(
                Velocity(*response.history.expected(start, end)),
                step,
                odometry.velocity,
                end - start,
            )
        self._update_latency(odometry.period)
        gain = _steadied(self.gain[0], response.gain[0]), _steadied(self.gain[1], response.gain[1])
        if gain != self.gain or response.lag != self._lag:
            self.gain, self._lag = gain, response.lag
            self._update_limits()
            self._update_velocity()

    def _watch_for_stall(
        self, expected: Velocity, step: Velocity, twist: Velocity, dt: float
    ) -> None:
        """Poses or twists may be noisy, so the base stands only if both say so."""
        driven, turned = expected.speed, abs(expected.turn)
        speed = turn = 0.0
        if driven:
            along = step.forward * expected.forward + step.left * expected.left
            reported = twist.forward * expected.forward + twist.left * expected.left
            speed = max(along / dt, reported) / driven
        if turned:
            turn = max(step.turn * expected.turn / dt, twist.turn * expected.turn) / turned
        least = self._driving.least, self._turning.least
        self._driving.observe(driven / dt, speed, dt)
        self._turning.observe(turned / dt if driven / dt < 0.005 else 0.0, turn, dt)
        if least != (self._driving.least, self._turning.least):
            self._update_least()

    def _update_latency(self, odometry_period: float) -> None:
        self.latency = self._response.delay + self._response.lag + max(odometry_period, self.period)
        self.reaction = self.period + 0.4 * self.latency

    def _update_limits(self) -> None:
        self.capable = weakened(self._robot, *self.gain)
        self.planned = gentle_enough(self.capable, self._lag)
        self._update_least()

    def _update_least(self) -> None:
        speed = min(self._driving.least, self._robot.max_speed)
        turn = min(self._turning.least, spin_rate(self._robot))
        self.least_command = speed, turn
        self.least_speed, self.least_turn = speed * self.gain[0], turn * self.gain[1]

    def _update_velocity(self) -> None:
        (forward, left, turn), (drive, turning) = self.last, self.gain
        is_true = drive == turning == 1
        self.velocity = (
            self.last if is_true else Velocity(forward * drive, left * drive, turn * turning)
        )


def _steadied(gain: float, estimate: float) -> float:
    if abs(estimate - 1) < GAIN_STEP / 2:
        return 1.0
    return estimate if abs(estimate - gain) > GAIN_STEP else gain
