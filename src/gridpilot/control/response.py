"""Learns how a base answers its commands: after a dead time, with a first-order lag and a gain.

The commands are replayed with every pair of delay and lag, and the motion that each pair gives is
compared with the odometry's poses. Twists are not used: many bases report them noisy or averaged.
"""

from __future__ import annotations

import math

import numpy as np

from gridpilot.control._history import CommandHistory
from gridpilot.control._model_fit import ModelFit
from gridpilot.geometry import Pose, Velocity, wrap

DELAYS, LAGS = np.arange(50) * 0.01, np.arange(7) * 0.05  # s; those that are tried
PRIOR = -(DELAYS + 2 * LAGS[:, None]) / 0.1  # with little to go on, a prompt base is likeliest
TIGHT = 0.25  # the robot's radius over a bend's, from which a turn shows its gain


class Response:
    """Record the commands in `history`, which also predicts from what has been learnt.

    Attributes:
        delay, lag: in seconds.
        gain: the share of the commanded motion that is made, when driving and when turning.
        is_unanswered: whether commands are under way to a base that has yet to move at all.
    """

    def __init__(self, radius: float) -> None:
        self.history = CommandHistory(LAGS)
        self.is_unanswered, self._radius = False, radius
        self._driving = ModelFit(PRIOR.shape, doubt=0.01**2)
        self._turning = ModelFit(PRIOR.shape, doubt=0.045**2)
        self._assume(0.02, 0, 1.0, 1.0)

    def learn(self, start: float, end: float, motion: Velocity) -> None:
        """Take in how far the robot drove and turned between two times."""
        if not any(motion):  # stuck, or not started: that says nothing of the gain
            if not (self._driving.count or self._turning.count):
                self._wait_for_first_motion(end)
            return
        self.is_unanswered = False
        # Steady commands hide the delay. In a wide bend the turn is mostly feedback against
        # drift, which would look like a turn with no effect.
        drives, turns = self.history.has_changed(end)
        turns = turns and abs(motion.turn) * self._radius > TIGHT * motion.speed
        if drives or turns:
            predicted = self.history.replay(start, end, DELAYS)
            if drives:
                self._driving.add(predicted[:2], motion[:2])
            if turns:
                self._turning.add(predicted[2:], motion[2:])
            self._average_the_models()

    def _wait_for_first_motion(self, now: float) -> None:
        """Until the base has been seen to move, all the commands so far are still under way."""
        unanswered = self.history.replay(now - DELAYS[-1], now, DELAYS)[:, 0]
        (since,) = np.nonzero(np.abs(unanswered).max(axis=0) > 1e-9)
        self.is_unanswered = bool(since.size)
        self._assume(float(DELAYS[max(since.max(initial=0), 2)]), 0, 1.0, 1.0)

    def _average_the_models(self) -> None:
        """Each is weighted by how likely it is."""
        scores = PRIOR + self._driving.scores + self._turning.scores
        weights = np.exp((scores - scores.max()).clip(min=-30))
        weights /= weights.sum()
        delay, lag = float(weights.sum(axis=0) @ DELAYS), float(weights.sum(axis=1) @ LAGS)
        drive, turn = (float(np.vdot(weights, fit.gains)) for fit in (self._driving, self._turning))
        # Until both have been seen, one gain stands in for the other.
        if not self._turning.count:
            turn = drive
        elif not self._driving.count:
            drive = max(turn, 1.0)
        lag_index = round(lag / LAGS[1])
        self._assume(max(delay + lag - LAGS.item(lag_index), 0.0), lag_index, drive, turn)

    def _assume(self, delay: float, lag_index: int, drive: float, turn: float) -> None:
        self.delay, self.lag, self.gain = delay, LAGS.item(lag_index), (drive, turn)
        self.history.assume(delay, lag_index, drive, turn)


def motion_between(before: Pose, after: Pose) -> Velocity:
    """How far a robot drove forwards and to the left, and turned, on an arc between two poses."""
    x, y = after.x - before.x, after.y - before.y
    turn = wrap(after.yaw - before.yaw)
    cos, sin = math.cos(before.yaw + turn / 2), math.sin(before.yaw + turn / 2)
    arc = turn / 2 / math.sin(turn / 2) if turn else 1.0  # its length over the chord's
    return Velocity((x * cos + y * sin) * arc, (y * cos - x * sin) * arc, turn)
