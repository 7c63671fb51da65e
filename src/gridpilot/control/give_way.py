"""Slows the robot, and stops it, as something that moves comes near."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.costmap.local_view import LocalView
from gridpilot.geometry import Velocity
from gridpilot.robot.limits import approach
from gridpilot.robot.model import Robot
from gridpilot.sensors.odometry import Odometry

STANDING_GAP = 0.45  # m between the body and a person, within which the robot stands
REACTION = 2.0  # s; long, since a person closes the gap much faster than the robot does
COURTESY = 6.0  # s of standing, after which it creeps past what may be a fan or a curtain
CREEP = 0.08  # m/s
AMONG_PEOPLE, WARINESS = 0.6, 10.0  # m/s at most, for so many seconds after anything has moved
SLOWEST = 0.04  # m/s; a lower cap is a stop


class GiveWay:
    """`is_waiting` says whether the latest cap was zero."""

    def __init__(self, robot: Robot, view: LocalView, odometry: Odometry) -> None:
        self.is_waiting = False
        self._robot, self._view, self._odometry = robot, view, odometry
        self._stopped_at, self._wary_until = math.inf, -math.inf

    def speed_cap(self, velocity: Velocity, now: float) -> float:
        """The speed that people allow. A base that steers ignores those it is driving away from."""
        robot, cap = self._robot, math.inf
        if len(self._view.movers):
            self._wary_until = now + WARINESS
            movers = self._odometry.pose.inverse().place(self._view.movers)
            if not robot.holonomic:
                movers = movers[math.copysign(1, velocity.forward) * movers.real > -robot.radius]
            gap = np.abs(movers).min(initial=math.inf) - robot.radius
            cap = approach(float(gap) - STANDING_GAP, robot.max_accel / 2, REACTION)
        if cap > CREEP:
            self._stopped_at = math.inf
        elif cap < SLOWEST:
            self._stopped_at = min(self._stopped_at, now)
            cap = CREEP if now - self._stopped_at > COURTESY else 0.0
        self.is_waiting = cap == 0
        return min(cap, self._cap_among_people()) if now < self._wary_until else cap

    def _cap_among_people(self) -> float:
        """Whatever is near may be someone who is about to walk, or may hide someone."""
        gap = float(self._view.ranges.min(initial=math.inf)) - self._robot.radius
        return min(CREEP + max(gap, 0) / REACTION, AMONG_PEOPLE)
