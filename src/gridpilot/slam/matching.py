"""Finds where points lie on surfels: near a guess, or anywhere in a window round it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization.view import Matrix
from gridpilot.slam._icp import icp
from gridpilot.slam._surfels import Surfels
from gridpilot.slam._votes import votes

STEP = 1.5  # tolerances between the shifts that a search tries
MOST_STEPS = 200  # on each side
VOTERS, WALLS = 150, 1500  # the most points and surfels that a search uses
LEVER = 50  # steps; the yaws are so close that a point up to so far out moves by one
PEAKS = 6


class Match(NamedTuple):
    pose: Pose
    inliers: float  # the number of points on surfels
    information: Matrix  # what they tell of x, y and yaw, as an inverse covariance


def match(
    surfels: Surfels,
    points: Matrix,
    start: Pose,
    expected: Pose | None = None,
    covariance: Matrix | None = None,
) -> Match:
    """The best pose within about two tolerances of `start`, by ICP.

    The prior is the `expected` pose with its covariance; by default, a weak one.
    """
    unit, expected = surfels.tolerance, expected or start
    covariance = np.diag([unit**2, unit**2, 0.05**2]) if covariance is None else covariance
    start = Pose(start.x, start.y, expected.yaw + wrap(start.yaw - expected.yaw))
    x, y, yaw, inliers, information = icp(surfels, points, start, expected, covariance)
    return Match(Pose(x, y, wrap(yaw)), inliers, information)


def search(
    surfels: Surfels, points: Matrix, guess: Pose, metres: float, turn: float
) -> list[Match]:
    """The distinct poses within a window round `guess` that fit well, best first."""
    if not len(points):
        return []
    size = STEP * surfels.tolerance
    steps = min(math.ceil(metres / size), MOST_STEPS)
    voters, walls = thinned(points, VOTERS), thinned(surfels.points(), WALLS)
    walls[:, :2] -= guess[:2]
    lever = float(np.percentile(np.hypot(voters[:, 0], voters[:, 1]), 75)) + size
    turn = min(turn, math.pi)
    yaws = guess.yaw + np.linspace(-turn, turn, 2 * math.ceil(turn * min(lever / size, LEVER)) + 1)
    tally, best_yaws = votes(voters, walls, yaws, size, 2 * steps + 1)
    least = tally.max() / 2
    matches: list[Match] = []
    while len(matches) < PEAKS and tally.max() > least:
        row, col = divmod(int(tally.argmax()), len(tally))
        tally[max(row - 2, 0) : row + 3, max(col - 2, 0) : col + 3] = 0
        x, y = guess.x + (col - steps) * size, guess.y + (row - steps) * size
        matches.append(match(surfels, points, Pose(x, y, float(yaws[best_yaws[row, col]]))))
    return sorted(matches, key=lambda each: -each.inliers)


def thinned(points: Matrix, most: int) -> Matrix:
    return points[:: len(points) // (most + 1) + 1].copy()
