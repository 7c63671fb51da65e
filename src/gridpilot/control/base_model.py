"""A model of the robot's base: the commands sent to it, and what it makes of them.

A real base obeys late, and gives more or less than it is told. The model learns that as the robot
drives: a *lesson* compares a tenth of a second or two of odometry with the commands of that time.
The controller then steers from where the robot will be when its next command takes effect.
"""

from __future__ import annotations

import copy
import math

from gridpilot.control.deadband import WIDEST, Deadbands
from gridpilot.control.obedience import Obedience
from gridpilot.control.pose_smoother import PoseSmoother
from gridpilot.control.response import Response, motion_between
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.robot.limits import flat_out, gentle_enough, spin_rate, weakened, within_limits
from gridpilot.robot.model import Robot
from gridpilot.sensors.odometry import Odometry

LONGEST_STEP = 0.1  # s; a longer gap between commands earns no larger change of speed
LESSON = 0.075, 0.23  # s of odometry in a lesson; the longer while cruising, which saves CPU
FIRST_LESSONS = 60  # so many are short, cruising or not
BACKLOG = 0.03, 0.2  # radii and rad by which lagging motors may be behind and count as caught up
RAMP = 0.3  # share of a period by which even an exact base is behind, as it takes up a command
REACTION = 0.4  # share of the latency by which a prediction may be wrong
GAIN_STEP = 0.03  # a smaller change of gain is not worth timing the trajectory again


