"""Learns how a base answers its commands: after a dead time, with a first-order lag and a gain.

The commands are replayed with every pair of delay and lag, and the motion that each pair gives is
compared with the odometry's poses. Twists are not used: many bases report them noisy or averaged.
One such comparison, over a tenth of a second or two, is called a lesson.
"""

from __future__ import annotations

import math

import numpy as np

from gridpilot.control._history import CommandHistory
from gridpilot.control._model_fit import ModelFit
from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.robot.model import Robot

DELAYS, LAGS = np.arange(50) * 0.01, np.arange(7) * 0.05  # s; those that are tried
PRIOR = -(DELAYS + 2 * LAGS[:, None]) / 0.1  # with little to go on, a prompt base is likeliest
GAINS = 0.35, 1.7  # the least and the most that is believed
TIGHT = 0.25  # robot radius / bend radius; only a tighter bend shows the turning gain
STEADY_MEMORY = 0.98  # the share of its weight that steady driving keeps at each lesson
FIT_WEIGHT = 10  # lessons of steady driving that the fitted gain is worth
GAIN_SPREAD = 0.25  # the standard deviation of the gain among bases
LEAST_MOTION = 0.03  # robot radii, or rad; less says little about the gain even with no noise
NOISE_LESSONS = 30  # over which the noise of the odometry's poses is averaged


