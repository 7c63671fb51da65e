"""The scans that can be believed: fresh, and from a lidar that really sees."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.robot.model import Robot
from gridpilot.sensors.odometry import Odometry, is_moving
from gridpilot.sensors.scan import Scan
from gridpilot.sensors.scan_filter import ScanFilter
from gridpilot.sensors.sensor_clock import SensorClock

TIMEOUT = 0.7  # s without a good scan, or three of the lidar's periods if that is longer
OLDEST = 0.5  # s; a scan that is this much later than usual is not used
USUAL_AGE = -0.2, 0.55  # s; a lidar whose scans usually seem younger or older has its own clock
SURE_RANGE = 0.7  # share of its range within which a lidar is sure to see a wall
FEW_ECHOES, MANY_ECHOES = 0.02, 1 / 3  # shares of the beams

SILENT = Failure.LIDAR_SILENT, "the lidar has fallen silent"
LATE = Failure.LIDAR_SILENT, "the lidar's scans arrive too late, or repeat"
BLIND = Failure.LIDAR_BLIND, "the lidar is blind: it sees nothing where walls must be in view"
NEVER_SEEN = Failure.LIDAR_BLIND, "the lidar is blind: it has never had an echo"
FROZEN = Failure.LIDAR_BLIND, "the lidar is blind: its scans stay the same as the robot moves"


class Sighting(NamedTuple):
    """A raw scan and its echoes, with the odometry pose and the time at which it was first seen."""

    scan: Scan
    echoes: NDArray[np.float64]
    pose: Pose
    heard_at: float

    def share_within(self, reach: float) -> float:
        return np.count_nonzero(self.echoes < reach) / len(self.echoes)


class Lidar:
    """A lidar is optional. But once one has been heard, the robot does not drive without it.

    `walls_in_view(reach)` says whether the map has walls that the lidar should see from here.

    Attributes:
        must_see: set if the robot has no map but its own. A lidar that has only ever read 0 or NaN
            then leaves it no way to go, whether that is for a fault or for an empty hall.
    """

    def __init__(
        self, robot: Robot, odometry: Odometry, walls_in_view: Callable[[float], bool]
    ) -> None:
        self.clock, self.must_see = SensorClock(), False
        self._has_seen = False  # an echo, or open space
        self._robot, self._odometry, self._walls_in_view = robot, odometry, walls_in_view
        self._filter: ScanFilter | None = None
        self._view: Sighting | None = None  # the latest good one
        self._last_ranges = b""
        self._heard_at = self._good_at = -math.inf
        self._period = 0.2
        self._complaint = SILENT

    @property
    def has_arrived(self) -> bool:
        return self._heard_at > -math.inf

    def accept(self, scan: Scan, now: float) -> Scan | None:
        """The scan, if it is fit to use: cleaned, deskewed, and stamped mid-sweep in our time."""
        if not scan.is_well_formed:
            return None
        # Corrupt bytes may spell a signalling NaN, at which every calculation would warn.
        scan = replace(scan, ranges=np.where(np.isnan(scan.ranges), np.float32("nan"), scan.ranges))
        ranges = scan.ranges.tobytes()
        same_data, self._last_ranges = ranges == self._last_ranges, ranges
        self._heard_at = now
        taken = self._taken_at(scan.stamp, now, same_data)
        if taken is None:
            self._complaint = LATE
            return None
        if not (self._filter and self._filter.suits(scan)):
            self._filter = ScanFilter(self._robot, self._odometry, scan)
        scan = self._filter.resampled(scan)
        pose = self._odometry.pose_at(taken) if self._odometry.has_arrived else Pose()
        echoes = self._filter.echoes(scan)
        seen = Sighting(scan, echoes.outside, pose, now)
        if self._is_blind(seen):
            self._complaint = BLIND
            return None
        view = self._view
        # Across a gap or a jump, odometry cannot say how far the robot has moved.
        is_recent = view and view.heard_at > self._odometry.unbroken_since
        if not (view and is_recent and view.scan.ranges.tobytes() == scan.ranges.tobytes()):
            self._view = seen
        elif self._should_have_changed(view, pose):
            self._complaint, self._good_at = FROZEN, view.heard_at
            return None
        if self._good_at > -math.inf:
            self._period += 0.2 * (min(now - self._good_at, 1.0) - self._period)
        self._good_at, self._complaint = now, SILENT
        scan = self._filter.apply(replace(scan, stamp=taken), echoes, now)
        self._has_seen = self._has_seen or not np.isnan(scan.ranges).all()
        return scan

    def check(self, now: float) -> None:
        """Raise NavigationError if there is a lidar, and it has given no good scan lately."""
        if now - self._good_at > TIMEOUT and self.has_arrived:
            timeout = max(TIMEOUT, 3 * self._period)
            if now - self._good_at > timeout:
                raise NavigationError(
                    *SILENT if now - self._heard_at > timeout else self._complaint
                )
        if self.must_see and self._view and not self._has_seen:
            raise NavigationError(*NEVER_SEEN)

    def _taken_at(self, stamp: float, now: float, same_data: bool) -> float | None:
        """A stamp in our time; None if the scan is a repeat, or much later than usual.

        Most lidars share the base's clock, which also tells how long their scans usually take.
        """
        moving = is_moving(self._odometry.velocity)
        taken = self.clock.measured_at(stamp, now, same_data, lambda _: moving)
        if taken is None:
            return None
        offset = self._odometry.clock.offset
        shared = stamp + offset if stamp and offset is not None else math.inf
        if now - OLDEST < shared <= now:
            return shared
        if now - taken > OLDEST:
            return None
        return shared if USUAL_AGE[0] < taken - shared < USUAL_AGE[1] else taken

    def _is_blind(self, view: Sighting) -> bool:
        """Many lidars say "nothing in range" with 0 or NaN, so an empty scan alone proves nothing.

        It is blind if walls that it has just seen have vanished, or if the map has walls in view.
        Only the first counts against +inf, since that is a working lidar's word against the map.
        """
        scan, last = view.scan, self._view
        if view.share_within(scan.range_max) >= FEW_ECHOES:
            return False
        reach = SURE_RANGE * scan.range_max
        near_last = last and view.pose.distance(last.pose) < (1 - SURE_RANGE) * scan.range_max / 2
        if last and near_last and last.share_within(reach) >= MANY_ECHOES:
            return True
        return not (scan.ranges >= scan.range_max).any() and self._walls_in_view(reach)

    def _should_have_changed(self, view: Sighting, pose: Pose) -> bool:
        """Whether moving to `pose` must alter the ranges. Along a bare corridor it need not."""
        scan = view.scan
        x, y, turned = view.pose.compose(scan.mount).inverse().compose(pose.compose(scan.mount))
        if math.hypot(x, y) < 0.1 and abs(turned) < 0.2:
            return False
        beams = np.flatnonzero(view.echoes > 0)
        if len(beams) < MANY_ECHOES * len(scan.ranges) or not np.ptp(scan.ranges[beams]):
            return False
        # Steps between neighbouring echoes, with the real axis along the robot's travel.
        angles = scan.angle_min + scan.angle_step * beams - math.atan2(y, x)
        steps = np.diff(scan.ranges[beams] * np.exp(1j * angles))[np.diff(beams) == 1]
        across_the_way = np.count_nonzero(np.abs(steps.imag) > np.abs(steps.real))
        return abs(turned) >= 0.2 or bool(across_the_way > FEW_ECHOES * len(scan.ranges))
