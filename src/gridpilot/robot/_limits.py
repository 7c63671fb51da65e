"""The arithmetic of the robot's limits that every control step needs. See `limits`."""

from typing import Any

import cython
from cython.cimports.libc.math import fabs, hypot, sqrt

from gridpilot.geometry import Velocity


def approach(
    distance: cython.double, accel: cython.double, reaction: cython.double, final: cython.double = 0
) -> float:
    """The speed from which, after `reaction` seconds, braking reaches `final` in `distance`."""
    lost: cython.double = accel * reaction
    return max(sqrt(lost * lost + final * final + 2 * accel * max(distance, 0)) - lost, final)


@cython.ccall
@cython.exceptval(check=False)
def clamp(value: cython.double, limit: cython.double) -> cython.double:
    return -limit if value < -limit else limit if value > limit else value


def within_limits(robot: Any, last: Any, wanted: Any, dt: cython.double) -> Velocity:
    """The command nearest to `wanted` that may follow `last` after `dt`. Steering comes first."""
    max_speed: cython.double = robot.max_speed
    most_change: cython.double = robot.max_accel * dt
    half_track: cython.double = robot.track / 2
    last_forward: cython.double = last.forward
    last_left: cython.double = last.left
    last_turn: cython.double = last.turn
    forward: cython.double = wanted.forward
    left: cython.double = wanted.left
    turn: cython.double = wanted.turn

    turn = last_turn + clamp(turn - last_turn, robot.max_turn_accel * dt)
    turn = clamp(turn, robot.max_turn_rate)
    if half_track:
        slowest: cython.double = max(hypot(last_forward, last_left) - most_change, 0)
        turn = clamp(turn, max(max_speed - slowest, 0) / half_track)
    top: cython.double = max(max_speed - fabs(turn) * half_track, 0)
    speed: cython.double = hypot(forward, left)
    if speed > top:
        forward, left = forward * top / speed, left * top / speed
    change: cython.double = hypot(forward - last_forward, left - last_left)
    if change > most_change:
        forward = last_forward + (forward - last_forward) * most_change / change
        left = last_left + (left - last_left) * most_change / change
    speed = hypot(forward, left)
    if half_track and speed > top:  # the turn has lowered `top`
        forward, left = forward * top / speed, left * top / speed
    return tuple.__new__(Velocity, (forward, left, turn))
