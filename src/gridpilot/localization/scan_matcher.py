"""Corrects the drift of odometry by matching lidar scans to the map.

A Kalman filter holds the pose and the steady errors of the odometry. Each scan is fitted to the
walls, and moves the pose only in the directions that it shows.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, wrap
from gridpilot.grid.grid import BLOCKED_FROM, Grid
from gridpilot.localization._fit import Fitter
from gridpilot.sensors.scan import Scan

Matrix = NDArray[np.floating]

# Variances of x, y and yaw: of a pose placed by hand, and round each start of the wide search.
PLACED = np.diag([0.15**2, 0.15**2, 0.2**2])
BETWEEN_STARTS = np.diag([0.06**2, 0.06**2, 0.05**2])
STARTS = [
    (x, y, yaw)
    for yaw in (0.0, -0.17, 0.17)
    for x, y in ((0, 0), (0.12, 0), (0, 0.12), (-0.12, 0), (0, -0.12))
]
SEARCH_POINTS, ALL_POINTS = 50, 1000

# The steady errors: shares of the distance and of the turn, and radians of turn a metre.
BIAS_COVARIANCE = np.diag([0.03**2, 0.03**2, 0.03**2])
MAX_BIAS = 0.1
MIN_NOISE, MAX_NOISE = 0.004, 0.05  # m between a point and its wall, the map's errors included
MIN_POINTS = 8
SCANS_TO_CONFIRM = 3  # that must fix a direction which was unobservable, as along a corridor
LOST_AFTER = 1.0  # seconds of scans that contradict the map


class Fit(NamedTuple):
    """A pose that suits a scan, and the evidence for and against it."""

    pose: Pose
    information: Matrix  # what the scan tells, as an inverse covariance
    error: float  # RMS distance from the points on walls to those walls
    unseen: float  # the heading along which the scan says nothing, or NaN
    on_wall: int
    behind_wall: int  # points that no obstacle can explain


class ScanMatcher:
    """Follows one robot on a map, for one thread at a time."""

    def __init__(self, grid: Grid) -> None:
        self.set_map(grid)
        self.reset()

    def set_map(self, grid: Grid) -> None:
        """Use another map of the same place. The cost does not depend on its size."""
        self._fitter = Fitter(grid.occupancy, grid.resolution, BLOCKED_FROM)
        self._origin = grid.origin

    def reset(self) -> None:
        """Take the next guess as placed by hand: up to about 20 cm and 15 degrees out."""
        self._last: Pose | None = None
        self._found = False
        self._bias = np.zeros(3)
        self._covariance = np.zeros(
            (6, 6)
        )  # covariance of the pose, on the grid's axes, and the bias
        self._covariance[:3, :3], self._covariance[3:, 3:] = PLACED, BIAS_COVARIANCE
        self._noise = 0.015
        self._stamp = -math.inf
        self._contradicted = 0.0
        self._unseen, self._unseen_for = 0.0, 0

    @property
    def covariance(self) -> Matrix:
        """Of x, y and yaw on the map."""
        cos, sin = math.cos(self._origin.yaw), math.sin(self._origin.yaw)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        return turn @ self._covariance[:3, :3] @ turn.T

    def match(self, scan: Scan, guess: Pose) -> Pose:
        """Where the robot was on the map at the time of the scan.

        `guess` is the last answer, moved on by what odometry has measured since.

        Raises:
            NavigationError: for as long as the scans persistently contradict the map.
        """
        if not all(map(math.isfinite, guess)):
            return guess
        pose = self._predict(guess)
        beams = self._load(scan)
        if self._fitter.count >= MIN_POINTS:
            fit = self._best_fit(pose)
            agrees = self._agrees(fit, beams)
            if agrees and fit.on_wall >= MIN_POINTS:
                pose = self._correct(pose, fit)
            elapsed = min(0.25, max(0.02, scan.stamp - self._stamp))
            self._contradicted += -elapsed if agrees else elapsed
            self._contradicted = min(max(self._contradicted, 0.0), 1.5 * LOST_AFTER)
        self._stamp = scan.stamp
        if self._contradicted >= LOST_AFTER:
            self._last = guess
            reason = "the scans no longer match the map; place the robot with initialpose"
            raise NavigationError(Failure.LOST, reason)
        self._last = self._origin.compose(pose)
        return self._last

    def _load(self, scan: Scan) -> int:
        origins, directions = scan.beams(Pose())
        # Some lidars give their longest range for "nothing".
        echo = (scan.ranges > max(1e-3, scan.range_min)) & (scan.ranges < scan.range_max * 0.999)
        points = origins[echo] + scan.ranges[echo] * directions[echo]
        points = points[np.isfinite(points)]
        self._fitter.load(points.real, points.imag, scan.angle_step, scan.mount.x, scan.mount.y)
        return round(len(scan.ranges) * self._fitter.count / max(len(points), 1))

    def _predict(self, guess: Pose) -> Pose:
        """The guess on the grid's axes, less the steady errors. Grows the covariance."""
        to_grid = self._origin.inverse()
        new, old = to_grid.compose(guess), to_grid.compose(self._last or guess)
        dx, dy, turn = new.x - old.x, new.y - old.y, wrap(new.yaw - old.yaw)
        distance = math.hypot(dx, dy)
        change = np.eye(6)
        change[:3, 2:] = (-dy, dx, 0, 0), (dx, dy, 0, 0), (1, 0, turn, distance)
        slip = 0.0005**2 + 0.005**2 * distance + (0.04 * distance) ** 2
        spin = 0.001**2 + 0.02**2 * (distance + abs(turn)) + (0.1 * turn) ** 2
        self._covariance = change @ self._covariance @ change.T
        self._covariance.flat[::7] += slip, slip, spin, *[2e-6 * distance] * 3
        return Pose(*(new + change[:3, 3:] @ self._bias).tolist())

    def _best_fit(self, expected: Pose) -> Fit:
        """The fit near the expected pose, unless a wider search finds a clearly better one."""
        covariance = self._covariance[:3, :3].copy()
        if not self._found:
            return self._search(expected, covariance)
        near = self._fit(expected, covariance, expected, np.linalg.inv(covariance))
        if near.behind_wall < 0.05 * self._fitter.count:
            return near
        far = self._search(expected, covariance + PLACED)
        if far.behind_wall < near.behind_wall / 2 and far.on_wall > 1.05 * near.on_wall:
            self._covariance[:3, :3] += PLACED  # pushed, or a wheel slipped
            return far
        return near

    def _search(self, expected: Pose, covariance: Matrix) -> Fit:
        """Fit a few of the points from each of several starts, then all from the best."""
        precision, unused = np.linalg.inv(covariance), np.empty((3, 3))

        def attempt(offset: tuple[float, float, float]) -> tuple[float, Pose]:
            start = expected.x + offset[0], expected.y + offset[1], expected.yaw + offset[2]
            *found, score, _ = self._fitter.fit(
                start, BETWEEN_STARTS, expected, precision, self._noise, SEARCH_POINTS, unused
            )
            pose = Pose(*found)
            return score - 0.2 * (pose.distance(expected) + abs(pose.yaw - expected.yaw)), pose

        return self._fit(max(map(attempt, STARTS))[1], BETWEEN_STARTS / 4, expected, precision)

    def _fit(self, start: Pose, covariance: Matrix, expected: Pose, precision: Matrix) -> Fit:
        information = np.empty((3, 3))
        *pose, _, error = self._fitter.fit(
            start, covariance, expected, precision, self._noise, ALL_POINTS, information
        )
        evidence = self._fitter.judge(pose, 4 * self._noise)
        return Fit(Pose(*pose), information, error, self._fitter.unseen, *evidence)

    def _agrees(self, fit: Fit, beams: int) -> bool:
        """Whether obstacles that are not on the map could explain the rest of the scan."""
        points = self._fitter.count
        sees_through_walls = fit.behind_wall > max(1.2 * fit.on_wall, 0.03 * beams)
        mostly_off_walls = points > 0.75 * beams and fit.on_wall < 0.2 * points
        return not (sees_through_walls or mostly_off_walls)

    def _correct(self, expected: Pose, fit: Fit) -> Pose:
        """The pose after a fit that is believed. Updates the bias, the covariance and the noise."""
        covariance = self._covariance
        shift = covariance[:, :3] @ np.linalg.solve(
            covariance[:3, :3], np.subtract(fit.pose, expected)
        )
        precision = np.linalg.inv(covariance)
        precision[:3, :3] += fit.information
        learnt = covariance - np.linalg.inv(precision)
        self._unseen_for -= 1
        if not math.isnan(fit.unseen):
            self._unseen, self._unseen_for = fit.unseen, SCANS_TO_CONFIRM
        if self._unseen_for > 0:
            # In a corridor the distance along it cannot be observed, but noise would seem to
            # measure it. So that distance, and the scale error of the wheels, are not updated.
            along = math.cos(self._unseen), math.sin(self._unseen)
            frozen = np.diag([0.0, 0, 0, 1, 0, 0])
            frozen[:2, :2] = np.outer(along, along)
            shift -= frozen @ shift
            learnt -= frozen @ learnt @ frozen
        self._covariance = covariance - (learnt + learnt.T) / 2
        self._bias = (self._bias + shift[3:]).clip(-MAX_BIAS, MAX_BIAS)
        self._noise += 0.3 * (min(max(1.5 * fit.error, MIN_NOISE), MAX_NOISE) - self._noise)
        self._found = True
        return Pose(*(expected + shift[:3]).tolist())
