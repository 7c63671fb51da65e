"""The odometry that can be believed: fresh, in order, and of motion that wheels can make."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import FARTHEST, STILL, Pose, Velocity, wrap
from gridpilot.robot.model import Robot
from gridpilot.sensors.sensor_clock import CONFIRM_TIME, SensorClock

TIMEOUT = 0.4  # s; leaves time to send zero within half a second
LONGEST_TIMEOUT = 0.5  # s, for odometry that comes at under 4 Hz
MOVING = 0.01, 0.05  # m/s and rad/s, more than a standing robot reports
SLACK = 0.05, 0.15  # m and rad by which a pose may always differ from the predicted one
JITTER = 0.05  # s by which the time of a message may be wrong
NOISE_SAMPLES = 5  # poses needed to know how noisy the odometry is


class Reading(NamedTuple):
    time: float
    pose: Pose
    velocity: Velocity

    def predict(self, time: float) -> Pose:
        return self.pose.advanced(self.velocity, min(time - self.time, LONGEST_TIMEOUT))


class Jump(NamedTuple):
    """A step that no wheel could make: one place, as odometry had it before and has it after.

    `before` is an estimate, whose heading may be out by `heading_error`. That is infinite if the
    robot may have driven on unseen in between.
    """

    time: float
    before: Pose
    after: Pose
    heading_error: float


class Odometry:
    """Keeps the readings that pass every check. `check` says when the latest is too old.

    Attributes:
        time, pose, velocity: the latest good reading. The time is ours, not the robot's.
        period: the usual time between two readings.
        moved_at: the time of the latest reading in which the pose changed.
        unbroken_since: the time from which the readings have had no gap and no jump.
    """

    def __init__(self, robot: Robot) -> None:
        self.clock = SensorClock()
        self.time = self.moved_at = self.unbroken_since = -math.inf
        self.pose, self.velocity = Pose(), STILL
        self.period = 0.02
        self._robot = robot
        self._history: deque[tuple[float, Pose]] = deque(maxlen=400)
        self._errors: deque[tuple[float, float]] = deque(maxlen=15)  # of recent predictions
        self._suspect: Reading | None = None  # an outlier, or the first reading after a jump
        self._last_message: tuple[Pose, Velocity] | None = None
        self._heard_at = -math.inf
        self._interval = 0.0
        self._unseen_distance = self._unseen_turn = 0.0  # commanded since the pose last changed
        self._is_finite, self._is_repeating = True, False

    @property
    def has_arrived(self) -> bool:
        return bool(self._history)

    @property
    def timeout(self) -> float:
        return TIMEOUT if self.period < 0.25 else LONGEST_TIMEOUT

    def update(
        self, stamp: float, pose: Pose, twist: Velocity, now: float, is_expected: bool = False
    ) -> Jump | None:
        """Take in a message that arrives `now`. Returns the jump that it confirms, if any.

        A pose that `is_expected` is believed, however far it is from the last.
        """
        size = abs(pose.x) + abs(pose.y) + abs(pose.yaw)
        self._is_finite = math.isfinite(size) and all(map(math.isfinite, twist))
        if not self._is_finite or size > FARTHEST:
            return None
        self._is_repeating = (pose, twist) == self._last_message
        self._last_message, self._heard_at = (pose, twist), now
        if self._is_repeating and is_moving(twist):  # a moving robot never reads the same twice
            return None
        time = self.clock.measured_at(stamp, now, self._is_repeating, self._matches_history)
        if time is None:
            return None
        if not self._is_possible(twist):
            twist = self.velocity
        reading = Reading(max(time, self.time), pose, twist)
        if is_expected or now - self.time > self.timeout:
            self.unbroken_since = now
        if is_expected or not self._history or self._continues(reading):
            self._accept(reading)
            return None
        self.unbroken_since = now
        return self._on_discontinuity(reading)

    def on_command(self, velocity: Velocity, dt: float) -> None:
        """Odometry that freezes and then catches up with the commands has not jumped."""
        self._unseen_distance += velocity.speed * dt
        self._unseen_turn += abs(velocity.turn) * dt

    def check(self, now: float) -> None:
        """Raise NavigationError unless the latest reading is fit to drive on."""
        if not self._is_finite:
            raise NavigationError(Failure.ODOMETRY_INVALID, "the odometry is not a number")
        if now - self.time <= self.timeout:
            return
        if not self._history:
            raise NavigationError(Failure.NO_ODOMETRY, "no odometry has arrived")
        still_comes = now - self._heard_at < self.timeout
        if still_comes and self.clock.delay > self.timeout / 2:
            reason = f"the odometry is stale: it arrives {self.clock.delay:.1f} s late"
            raise NavigationError(Failure.ODOMETRY_LATE, reason)
        how = "the base repeats one message" if still_comes and self._is_repeating else "none comes"
        raise NavigationError(Failure.ODOMETRY_STALE, f"the odometry is stale: {how}")

    def pose_at(self, time: float) -> Pose:
        """The pose at a recent time, such as a scan's."""
        later, after = self._history[-1]
        if time >= later:
            return Reading(later, after, self.velocity).predict(time)
        for earlier, before in reversed(self._history):
            if earlier <= time:
                return before.towards(after, (time - earlier) / (later - earlier))
            later, after = earlier, before
        return after

    def _accept(self, reading: Reading) -> None:
        time, pose, self.velocity = reading
        if self._history and time > self.time:
            self._interval = min(time - self.time, LONGEST_TIMEOUT)
            self.period += 0.2 * (self._interval - self.period)
        if pose != self.pose:
            self.moved_at, self._unseen_distance, self._unseen_turn = time, 0.0, 0.0
        self.time, self.pose, self._suspect = time, pose, None
        self._history.append((time, pose))

    def _is_possible(self, twist: Velocity) -> bool:
        """A TurtleBot 3, for one, reports 125 rad/s once whenever its heading wraps."""
        robot = self._robot
        return (
            twist.speed < 2 * robot.max_speed + 1 and abs(twist.turn) < 2 * robot.max_turn_rate + 1
        )

    def _matches_history(self, time: float) -> bool:
        """Whether the message at hand is nearer to the pose of that time than to the latest."""
        assert self._last_message
        pose = self._last_message[0]
        return self.has_arrived and self._apart(pose, self.pose_at(time)) < self._apart(
            pose, self.pose
        )

    def _apart(self, one: Pose, other: Pose) -> float:
        return one.distance(other) + self._robot.radius * abs(wrap(one.yaw - other.yaw))

    def _continues(self, reading: Reading) -> bool:
        """Whether the robot can have got from the latest pose to this one."""
        time, pose, _ = reading
        expected = self.pose.advanced(self.velocity, min(time - self.time, LONGEST_TIMEOUT))
        error = pose.distance(expected), abs(wrap(pose.yaw - expected.yaw))
        if error[0] > SLACK[0] or error[1] > SLACK[1]:
            suspect = self._suspect
            if suspect and self._apart(pose, suspect.predict(time)) < self._apart(pose, expected):
                return False
            after_gap = time - self.time > self.timeout
            if after_gap and abs(pose.x) + abs(pose.y) < 1e-3 < error[0]:  # the base was restarted
                return False
            distance, angle = self._allowed_error(time - self.time)
            if error[0] > distance or error[1] > angle:
                return False
            self.unbroken_since = time  # it may have been frozen, and has now caught up
        self._errors.append(error)
        return True

    def _allowed_error(self, dt: float) -> tuple[float, float]:
        """How far off a prediction over `dt` may be, in m and rad.

        The robot may have stopped dead or sped up, and a message that was held up makes the next
        seem to come too soon.
        """
        if len(self._errors) < NOISE_SAMPLES:
            return math.inf, math.inf
        robot, velocity = self._robot, self.velocity
        span = dt + JITTER + max(self._interval - self.period, 0)
        speed = min(velocity.speed + robot.max_accel * dt / 2, 1.5 * robot.max_speed)
        turn = min(abs(velocity.turn) + robot.max_turn_accel * dt / 2, 1.5 * robot.max_turn_rate)
        noise = [5 * sorted(column)[len(column) // 2] for column in zip(*self._errors, strict=True)]
        return (
            SLACK[0] + max(speed * span, 1.5 * self._unseen_distance, noise[0]),
            SLACK[1] + max(turn * span, 1.5 * self._unseen_turn, noise[1]),
        )

    def _on_discontinuity(self, reading: Reading) -> Jump | None:
        """Drop a lone outlier. If the readings carry on from it for a while, it was a jump."""
        suspect = self._suspect
        if suspect:
            distance, angle = self._allowed_error(reading.time - suspect.time)
            expected = suspect.predict(reading.time)
            off = reading.pose.distance(expected), abs(wrap(reading.pose.yaw - expected.yaw))
        if not suspect or off[0] > distance or off[1] > angle:
            self._suspect = reading
            return None
        if reading.time - suspect.time < CONFIRM_TIME - 1e-6:
            return None
        jump = self._jump_to(suspect)
        shift = jump.after.compose(jump.before.inverse())
        history = [(time, shift.compose(pose)) for time, pose in self._history]
        self._history.clear()
        self._history.extend(history)
        self._accept(reading)
        return jump

    def _jump_to(self, reading: Reading) -> Jump:
        """Over the step, the robot is taken to have gone from the old velocity to the new."""
        old, new, dt = self.velocity, reading.velocity, reading.time - self.time
        if dt > self.timeout:
            return Jump(reading.time, self.pose, reading.pose, math.inf if is_moving(old) else 0.0)
        turn = (old.turn + new.turn) / 2 * dt
        straight = Velocity((old.forward + new.forward) / 2, (old.left + new.left) / 2)
        half_turn = Pose(yaw=turn / 2)
        before = self.pose.compose(half_turn).advanced(straight, dt).compose(half_turn)
        error = max(abs(new.turn - old.turn) * dt / 2, self._errors[-1][1] if self._errors else 0)
        return Jump(reading.time, before, reading.pose, error)


def is_moving(velocity: Velocity) -> bool:
    return velocity.speed > MOVING[0] or abs(velocity.turn) > MOVING[1]
