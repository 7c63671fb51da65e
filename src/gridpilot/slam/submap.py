"""A short stretch of the robot's way with what it saw, which from then on moves as one piece."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix, View
from gridpilot.sensors.scan import Scan
from gridpilot.slam._surfels import Surfels
from gridpilot.slam.blind_drift import BlindDrift

PASSING = 0.17  # a surfel with no more proof that it stands still is a passer-by, or noise
FAIR_FIT = 0.5  # share of the points that lie on earlier walls; about 0.85 is usual


@dataclass(eq=False)
class Submap:
    """Its frame is the robot's pose where it began.

    Attributes:
        step, drift: its pose in the submap before it, and the covariance of that. The first one's
            step is its pose on the map.
        blind: of the way within it, as far as the robot has come.
        is_adrift: the robot lost its way just before it, so `step` is a mere guess.
        placed: its rough pose on the map, if the user has given one.
        keyframes: some of its scans, each with the robot's pose.
        points, inliers: how many points its scans had, and how many lay on earlier walls.
        turns_agreed: a sum over its scans: up to 1 for a turn the same way as odometry's, and down
            to -1 for one against it.
    """

    step: Pose
    surfels: Surfels
    blind: BlindDrift
    drift: Matrix = field(default_factory=lambda: np.zeros((3, 3)))
    is_adrift: bool = False
    placed: Pose | None = None
    keyframes: list[tuple[Scan, Pose]] = field(default_factory=list)
    points: int = 0
    inliers: float = 0.0
    turns_agreed: float = 0.0

    @cached_property
    def centre(self) -> complex:
        """The middle of what a finished submap saw, as x + iy."""
        points = lasting(self.surfels)
        return complex(*np.median(points[:, :2], axis=0)) if len(points) else 0j

    @cached_property
    def reach(self) -> float:
        """The distance from `centre` within which most of that lies."""
        distances = np.abs(lasting(self.surfels)[:, :2] @ (1, 1j) - self.centre)
        return float(np.percentile(distances, 75)) if len(distances) else 0.0

    @property
    def misfits(self) -> float:
        """The number of points by which it falls short of a fair fit; negative if it has one."""
        return FAIR_FIT * self.points - self.inliers

    def conflict(self, other: Submap, step: Pose) -> float:
        """The share of their first scans that lies where the other saw free space.

        `step` is the other's pose in this submap.
        """
        tolerance, ours, theirs = self.surfels.tolerance, self.keyframes, other.keyframes
        if not (ours and theirs):
            return 0.0
        one, two = (_view(keyframes[0][0], tolerance) for keyframes in (ours, theirs))
        return two.change_since(one, ours[0][1].inverse().compose(step).compose(theirs[0][1]))

    def retire(self) -> None:
        """Give up its memory. It stays a node of the pose graph."""
        self.keyframes, self.surfels = [], Surfels(self.surfels.tolerance)


@lru_cache(maxsize=32)
def _view(scan: Scan, tolerance: float) -> View:
    return View(scan, Pose(), tolerance)


def lasting(surfels: Surfels) -> Matrix:
    """The surfels that were more than a glimpse, as in View.points."""
    points = surfels.points()
    return points[points[:, 5] > PASSING]


def joined(submaps: list[tuple[Submap, Pose]]) -> Surfels:
    """The surfels of several submaps that stand at these poses."""
    surfels = Surfels(submaps[0][0].surfels.tolerance)
    for submap, pose in submaps:
        surfels.merge(submap.surfels, pose)
    return surfels
