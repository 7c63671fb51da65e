"""How fast the zones let a command be. The safety monitor asks, for every command."""

from __future__ import annotations

import math
from enum import Enum, auto

import numpy as np

from gridpilot.control.base_model import BaseModel
from gridpilot.costmap.zones import Zones
from gridpilot.geometry import Floats, Points, Pose, Velocity, as_xy
from gridpilot.robot.limits import approach

STEPS = 4  # samples of the way ahead, to each robot radius
BRAKING = 0.6  # share of the robot's deceleration that is counted on
UNDER_LIMIT = 0.97  # share of a speed limit that is driven, since no base obeys exactly
MARGIN = 0.08  # m, or half the radius, that a manoeuvre keeps from a zone, for the pose's error


class Course(Enum):
    """What a command is part of."""

    MANOEUVRE = auto()  # a recovery or the joystick; it is taken to keep to its present arc
    PATH = auto()  # a trajectory that has been checked against the zones, and slows for them
    WAY_OUT = auto()  # the same, out of the keep-out zone in which the robot stands


class ZoneGuard:
    """Poses are on the map. A zone counts as soon as any part of the body is over it."""

    def __init__(self, base: BaseModel, zones: Zones) -> None:
        self._base, self._zones = base, zones

    @property
    def has_zones(self) -> bool:
        return bool(self._zones.keepout or self._zones.speed)

    @property
    def horizon(self) -> float:
        """How far ahead a zone matters at the present speed, m."""
        base, speed = self._base, self._base.velocity.speed
        return base.planned.braking_distance(speed) / BRAKING + speed * base.latency + self._radius

    def speed_to_stay_out(self, command: Velocity, pose: Pose, course: Course) -> float:
        """The speed from which the robot can stop short of a keep-out zone.

        A robot that is too near already may come no nearer. One right inside may go anywhere.
        """
        keepout = self._zones.keepout
        if not keepout or course is Course.WAY_OUT:
            return math.inf
        is_planned = course is Course.PATH  # it will bend away in time, so look only just ahead
        need = self._radius + (0.0 if is_planned else min(MARGIN, self._radius / 2))
        length = self._radius if is_planned else self.horizon
        if not keepout.is_near(pose, length + need + self._radius / STEPS):
            return math.inf
        points, along = self._arc(command, pose, length)
        gaps = keepout.distances(points, need + along[1])
        is_nearer = gaps < np.minimum(np.maximum.accumulate(gaps), need) - 1e-6
        if not is_nearer.any():
            return math.inf
        last = is_nearer.argmax() - 1
        return self._approach(along[last] + max(gaps[last] - need, 0))

    def speed_limit(self, command: Velocity, pose: Pose, course: Course) -> float:
        """The most that the speed zones allow, here or on the command's arc."""
        zones, length = self._zones.speed, self.horizon if course is Course.MANOEUVRE else 0.0
        if not (zones and zones.is_near(pose, length + 2 * self._radius)):
            return math.inf
        return self.speed_limit_along(*self._arc(command, pose, length))

    def speed_limit_along(self, points: Points, along: Floats) -> float:
        """The speed from which it can slow for the zones at these points, `along` metres ahead.

        The points may be up to half a radius apart.
        """
        if not self._zones.speed:
            return math.inf
        top = UNDER_LIMIT * self._base.robot.max_speed
        limits = self._zones.speed.shares(points, self._radius) * top
        speeds = (
            self._approach(distance - self._radius / 2, limit)
            for distance, limit in zip(along.tolist(), limits.tolist(), strict=True)
            if limit < math.inf
        )
        return min(speeds, default=math.inf)

    @property
    def _radius(self) -> float:
        return self._base.robot.radius

    def _approach(self, distance: float, final: float = 0.0) -> float:
        base = self._base
        return approach(distance, BRAKING * base.planned.max_accel, base.latency, final)

    def _arc(self, command: Velocity, pose: Pose, length: float) -> tuple[Points, Floats]:
        """Points on the way that a command leads, and how far along each is."""
        step = self._radius / STEPS
        along = np.arange(0, length + step / 2, step)
        half_turns = along * command.turn / command.speed / 2
        chords = along * np.sinc(half_turns / math.pi) * np.exp(1j * half_turns)
        way = complex(command.forward, command.left) / command.speed
        return as_xy(pose.place(way * chords)), along
