"""A short stretch of the robot's way with what it saw, which from then on moves as one piece."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix
from gridpilot.sensors.scan import Scan
from gridpilot.slam._surfels import Surfels


@dataclass(eq=False)
class Submap:
    """Its frame is the robot's pose at its first scan. It does not change once it is finished.

    Attributes:
        step, drift: its pose in the submap before it, and the covariance of that. The first one's
            step is its pose on the map.
        is_adrift: the robot lost its way just before it, so `step` is a mere guess.
        keyframes: some of its scans, each with the robot's pose.
    """

    step: Pose
    surfels: Surfels
    drift: Matrix = field(default_factory=lambda: np.zeros((3, 3)))
    is_adrift: bool = False
    keyframes: list[tuple[Scan, Pose]] = field(default_factory=list)

    def points(self) -> Matrix:
        """The surfels that more than one scan has seen, as in View.points."""
        points = self.surfels.points()
        return points[points[:, 5] > 1]

    @cached_property
    def centre(self) -> complex:
        """The middle of what it saw, as x + iy."""
        points = self.points()
        return complex(*np.median(points[:, :2], axis=0)) if len(points) else 0j

    @cached_property
    def reach(self) -> float:
        """The distance from `centre` within which most of it lies."""
        distances = np.abs(self.points()[:, :2] @ (1, 1j) - self.centre)
        return float(np.percentile(distances, 75)) if len(distances) else 0.0


def joined(submaps: list[Submap], poses: list[Pose], frame: Pose) -> Surfels:
    """The surfels of several submaps that stand at `poses`, as seen from `frame`."""
    surfels, inverse = Surfels(submaps[0].surfels.tolerance), frame.inverse()
    for submap, pose in zip(submaps, poses, strict=True):
        surfels.merge(submap.surfels, inverse.compose(pose))
    return surfels
