"""The robot's limits: how much of each a plan may use, and how to hold a command to them."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Velocity
from gridpilot.robot._limits import approach as approach
from gridpilot.robot._limits import clamp as clamp
from gridpilot.robot._limits import within_limits as within_limits
from gridpilot.robot.model import Robot


class FlatOut(Robot):
    """The limits of a racer whose pose is exact, and whose base does just what it is told.

    Little then has to be left for feedback, so its plans use more of each limit and of each gap.
    """


def flat_out(robot: Robot) -> FlatOut:
    return FlatOut(**asdict(robot))


class Shares(NamedTuple):
    """The share of each limit that a plan uses. The rest is left for feedback."""

    along: float
    across: float
    turn_rate: float
    turn_accel: float  # for a changing bend
    turn_speeding: float = 0.45  # more of the same, for speeding up or braking within a bend


STEERING = Shares(along=0.85, across=0.85, turn_rate=0.85, turn_accel=0.45)
SLIDING = Shares(along=0.65, across=0.55, turn_rate=0.85, turn_accel=0.45)  # they add as vectors
FLAT_OUT = Shares(along=0.98, across=0.98, turn_rate=0.9, turn_accel=0.75, turn_speeding=0.35)
SPIN = 0.8  # share of the turning acceleration used on the spot
CRAWL = 0.04  # m/s, allowed however near a wall is
FLAT_OUT_ASKEW = 0.04  # rad by which an exact base may be off its heading
GAPS = 4  # times the gap to a wall that the robot may drive before it has corrected an error
LEAD_IN = 0.25  # m by which that distance grows with each metre before a narrow place
STEERING_TIME = 0.08  # s that a correction takes, on top of the latency
LAG_ERROR = 0.15  # share of the radius by which lagging motors may take the robot off its line


def shares(robot: Robot) -> Shares:
    if isinstance(robot, FlatOut):
        return FLAT_OUT
    return SLIDING if robot.holonomic else STEERING


def weakened(robot: Robot, drive_gain: float, turn_gain: float) -> Robot:
    """The limits of a base that gives only these shares of its commands. More does not count."""
    drive, turn = min(drive_gain, 1), min(turn_gain, 1)
    if drive == turn == 1:
        return robot
    return _with(
        robot,
        max_speed=robot.max_speed * drive,
        max_accel=robot.max_accel * drive,
        max_turn_rate=robot.max_turn_rate * turn,
        max_turn_accel=robot.max_turn_accel * turn,
        track=robot.track * drive / turn,
    )


def gentle_enough(robot: Robot, lag: float) -> Robot:
    """Lag rounds off every change of velocity, by half the acceleration times the lag squared."""
    accel = 2 * LAG_ERROR * robot.radius / lag**2 if lag else math.inf
    return _with(robot, max_accel=accel) if accel < robot.max_accel else robot


def _with(robot: Robot, **limits: float) -> Robot:
    """A copy with other limits, each kept within the range that a robot file may have."""
    for each in robot.describe():
        if each.name in limits:
            limits[each.name] = min(max(limits[each.name], each.low), each.high)
    return robot.changed(limits)


def speed_near_walls(
    robot: Robot, s: NDArray[np.float64], spare: NDArray[np.float64], latency: float
) -> NDArray[np.float64]:
    """The speed for the gap beside the body at each distance `s` along a line.

    The robot covers some distance before it can react to an error. Over that distance a wrong
    heading moves it sideways in proportion, and a slipping wheel by the square; both must stay
    within the gap. Errors take a while to die away, so the robot slows well before a narrow place.
    """
    spare = np.maximum(spare, 0)
    if isinstance(robot, FlatOut):
        return CRAWL + spare / (FLAT_OUT_ASKEW * latency)
    blind = np.minimum(GAPS * spare, np.sqrt(6 * spare * robot.wheel_spacing))  # that distance
    ramp = LEAD_IN * s
    blind = np.minimum.accumulate((blind + ramp)[::-1])[::-1] - ramp
    return CRAWL + blind / (latency + STEERING_TIME)


def wheel_speed(robot: Robot, velocity: Velocity) -> float:
    """The speed of the faster wheel, which is what `max_speed` limits."""
    return velocity.speed + abs(velocity.turn) * robot.track / 2


def spin_rate(robot: Robot) -> float:
    """The fastest turn on the spot."""
    wheels = 2 * robot.max_speed / robot.track if robot.track else math.inf
    return min(robot.max_turn_rate, wheels)


def spin_time(robot: Robot, angle: float) -> float:
    """Seconds to turn on the spot by this angle, from rest to rest."""
    accel = SPIN * robot.max_turn_accel
    peak = min(spin_rate(robot), math.sqrt(accel * angle)) + 1e-9
    return angle / peak + peak / accel
