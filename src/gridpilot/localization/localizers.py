"""The three ways of knowing where odometry's frame lies on the map."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

import numpy as np

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.localization.scan_matcher import Matrix, ScanMatcher
from gridpilot.sensors.odometry import Jump
from gridpilot.sensors.scan import Scan

TRANSFORM_TIMEOUT = 2.0  # s; localisers publish at the pace of a lidar, or more slowly


class Estimate(NamedTuple):
    """The best guess at the pose on the map, with the covariance of its x, y and yaw."""

    pose: Pose
    covariance: Matrix
    sure: bool


class Localizer(Protocol):
    """`map_to_odom` is the pose of odometry's frame on the map, as in REP 105."""

    map_to_odom: Pose

    def check(self, now: float) -> None:
        """Raise NavigationError if `map_to_odom` cannot be trusted."""


class MapFrameOdometry:
    """Odometry that is already in the map's frame, as from a simulator or motion capture."""

    map_to_odom = Pose()

    def check(self, now: float) -> None:
        """It is as good as the odometry, which is checked elsewhere."""


class ExternalLocalizer:
    """Another node, such as AMCL or a SLAM package, that sends `map` -> `odom` on TF."""

    def __init__(self, frames: str) -> None:
        self.map_to_odom = Pose()
        self._frames, self._heard_at = frames, -math.inf

    def on_transform(self, map_to_odom: Pose, now: float) -> None:
        self.map_to_odom, self._heard_at = map_to_odom, now

    def is_stale(self, now: float) -> bool:
        return now - self._heard_at > TRANSFORM_TIMEOUT

    def check(self, now: float) -> None:
        if self.is_stale(now):
            reason = f"the transform from {self._frames} is stale"
            raise NavigationError(Failure.TRANSFORM_STALE, reason)


class ScanMatchingLocalizer:
    """Our own: dead reckoning from a known start, corrected by each scan if there are any."""

    def __init__(self, map_to_odom: Pose) -> None:
        self.map_to_odom = map_to_odom
        self._matcher: ScanMatcher | None = None
        self._matched_to: Grid | None = None
        self._lost: NavigationError | None = None

    @property
    def is_searching(self) -> bool:
        return self._lost is not None

    @property
    def covariance(self) -> Matrix:
        """Zero if there is no way to know."""
        return self._matcher.covariance if self._matcher else np.zeros((3, 3))

    def on_scan(self, scan: Scan, odometry: Pose, grid: Grid) -> None:
        """Correct the pose from a scan that was taken at this odometry pose."""
        if self._matcher is None:
            self._matcher = ScanMatcher(grid)
        elif grid is not self._matched_to:
            self._matcher.set_map(grid)
        self._matched_to = grid
        try:
            pose = self._matcher.match(scan, self.map_to_odom.compose(odometry))
        except NavigationError as error:
            self._lost = error
        else:
            self.map_to_odom, self._lost = pose.compose(odometry.inverse()), None

    def bridge(self, jump: Jump) -> bool:
        """Move odometry's frame so that the robot stays where it was on the map.

        Says whether that is exact enough. With no scans to correct it, a heading that is a
        hundredth of a radian out puts the robot 5 cm aside after 5 m.
        """
        self.map_to_odom = self.map_to_odom.compose(jump.before).compose(jump.after.inverse())
        return jump.heading_error < (0.1 if self._matcher else 0.005)

    def check(self, now: float) -> None:
        if self._lost:
            raise self._lost.with_traceback(None)
