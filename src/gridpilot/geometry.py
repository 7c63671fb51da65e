"""Poses and velocities in the plane: metres, radians and seconds, x right and y up."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Points = NDArray[np.float64]  # (n, 2) positions
ComplexPoints = NDArray[np.complex128]  # positions as x + iy, which a product turns
FARTHEST = 1e8  # m; more than any map's coordinates
_make = tuple.__new__  # makes a named tuple in half the time that its class takes


def wrap(angle: float) -> float:
    """The same direction as an angle in [-pi, pi]."""
    return math.remainder(angle, math.tau)


def as_xy(places: ComplexPoints) -> Points:
    return np.ascontiguousarray(places).view(np.float64).reshape(-1, 2)


class Velocity(NamedTuple):
    """Speed forwards, to the left and anticlockwise, in the robot's own frame."""

    forward: float = 0.0
    left: float = 0.0
    turn: float = 0.0

    @property
    def speed(self) -> float:
        return math.hypot(self.forward, self.left)


STILL = Velocity()


class Pose(NamedTuple):
    """A position and heading; equally, the transform out of the frame that stands there."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def compose(self, local: Pose) -> Pose:
        """Where `local`, given in this pose's frame, lies in the outer frame."""
        x, y, yaw = self
        cos, sin = math.cos(yaw), math.sin(yaw)
        ahead, left, turn = local
        x, y = x + cos * ahead - sin * left, y + sin * ahead + cos * left
        return _make(Pose, (x, y, math.remainder(yaw + turn, math.tau)))

    def place(self, local: ComplexPoints) -> ComplexPoints:
        """Where places that are given in this pose's frame lie in the outer frame."""
        return local * complex(math.cos(self.yaw), math.sin(self.yaw)) + complex(self.x, self.y)

    def place_xy(self, local: Points) -> Points:
        """The same for (n, 2) positions."""
        return as_xy(self.place(local[:, 0] + 1j * local[:, 1]))

    def turned(self, yaw: float | None) -> float | None:
        """The same for a heading, if there is one."""
        return None if yaw is None else wrap(self.yaw + yaw)

    def advanced(self, velocity: Velocity, seconds: float) -> Pose:
        """The pose after moving at `velocity` for a short while."""
        forward, left, turn = velocity
        return self.compose(Pose(forward * seconds, left * seconds, turn * seconds))

    def towards(self, other: Pose, share: float) -> Pose:
        """The pose that lies this share of the way to another."""
        x, y, yaw = self
        turn = share * wrap(other.yaw - yaw)
        return Pose(x + share * (other.x - x), y + share * (other.y - y), wrap(yaw + turn))

    def inverse(self) -> Pose:
        x, y, yaw = self
        cos, sin = math.cos(yaw), math.sin(yaw)
        return _make(Pose, (-cos * x - sin * y, sin * x - cos * y, -yaw))

    def distance(self, other: Pose | Goal) -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def is_near(self, other: Pose, metres: float, radians: float) -> bool:
        return self.distance(other) < metres and abs(wrap(self.yaw - other.yaw)) < radians


class Goal(NamedTuple):
    """Where to go. Without a yaw, any final heading will do."""

    x: float
    y: float
    yaw: float | None = None

    @property
    def is_finite(self) -> bool:
        return all(map(math.isfinite, (self.x, self.y, self.yaw or 0)))

    def out_of(self, frame: Pose) -> Goal:
        """Where this goal, given in the frame that stands at `frame`, lies in the outer frame."""
        x, y, _ = frame.compose(Pose(self.x, self.y))
        return Goal(x, y, frame.turned(self.yaw))


def pose_text(pose: Pose | Goal) -> str:
    """X,Y or X,Y,YAW to a millimetre, as the commands take it."""
    return ",".join(f"{round(value, 3) + 0.0:.11g}" for value in pose if value is not None)
