"""Checks, step by step, that a base does exactly what it is told, and does it at once."""

from __future__ import annotations

import math

from gridpilot.control.response import motion_between
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.robot.limits import within_limits
from gridpilot.robot.model import Robot

TOLERANCE = 0.002, 0.005  # m/s, and a share of the speed, by which the body's rim may be out
PROBATION = 100  # changes of speed that must be followed exactly, after one step that was not


class Obedience:
    """Between two readings of odometry, a prompt base goes from one command to the next.

    Its mean velocity then lies between those two. Delay, lag, slip, a wrong gain and noise all
    break that rule, and do so in the first step of a drive, while the robot is still slow.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._command = self._reached = STILL  # the last one, and the velocity at the last reading
        self._sent = 0  # commands since that reading
        self._reading = -math.inf, Pose()
        self._probation = 0

    @property
    def is_exact(self) -> bool:
        return not self._probation

    def on_command(self, command: Velocity) -> None:
        self._command, self._sent = command, self._sent + 1

    def on_reading(self, time: float, pose: Pose, since: float) -> None:
        """Take in odometry, which has been unbroken `since` that time."""
        start, before = self._reading
        if time == start:
            return
        sent, self._sent, self._reading = self._sent, 0, (time, pose)
        if not since <= start < time:
            self._reached = self._command
            return
        first, dt = self._reached, time - start
        last = self._reached = within_limits(self._robot, first, self._command, dt)
        if not (any(first) or any(last)):
            return
        forward, left, turn = (part / dt for part in motion_between(before, pose))
        error = _outside(forward, first.forward, last.forward) + abs(left)
        error += self._robot.radius * _outside(turn, first.turn, last.turn)
        if sent > 1 or error > TOLERANCE[0] + TOLERANCE[1] * last.speed:
            self._probation = PROBATION
        elif self._probation and abs(last.forward - first.forward) > 2 * TOLERANCE[0]:
            self._probation -= 1


def _outside(value: float, one: float, other: float) -> float:
    """How far a value is from lying between two others."""
    return max(min(one, other) - value, value - max(one, other), 0.0)
