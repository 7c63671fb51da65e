"""Follows one pose from scan to scan, correcting the drift of odometry against the map.

A Kalman filter holds the pose, the depth of surfaces in the map's walls, and the steady errors of
the odometry. Each scan moves the pose only in the directions that it shows.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization._faces import Faces
from gridpilot.localization.view import Fit, Matrix, View

# Variances of x, y and yaw: of a pose placed by hand, and round each start of a wider fit.
PLACED = np.diag([0.15**2, 0.15**2, 0.2**2])
BETWEEN_STARTS = np.diag([0.06**2, 0.06**2, 0.05**2])
OFFSETS = [
    Pose(x, y, yaw)
    for yaw in (0.0, -0.17, 0.17)
    for x, y in ((0, 0), (0.12, 0), (0, 0.12), (-0.12, 0), (0, -0.12))
]
FEW_POINTS = 40

# Variances of the depth, and of odometry's steady errors: shares of the distance and of the turn,
# and radians of turn a metre.
UNLEARNT = 0.4**2, 0.03**2, 0.03**2, 0.03**2
LOWEST, HIGHEST = np.array([-0.2, -0.1, -0.1, -0.1]), np.array([1.2, 0.1, 0.1, 0.1])
MIN_ROUGHNESS, MAX_ROUGHNESS = 0.004, 0.035  # m between the true walls and the map's
# Odometry's random error is learnt from the corrections, whose squares understate it so many times.
JITTER, ERRATIC = 3.0, 0.03  # odometry with over ERRATIC metres of it a scan is hardly trusted
# With under this share of the beams on walls, and over this misfit, the pose may rest on furniture
# that has been moved. It then has this much more deviation, m.
LITTLE_SUPPORT, MUCH_MISFIT, MOVED_FURNITURE = 0.15, 0.2, 0.1
SCANS_TO_CONFIRM = 3  # that must fix a direction which was unobservable, as along a corridor
SUSPECT_MISFIT, SUSPECT_CHANGE = 0.04, 0.06  # a rise, and a share, that call odometry into question


class Match(NamedTuple):
    fit: Fit
    misfit: float  # against the map
    change: float  # against the scan before

    def is_clearly_better(self, other: Match, is_erratic: bool) -> bool:
        """Unless odometry `is_erratic` the scan before must agree, or furniture that has moved
        could draw the pose to it."""
        steadier, closer = other.change - self.change, other.misfit - self.misfit
        has_more_wall = self.fit.on_walls > 1.15 * other.fit.on_walls + 0.02
        if is_erratic:
            return self.fit.on_walls > other.fit.on_walls and max(closer, closer + steadier) > 0.03
        return has_more_wall and closer > 0 and steadier > 0.01 and closer + steadier > 0.05


class ScanMatcher:
    """It never gives up: `misfit` and `change` say how well the latest scan went.

    Attributes:
        pose, odometry: where the robot was at the latest scan, on the map and by odometry.
        misfit, change: as in View. `usual_misfit` is the mean of the last few scans before it.
    """

    def __init__(
        self, pose: Pose, odometry: Pose, covariance: Matrix = PLACED, view: View | None = None
    ) -> None:
        """`view` is the scan from which the pose was found, if it was not placed by hand."""
        self.pose, self.odometry, self._view = pose, odometry, view
        self.misfit = self.usual_misfit = self.change = 0.0
        self._covariance = np.diag([0.0, 0, 0, *UNLEARNT])
        self._covariance[:3, :3] = covariance
        self._learnt = np.zeros(4)  # the depth and the steady errors
        self._roughness, self._support = 0.015, 1.0
        self._jitter = np.zeros(2)  # mean squares of the recent corrections, in m and rad
        self._step = Pose()  # between the last two scans
        self._has_matched = False
        self._unseen, self._unseen_for = 0.0, 0

    @property
    def map_to_odom(self) -> Pose:
        return self.pose.compose(self.odometry.inverse())

    @property
    def covariance(self) -> Matrix:
        """Of x, y and yaw. No number of scans makes a pose better than the walls it rests on."""
        is_flimsy = self._support < LITTLE_SUPPORT and self.usual_misfit > MUCH_MISFIT
        floor = MOVED_FURNITURE if is_flimsy else 0.7 * self._roughness
        return self._covariance[:3, :3] + np.diag([1, 1, 0]) * floor**2

    def match(self, view: View, faces: Faces) -> Pose:
        """Where the robot was on the map at the time of the scan."""
        before, step = self.pose, self.odometry.inverse().compose(view.odometry)
        expected = self._predict(step)
        self.usual_misfit += 0.3 * (self.misfit - self.usual_misfit)
        if view.has_echoes:
            fit, self.misfit, self.change = self._best_match(view, faces, expected, step)
            self._support += 0.3 * (fit.on_walls * view.share_of_echoes - self._support)
            self.pose = self._correct(expected, fit)
        else:
            self.pose = expected
            self.misfit, self.change = view.misfit(faces, expected), self._change(view, expected)
        if not self._has_matched:
            self.usual_misfit, self._has_matched = self.misfit, view.has_echoes
        self.odometry, self._view = view.odometry, view
        self._step = before.inverse().compose(self.pose)
        return self.pose

    def shift(self, transform: Pose) -> None:
        """Move the pose, which has been found to be a little way off."""
        self.pose = transform.compose(self.pose)
        self._covariance[:3, :3] += BETWEEN_STARTS / 4

    def _predict(self, step: Pose) -> Pose:
        """The pose after odometry's step, less its steady errors. Grows the covariance."""
        old, new = self.pose, self.pose.compose(step)
        dx, dy, turn = new.x - old.x, new.y - old.y, step.yaw
        distance = math.hypot(dx, dy)
        change = np.eye(7)
        change[:3, 2:] = (-dy, 0, dx, 0, 0), (dx, 0, dy, 0, 0), (1, 0, 0, turn, distance)
        slip, spin = self._jitter * min(20 * (distance + abs(turn)), 1)
        slip += 0.0005**2 + 0.005**2 * distance + (0.04 * distance) ** 2
        spin += 0.001**2 + 0.02**2 * (distance + abs(turn)) + (0.1 * turn) ** 2
        self._covariance = change @ self._covariance @ change.T
        self._covariance.flat[::8] += slip, slip, spin, 1e-3 * distance, *[2e-6 * distance] * 3
        return Pose(*(new + change[:3, 3:] @ self._learnt).tolist())

    def _best_match(self, view: View, faces: Faces, expected: Pose, step: Pose) -> Match:
        """The fit near the expected pose, unless that is poor and another is clearly better."""
        covariance = self._covariance[:4, :4].copy()
        if not self._has_matched and self._view is None:
            starts = [expected.compose(offset) for offset in OFFSETS]
            return self._match_widely(view, faces, starts, expected, covariance)
        prior, precision = (*expected, self._learnt[0]), np.linalg.inv(covariance)
        fit = view.fit(faces, expected, covariance, prior, precision, self._roughness)
        near = Match(fit, view.misfit(faces, fit.pose), self._change(view, fit.pose))
        is_as_usual = near.misfit < self.usual_misfit + SUSPECT_MISFIT
        if is_as_usual and near.change < SUSPECT_CHANGE:
            return near
        # The wheels may have slipped, counted reversing as forward, frozen, or been pushed aside.
        steps = Pose(), Pose(-step.x, -step.y, step.yaw), self._step
        starts = [self.pose.compose(each) for each in steps]
        starts += [expected.compose(offset) for offset in (*OFFSETS[1:6], OFFSETS[10])]
        covariance[:3, :3] += PLACED
        far = self._match_widely(view, faces, starts, expected, covariance)
        if not far.is_clearly_better(near, self._jitter[0] > ERRATIC**2):
            return near
        self._covariance[:3, :3] += PLACED
        # Unless this step explains the change, the robot may be in another place that looks alike.
        return far if far.change < SUSPECT_CHANGE else far._replace(change=near.change)

    def _match_widely(
        self, view: View, faces: Faces, starts: list[Pose], expected: Pose, covariance: Matrix
    ) -> Match:
        """Fit a few of the points from each start, then all from the best."""
        prior, precision = (*expected, self._learnt[0]), np.linalg.inv(covariance)

        def attempt(start: Pose) -> tuple[float, Pose]:
            start = Pose(start.x, start.y, expected.yaw + wrap(start.yaw - expected.yaw))
            pose, _, on_walls, *_ = view.fit(
                faces, start, BETWEEN_STARTS, prior, precision, self._roughness, FEW_POINTS
            )
            return on_walls - 0.2 * (pose.distance(expected) + abs(pose.yaw - expected.yaw)), pose

        start = max(map(attempt, starts))[1]
        fit = view.fit(faces, start, BETWEEN_STARTS / 4, prior, precision, self._roughness)
        return Match(fit, view.misfit(faces, fit.pose), self._change(view, fit.pose))

    def _change(self, view: View, pose: Pose) -> float:
        step = self.pose.inverse().compose(pose)
        return view.change_since(self._view, step) if self._view else 0.0

    def _correct(self, expected: Pose, fit: Fit) -> Pose:
        """The pose after a fit. Updates the covariance, and all that is learnt on the way."""
        covariance = self._covariance
        innovation = *np.subtract(fit.pose, expected), fit.depth - self._learnt[0]
        precision = np.linalg.inv(covariance)
        shift = covariance[:, :4] @ np.linalg.solve(covariance[:4, :4], innovation)
        precision[:4, :4] += fit.information
        gained = covariance - np.linalg.inv(precision)
        self._unseen_for -= 1
        if not math.isnan(fit.unseen):
            self._unseen, self._unseen_for = fit.unseen, SCANS_TO_CONFIRM
        if self._unseen_for > 0:
            # In a corridor the distance along it cannot be observed, but noise would seem to
            # measure it. So that distance, and the scale error of the wheels, are not updated.
            along = math.cos(self._unseen), math.sin(self._unseen)
            frozen = np.diag([0.0, 0, 0, 0, 1, 0, 0])
            frozen[:2, :2] = np.outer(along, along)
            shift -= frozen @ shift
            gained -= frozen @ gained @ frozen
        self._covariance = covariance - (gained + gained.T) / 2
        self._learnt = np.minimum(np.maximum(self._learnt + shift[3:], LOWEST), HIGHEST)
        roughness = min(max(fit.roughness, MIN_ROUGHNESS), MAX_ROUGHNESS)
        self._roughness += 0.3 * (roughness - self._roughness)
        dx, dy, turn = shift[:3].tolist()
        if self._has_matched:
            squares = JITTER * min(dx * dx + dy * dy, 0.05**2), JITTER * min(turn * turn, 0.1**2)
            self._jitter += 0.1 * (squares - self._jitter)
        return Pose(expected.x + dx, expected.y + dy, wrap(expected.yaw + turn))
