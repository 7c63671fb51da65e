"""What a localizer is, and the two that leave the work to others."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.localization.searcher import Submit
from gridpilot.localization.view import Matrix
from gridpilot.sensors.odometry import Jump
from gridpilot.sensors.scan import Scan

TRANSFORM_TIMEOUT = 2.0  # s; localisers publish at the pace of a lidar, or more slowly
SAME_PLACE = 0.1, 0.2  # m and rad


def is_same_place(one: Pose, other: Pose) -> bool:
    return one.is_near(other, *SAME_PLACE)


class Anchor(Protocol):
    """A real place. Its `pose` on the map changes when a loop closure moves that part of it."""

    @property
    def pose(self) -> Pose: ...


class FixedAnchor(NamedTuple):
    """A place on a map that does not move."""

    pose: Pose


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


class SlamLocalizer(Localizer, Protocol):
    """Takes the place of our `ScanLocalizer` on a robot that has no map."""

    has_guess: bool
    has_moved: bool  # since its first scan

    @property
    def is_searching(self) -> bool: ...

    @property
    def complaint(self) -> NavigationError | None: ...

    @property
    def covariance(self) -> Matrix: ...

    def on_scan(self, scan: Scan, odometry: Pose, submit: Submit) -> None: ...

    def bridge(self, jump: Jump) -> bool: ...

    def settle(self) -> bool: ...

    def blind_drift(self, since: float) -> tuple[Matrix, float]: ...

    def place(self, map_to_odom: Pose) -> None: ...


class BridgingLocalizer:
    """What our own localizers share: they keep the robot in its place when odometry jumps."""

    def __init__(self, map_to_odom: Pose) -> None:
        self.map_to_odom = map_to_odom
        self._steady = Pose()  # from odometry's frame to one in which it has never jumped

    def steadied(self, odometry: Pose) -> Pose:
        """An odometry pose with its jumps taken out, as a View needs it."""
        return self._steady.compose(odometry)

    def bridge(self, jump: Jump) -> bool:
        """Move odometry's frame so that the robot stays where it was on the map.

        Says whether the pose is still good, or can be found again.
        """
        step = jump.before.compose(jump.after.inverse())
        self.map_to_odom, self._steady = self.map_to_odom.compose(step), self._steady.compose(step)
        return True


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