class BaseModel:
    """The safety monitor records every command here, and the controller reads from it.

    A command is what is sent; a velocity is what the base makes of it, which is `gain` times that.

    Attributes:
        last, velocity: the latest command, and the velocity that it leads to.
        gain: the share of a command that the base gives, when driving and when turning.
        capable: the limits of the velocity, given the gain.
        planned: the limits for a trajectory. They are lower still if the motors lag.
        racing: those for going flat out, which a base may do while it `can_race`.
        least_command: the slowest that is trusted to move the base: m/s, and rad/s on the spot.
        least_speed, least_turn: the same as velocities.
        period: the usual time between two commands.
        odometry_period: the same between two readings.
        lateness: the base's delay and lag together, s.
        latency: seconds from something happening to the base answering it.
        reaction: seconds to allow before braking, for the errors of `predict`.
        still_from: when the base will have come to rest, if `last` is zero.
        smoother: takes the jumps out of the localizer's poses.
    """

    def __init__(self, robot: Robot) -> None:
        self.last = self.velocity = STILL
        self.period = 0.02
        self.gain, self._lag = (1.0, 1.0), 0.0
        self.still_from = self._sent_at = self._measured_at = self._learns_from = -math.inf
        self.smoother = PoseSmoother(robot.radius)
        self._lesson = -math.inf, Pose()  # when and where the present one began
        self._lessons = 0
        self._response = Response(robot)
        self._obedience: Obedience | None = None
        self.is_in_lockstep = False
        self._deadbands = Deadbands(robot)
        self.robot = robot
        self._update_latency(self.period)

    @property
    def robot(self) -> Robot:
        """The limits of the commands, with any lower top speed that is in force."""
        return self._robot

    @robot.setter
    def robot(self, robot: Robot) -> None:
        self._robot = robot
        self._update_limits()

    def run_in_lockstep(self, period: float) -> None:
        """Promise a command after every `period`, as a simulation can and a network cannot.

        Only then may a racer go flat out, since one late command would take it into a wall.
        """
        self.is_in_lockstep, self.period = True, min(self.period, period)
        self._obedience = Obedience(self._robot) if self._robot.is_racer else None
        self._update_limits()

    def learn_from(self, other: BaseModel) -> None:
        """Begin with all that another model has learnt about the same base."""
        self._response, self._deadbands = (
            copy.copy(other._response),
            copy.deepcopy(other._deadbands),
        )
        self._response.start_again()
        self._obedience = copy.copy(other._obedience)
        self.smoother.learn_from(other.smoother)
        self.gain, self._lag, self._lessons = other.gain, other._lag, other._lessons
        self._update_latency(other.odometry_period)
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
        if self._deadbands.steering.ignored and velocity.speed:
            steer = self._deadbands.steerable(velocity.turn / turn)
            velocity = velocity._replace(turn=steer * turn)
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
        is_cruising = self._lessons > FIRST_LESSONS and abs(self.last.forward) > WIDEST[0]
        if not 0 <= odometry.time - self._lesson[0] < LESSON[is_cruising]:
            self._response.history.advance(now)
            self._learn(odometry)
        if self._obedience:
            self._obedience.on_reading(odometry.time, odometry.pose, odometry.unbroken_since)
        if pose is not odometry.pose:
            pose = self.smoother.update(pose, odometry.pose, now)
        elif self.can_race:
            return pose.advanced(self.velocity, now - odometry.time + self.period * RAMP)
        return Pose(*self._response.history.predict(odometry.time, *pose, now))

    @property
    def is_exact(self) -> bool:
        """Whether it is a racer's base that has been doing just what it is told."""
        return self._obedience is not None and self._obedience.is_exact

    @property
    def can_race(self) -> bool:
        return self.is_exact and self.period * self._robot.racing_rate < 1.05

    @property
    def is_untried(self) -> bool:
        """Whether commands are under way to a base that has yet to be seen moving."""
        return self._response.is_unanswered

    @property
    def least_creep(self) -> float:
        """The lowest speed that the base has not been seen to ignore. Speed zones go down to it."""
        return self._deadbands.least_creep

    def has_caught_up(self) -> bool:
        """Whether driving may follow a turn on the spot, or the reverse, without the two mixing."""
        distance, angle = self._response.history.backlog(self._sent_at)
        is_behind = distance > BACKLOG[0] * self._robot.radius or angle > BACKLOG[1]
        return not (is_behind or self.is_untried)

    def note_ignored_turn(self) -> None:
        """A small turn on the spot has moved nothing. The next will be brisker."""
        self._deadbands.turning.widen()
        self._update_least()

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
            if braking > LONGEST_STEP:  # learn nothing from a long stop, which looks like lag
                self._learns_from = self.still_from
        if 0 < (dt := now - self._sent_at) <= LONGEST_STEP:
            self.period += 0.1 * (dt - self.period)  # a running mean
        self.last, self._sent_at = command, now
        self._update_velocity()
        if self._obedience:
            self._obedience.on_command(command)
        self._response.history.command(now, *self._deadbands.obeyed(command))

    def _learn(self, odometry: Odometry) -> None:
        """Compare the motion since the last lesson with the commands."""
        (start, before), end, response = self._lesson, odometry.time, self._response
        self._lesson = end, odometry.pose
        since = max(odometry.unbroken_since, self._learns_from)
        if since <= start < end <= start + odometry.timeout + LESSON[1]:
            self._lessons += 1
            moved = motion_between(before, odometry.pose)
            expected = Velocity(*response.history.expected(start, end))
            response.learn(start, end, expected, moved)
            if not response.may_be_late:
                self._deadbands.observe(expected, moved, odometry.velocity, end - start)
        self._update_latency(odometry.period)
        gain = _steadied(self.gain[0], response.gain[0]), _steadied(self.gain[1], response.gain[1])
        gain, lag = ((1.0, 1.0), 0.0) if self.can_race else (gain, response.lag)
        if gain != self.gain or lag != self._lag:
            self.gain, self._lag = gain, lag
            self._update_limits()
            self._update_velocity()
        elif self.least_command != (self._deadbands.driving.least, self._deadbands.turning.least):
            self._update_least()

    def _update_latency(self, odometry_period: float) -> None:
        response, self.odometry_period = self._response, odometry_period
        self.lateness = self.period * RAMP if self.can_race else response.delay + response.lag
        self.latency = self.lateness + max(odometry_period, self.period)
        self.reaction = self.period + REACTION * self.latency

    def _update_limits(self) -> None:
        self.capable = weakened(self._robot, *self.gain)
        self.planned = gentle_enough(self.capable, self._lag)
        self.racing = flat_out(self.planned) if self._obedience else self.planned
        self._update_least()

    def _update_least(self) -> None:
        speed = min(self._deadbands.driving.least, self._robot.max_speed)
        turn = min(self._deadbands.turning.least, spin_rate(self._robot))
        self.least_command = speed, turn
        self.least_speed, self.least_turn = speed * self.gain[0], turn * self.gain[1]

    def _update_velocity(self) -> None:
        (forward, left, turn), (drive, turning) = self.last, self.gain
        is_true = drive == turning == 1
        self.velocity = (
            self.last if is_true else Velocity(forward * drive, left * drive, turn * turning)
        )


def _steadied(gain: float, estimate: float) -> float:
    """The gain to use next: the old one, unless the estimate has moved by a GAIN_STEP."""
    if abs(estimate - 1) < GAIN_STEP / 2:
        return 1.0
    return estimate if abs(estimate - gain) > GAIN_STEP else gain
