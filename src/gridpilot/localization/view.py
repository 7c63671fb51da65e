"""A scan made ready for matching, and what it says about a pose."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose, wrap
from gridpilot.localization import _evidence
from gridpilot.localization._faces import Faces
from gridpilot.localization._fit import Fitter
from gridpilot.localization._kalman import applied
from gridpilot.localization._pieces import Pieces
from gridpilot.localization._surface import beams_of, panoramas, surface_points
from gridpilot.sensors.scan import Scan

Matrix = NDArray[np.floating]
Owners = NDArray[np.intc]
WALLS = 0  # the owner of an echo from the building itself

MOST_BEAMS, CHECKED_BEAMS = 400, 180  # a denser scan is thinned to these, to fit and to check it
MIN_ECHOES, FEW_POINTS = 8, 60
APART = 3.0, 0.7  # tolerances and rad between two views that each count as evidence
BEARINGS = 128  # of a panorama; _panoramas.py is written for this number
SURE_RANGE, FARTHEST = 0.85, 20.0  # a share of its range and m, within which a lidar sees a wall
CLEARLY_MORE = 0.1  # share of the view
PATCH = 0.8  # tolerances of wall on each side of an echo that give its normal
ANY_FACE, KNOWN_FACE = 8.5, 1.7  # tolerances within which an echo belongs to a face; see `owners`


class Prior(NamedTuple):
    """What is expected before a fit."""

    pose: Pose
    depth: float
    precision: Matrix  # the inverse covariance of x, y, yaw and depth


class Fit(NamedTuple):
    """A pose that suits a scan."""

    pose: Pose
    depth: float  # where in a wall its surface lies: 0 at the face, 1 in the middle
    on_walls: float  # share of the whole view, by length of wall; thick blocks count less
    weakest: float  # the part of that which faces the direction that the fewest face
    matched: float  # share of the echoes that were tried
    roughness: float  # how far from the map's walls those lie, beyond the lidar's noise, m
    unseen: float  # the heading along which the scan says nothing, or NaN
    information: Matrix  # what the scan tells of x, y, yaw and depth, as an inverse covariance

    def gradient(self, prior: Prior, pose: Pose) -> Matrix:
        """`information` times the step from `pose` to where the echoes alone would put the robot.

        The fit stopped where their pull balances that of its `prior`.
        """
        pull, rest = (
            (self.pose.x - x, self.pose.y - y, wrap(self.pose.yaw - yaw), self.depth - prior.depth)
            for x, y, yaw in (prior.pose, pose)
        )
        return applied(prior.precision, pull) + applied(self.information, rest)


class View:
    """Never changes, so threads may share it.

    Attributes:
        odometry: where odometry had the robot when the scan was taken.
        tolerance: how far from its place on the map a wall may stand, m.
        beams: a sample, in the robot's frame. Each row has the origin's x and y, the direction's
            x and y, the length, its standard deviation, 1 for an echo or 0 for free floor, and a
            weight. The weights add up to 1.
        points: the echoes, in the robot's frame. Each row has x and y, the x and y of the normal
            (away from the lidar; zero for a lone echo), the variance along it, and the point's
            share of the wall in view.
        breadth: how much surface is in view, measured across the beams, m.
        panorama: the range in each of BEARINGS directions round the lidar, or NaN.
    """

    def __init__(self, scan: Scan, odometry: Pose, tolerance: float) -> None:
        self.stamp, self.odometry, self.tolerance = scan.stamp, odometry, tolerance
        self.lidar = Pose(scan.mount.x, scan.mount.y)
        self.reach = min(SURE_RANGE * scan.range_max, FARTHEST)
        self.sees_all_round = abs(scan.angle_step) * len(scan.ranges) > 1.5 * math.pi
        stride = len(scan.ranges) // (MOST_BEAMS + 1) + 1
        beams = beams_of(scan, stride, self.reach)
        self.beams = beams[:: len(beams) // (CHECKED_BEAMS + 1) + 1].copy()
        self.beams[:, 7] /= self.beams[:, 7].sum() or 1.0
        self._smear = scan.turn_rate * scan.timing_error
        step = abs(scan.angle_step) * stride
        echoes = beams.compress(beams[:, 6] > 0, axis=0)
        self.points = surface_points(echoes, step, self._smear, PATCH * tolerance)
        noise = scan.noise.absolute + scan.noise.proportional * min(scan.range_max, FARTHEST)
        self._farthest = scan.range_max - 1.5 * noise
        self._fitter = self._fitter_of(self.points)
        self.breadth = float(echoes[:, 4].sum()) * step
        self.panorama, self._nearest = panoramas(beams, BEARINGS, self.reach)

    @property
    def has_echoes(self) -> bool:
        return self._fitter.count >= MIN_ECHOES

    def is_apart_from(self, other: View) -> bool:
        """Whether the two show the world from different places."""
        x, y, turn = other.odometry.inverse().compose(self.odometry)
        has_turned = abs(turn) > APART[1] and not self.sees_all_round
        return has_turned or math.hypot(x, y) > APART[0] * self.tolerance

    def fit(
        self,
        faces: Faces,
        start: Pose,
        covariance: Matrix,
        prior: Prior,
        roughness: float,
        most: int = MOST_BEAMS,
        points: Matrix | None = None,
        pieces: Pieces | None = None,
    ) -> Fit:
        """The best pose near `start`, which is good to `covariance`.

        It uses at `most` so many of the echoes, or of these rows of `points`. Given the map's
        `pieces`, echoes on those do not count in `on_walls`.
        """
        fitter = self._fitter if points is None else self._fitter_of(points)
        expected, depth, precision = prior
        state = start.x, start.y, expected.yaw + wrap(start.yaw - expected.yaw), depth
        information = np.empty((4, 4))
        x, y, yaw, depth, on_walls, weakest, matched, roughness, unseen = fitter.fit(
            faces,
            state,
            covariance,
            (*expected, depth),
            precision,
            roughness,
            most,
            information,
            pieces,
        )
        pose = Pose(x, y, yaw)
        return Fit(pose, depth, on_walls, weakest, matched, roughness, unseen, information)

    def quick_fit(
        self, faces: Faces, pose: Pose, metres: float, radians: float, pieces: Pieces | None = None
    ) -> Fit:
        """The best fit of a few echoes, near a pose that is about this far out."""
        covariance = np.zeros((4, 4))
        covariance.flat[::5] = metres**2, metres**2, radians**2, 0.1**2
        precision = np.zeros((4, 4))
        precision.flat[::5] = 0.25 / covariance.flat[::5]
        prior, roughness = Prior(pose, 0.3, precision), self.tolerance / 4
        return self.fit(faces, pose, covariance, prior, roughness, FEW_POINTS, pieces=pieces)

    def support(self, pieces: Pieces, pose: Pose) -> float:
        """The share of the view that lies on the building's own walls, at or right by this pose."""
        return self.quick_fit(pieces.faces, pose, self.tolerance / 8, 0.02, pieces).on_walls

    def favours(self, pieces: Pieces, pose: Pose, other: Pose) -> bool:
        """Whether the building's own walls clearly suit `pose` better than the `other`."""
        return self.support(pieces, pose) > self.support(pieces, other) + CLEARLY_MORE

    def owners(self, pieces: Pieces, pose: Pose, moved: Mapping[int, Pose]) -> Owners:
        """For each echo, the piece with the nearest face: WALLS for none, and -1 for no face.

        A piece that has `moved` is also tried from the pose that puts its echoes on its faces.
        """
        owners, distances = np.full(len(self.points), -1, np.intc), np.full(len(self.points), 1e9)
        self._fitter.claim(pieces, pose, -1, ANY_FACE * self.tolerance, owners, distances)
        for piece, seen_from in moved.items():
            reach = KNOWN_FACE * self.tolerance
            self._fitter.claim(pieces, seen_from, piece, reach, owners, distances)
        return owners

    def misfit(self, faces: Faces, pose: Pose) -> float:
        """From 0, if the map explains every beam at this pose, to 1 if all go through walls."""
        return float(self.costs(faces, pose).sum())

    def costs(self, faces: Faces, pose: Pose) -> Matrix:
        """Each beam's part of the misfit."""
        return _evidence.costs(faces, self.beams, pose, self.tolerance, None)

    def excuse(self, pieces: Pieces, pose: Pose) -> float:
        """The share of the misfit that can be put down to furniture that has moved or gone."""
        lenient = _evidence.costs(pieces.faces, self.beams, pose, self.tolerance, pieces)
        return 1 - (float(lenient.sum()) + 1e-9) / (self.misfit(pieces.faces, pose) + 1e-9)

    def change_since(self, earlier: View, step: Pose) -> float:
        """The share of the scene that has changed, if the robot has made `step` since `earlier`."""
        return self._seen_through(earlier, step) + earlier._seen_through(self, step.inverse())

    def _fitter_of(self, points: Matrix) -> Fitter:
        return Fitter(points, PATCH * self.tolerance, self._farthest)

    def _seen_through(self, other: View, step: Pose) -> float:
        pose = other.lidar.inverse().compose(step)
        tolerance = self.tolerance + 2 * (self._smear + other._smear)
        return _evidence.seen_through(self.beams, pose, other._nearest, tolerance)