class Response:
    """Record the commands in `history`, which also predicts from what has been learnt.

    Attributes:
        delay, lag: in seconds.
        gain: the share of the commanded motion that is made, when driving and when turning.
        is_unanswered: whether commands are under way to a base that has yet to move at all.
    """

    def __init__(self, robot: Robot) -> None:
        self.history = CommandHistory(LAGS)
        self._robot = robot
        self.is_unanswered = self._has_driven = self._has_turned = False
        self._was_held = False  # in the last lesson it was commanded, and did not move
        self._noise, self._lessons = 0.0, 0  # the variance of the distance that a lesson measures
        self.delay, self._lag_index, self._fitted_gain = 0.02, 0, (1.0, 1.0)
        self._steady_gains = self._steady_count = 0.0  # fading sums
        self._forget()
        self._publish()

    def learn(self, start: float, end: float, expected: Velocity, moved: Velocity) -> None:
        """Take in the motion that the history expected between two times, and that was made."""
        self._measure_noise(expected, moved)
        # A robot that is pressed against a wall can still turn.
        is_pressed = expected.speed > 0.002 and not moved.speed
        has_moved = any(moved) and not (is_pressed and self._has_driven)
        if has_moved:
            self.is_unanswered = False
            if not self._was_held:  # a base that has just come free says nothing of its delay
                self._learn_from_motion(start, end, expected, moved)
        elif not (self._has_driven or self._has_turned):
            # Until its first motion, a base that stands may only be late.
            self._wait_for_first_motion(start, end)
        self._was_held = not (has_moved or self.may_be_late) and any(expected)
        self._publish()

    def start_again(self) -> None:
        """Keep the estimates, but none of the commands and lessons that they came from."""
        self.history = CommandHistory(LAGS)
        self._forget()
        self._publish()

    @property
    def may_be_late(self) -> bool:
        """Whether a delay can still explain why the base has not begun to move."""
        return self.is_unanswered and self.delay < DELAYS.item(-1)

    def _measure_noise(self, expected: Velocity, moved: Velocity) -> None:
        """No delay or gain explains motion across the commanded direction, so that is noise."""
        way = math.atan2(expected.left, expected.forward)
        across = moved.left * math.cos(way) - moved.forward * math.sin(way)
        self._lessons = min(self._lessons + 1, NOISE_LESSONS)
        self._noise += (across * across - self._noise) / self._lessons

    def _learn_from_motion(
        self, start: float, end: float, expected: Velocity, moved: Velocity
    ) -> None:
        """Commands that change show the delay and the lag. Steady ones show the gain best."""
        drives, turns = self.history.has_changed(end)
        self._steady_gains *= STEADY_MEMORY
        self._steady_count *= STEADY_MEMORY
        if not drives and (distance := expected.speed) > 0.001:
            along = (moved.forward * expected.forward + moved.left * expected.left) / distance
            weight = distance**2 / (distance**2 + self._noise)
            self._steady_gains += weight * min(max(along / distance, 0), 2 * GAINS[1])
            self._steady_count += weight
        # In a wide bend the turn is mostly feedback against drift, and would seem to do nothing.
        robot = self._robot
        turns = turns and (robot.holonomic or abs(moved.turn) * robot.radius > TIGHT * moved.speed)
        if drives or turns:
            predicted = self.history.replay(start, end, DELAYS)
            if drives:
                self._fit_driving(predicted, moved)
            if turns:
                self._fit_turning(predicted, moved)
            self._has_driven |= drives
            self._has_turned |= turns
            self._average_the_models()

    def _wait_for_first_motion(self, start: float, end: float) -> None:
        """Until the base moves, every delay that would have shown motion by now is too short."""
        predicted = self.history.replay(start, end, DELAYS)
        (too_short,) = np.nonzero(np.abs(predicted[:, 0]).max(axis=0) > 1e-9)
        self.is_unanswered = bool(too_short.size)
        self.delay = DELAYS.item(too_short.max(initial=2))
        if self.may_be_late:
            self._fit_driving(predicted, STILL)
            self._fit_turning(predicted, STILL)
        elif self._driving.count:  # no delay explains it: the base is held, or has a wide deadband
            self._forget()

    def _fit_driving(self, predicted: np.ndarray, moved: Velocity) -> None:
        """The ridge keeps the gain near 1 until the motion stands out from the noise."""
        ridge = (LEAST_MOTION * self._robot.radius) ** 2 + self._noise / GAIN_SPREAD**2
        self._driving.add(predicted[:2], moved[:2], ridge)

    def _fit_turning(self, predicted: np.ndarray, moved: Velocity) -> None:
        self._turning.add(predicted[2:], moved[2:], LEAST_MOTION**2)

    def _forget(self) -> None:
        self._driving, self._turning = ModelFit(PRIOR.shape, *GAINS), ModelFit(PRIOR.shape, *GAINS)

    def _average_the_models(self) -> None:
        """Average the delays, lags and gains of all the models, weighted by their likelihood.

        The history can only predict with one of LAGS, so what is left over goes into the delay.
        """
        scores = PRIOR + self._driving.scores + self._turning.scores
        weights = np.exp((scores - scores.max()).clip(min=-30))
        weights /= weights.sum()
        delay, lag = float(weights.sum(axis=0) @ DELAYS), float(weights.sum(axis=1) @ LAGS)
        self._lag_index = round(lag / LAGS.item(1))
        self.delay = max(delay + lag - LAGS.item(self._lag_index), 0.0)
        drive, turn = (float(np.vdot(weights, fit.gains)) for fit in (self._driving, self._turning))
        self._fitted_gain = drive, turn

    def _publish(self) -> None:
        drive, turn = self._fitted_gain
        drive = (FIT_WEIGHT * drive + self._steady_gains) / (FIT_WEIGHT + self._steady_count)
        drive = min(max(drive, GAINS[0]), GAINS[1])
        # Until both have been seen, one gain stands in for the other. Weak turning may be mere
        # scrubbing, though, and is no reason to drive harder.
        if not self._has_turned:
            turn = drive
        elif not self._has_driven:
            drive = max(turn, 1.0)
        self.lag, self.gain = LAGS.item(self._lag_index), (drive, turn)
        self.history.assume(self.delay, self._lag_index, drive, turn)


def motion_between(before: Pose, after: Pose) -> Velocity:
    """How far a robot drove forwards and to the left, and turned, on an arc between two poses."""
    x, y = after.x - before.x, after.y - before.y
    turn = wrap(after.yaw - before.yaw)
    cos, sin = math.cos(before.yaw + turn / 2), math.sin(before.yaw + turn / 2)
    arc = turn / 2 / math.sin(turn / 2) if abs(turn) > 1e-6 else 1.0  # its length over the chord's
    return Velocity((x * cos + y * sin) * arc, (y * cos - x * sin) * arc, turn)
