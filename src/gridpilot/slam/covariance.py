"""Arithmetic on the covariance of a pose: of its x, y and yaw."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix


def turned(covariance: Matrix, yaw: float) -> Matrix:
    """The covariance in an outer frame, in which its own frame has this heading."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    turn = np.array(((cos, -sin, 0), (sin, cos, 0), (0, 0, 1)))
    return turn @ covariance @ turn.T


def carried(covariance: Matrix, start: Pose, end: Pose) -> Matrix:
    """The covariance after an exact move: an error in heading becomes one in position."""
    lever = np.array(((1, 0, start.y - end.y), (0, 1, end.x - start.x), (0, 0, 1)))
    return lever @ covariance @ lever.T


def fused(covariance: Matrix, information: Matrix) -> Matrix:
    """The covariance after a measurement with this inverse covariance."""
    return np.linalg.inv(np.linalg.inv(covariance) + information)
