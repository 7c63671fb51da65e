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
from gridpilot.sensors.scan import OWN_BODY, Scan
from gridpilot.sensors.sensor_clock import SensorClock

TIMEOUT = 0.7  # s without a good scan, or three of the lidar's periods if that is longer
OLDEST = 0.5  # s; an older scan is not used
SURE_RANGE = 0.7  # share of its range within which a lidar is sure to see a wall
FEW_ECHOES, MANY_ECHOES = 0.02, 1 / 3  # shares of the beams

SILENT = Failure.LIDAR_SILENT, "the lidar has fallen silent"
LATE = Failure.LIDAR_SILENT, "the lidar's scans arrive too late, or repeat"
BLIND = Failure.LIDAR_BLIND, "the lidar is blind: it sees nothing where walls must be in view"
FROZEN = Failure.LIDAR_BLIND, "the lidar is blind: its scans stay the same as the robot moves"


class View(NamedTuple):
    """A scan, with the odometry pose and the time at which its ranges were first seen."""

    scan: Scan
    ranges: bytes
    pose: Pose
    heard_at: float


class Lidar:
    """A lidar is optional. But once one has been heard, the robot does not drive without it.

    `walls_in_view(reach)` says whether the map has walls that the lidar should see from here.
    """

    def __init__(
        self, robot: Robot, odometry: Odometry, walls_in_view: Callable[[float], bool]
    ) -> None:
        self.clock = SensorClock()
        self._radius, self._odometry, self._walls_in_view = robot.radius, odometry, walls_in_view
        self._view: View | None = None  # the latest good one
        self._last_ranges = b""
        self._heard_at = self._good_at = -math.inf
        self._period = 1 / robot.lidar_rate
        self._noise = 0.0
        self._complaint = SILENT

    @property
    def has_arrived(self) -> bool:
        return self._heard_at > -math.inf

    def accept(self, scan: Scan, now: float) -> Scan | None:
        """The scan, stamped in our time, if it is fit to use."""
        if not scan.is_well_formed:
            return None
        ranges = scan.ranges.tobytes()
        same_data, self._last_ranges = ranges == self._last_ranges, ranges
        self._heard_at = now
        taken = self._taken_at(scan.stamp, now, same_data)
        if taken is None or now - taken > OLDEST:
            self._complaint = LATE
            return None
        pose = self._odometry.pose_at(taken) if self._odometry.has_arrived else Pose()
        if self._is_blind(scan, pose):
            self._complaint = BLIND
            return None
        view = self._view
        # Across a gap or a jump, odometry cannot say how far the robot has moved.
        if not (view and view.heard_at > self._odometry.unbroken_since and view.ranges == ranges):
            self._view = View(scan, ranges, pose, now)
        elif self._should_have_changed(view, pose):
            self._complaint, self._good_at = FROZEN, view.heard_at
            return None
        if self._good_at > -math.inf:
            self._period += 0.2 * (min(now - self._good_at, 1.0) - self._period)
        self._good_at, self._complaint = now, SILENT
        return self._deskewed(replace(scan, stamp=taken, ranges=self._cleaned(scan)), now)

    def noise(self, ranges: NDArray[np.floating]) -> NDArray[np.float64]:
        """The standard deviation of such ranges, m."""
        return self._noise * np.asarray(ranges, np.float64)

    def _cleaned(self, scan: Scan) -> NDArray[np.float32]:
        ranges = scan.ranges.copy()
        silent = ~((ranges > 0) & (ranges < scan.range_max))
        near = np.pad(silent, 4, mode="edge")
        in_run = np.convolve(np.convolve(near, np.ones(5), "valid") == 5, np.ones(5), "valid") > 0
        ranges[silent | (ranges < scan.range_min)] = math.nan
        origins, directions = scan.beams(Pose())
        ranges[np.abs(origins + directions * ranges) < self._radius] = math.nan
        rough = np.abs(np.diff(ranges, 2)) / ranges[1:-1]
        rough = rough[np.isfinite(rough)]
        if len(rough) > 30:
            self._noise = max(0.6 * float(np.median(rough)) - 0.001, 0.0)
        ranges[in_run] = math.inf
        return ranges

    def _deskewed(self, scan: Scan, now: float) -> Scan:
        if now - scan.stamp < 0.9 * self._period or not self._odometry.has_arrived:
            return scan
        back = self._odometry.pose_at(scan.stamp).inverse()
        knots, shares = np.linspace(0, 1, 5), np.arange(len(scan.ranges)) / len(scan.ranges)
        poses = [back.compose(self._odometry.pose_at(scan.stamp + k * self._period)) for k in knots]
        x, y, yaw = np.array(poses).T
        yaw = np.angle(np.exp(1j * yaw))
        motion = np.column_stack([np.interp(shares, knots, each) for each in (x, y, yaw)])
        return replace(scan, motion=motion)

    def check(self, now: float) -> None:
        """Raise NavigationError if there is a lidar, and it has given no good scan lately."""
        if now - self._good_at > TIMEOUT and self.has_arrived:
            timeout = max(TIMEOUT, 3 * self._period)
            if now - self._good_at > timeout:
                raise NavigationError(
                    *SILENT if now - self._heard_at > timeout else self._complaint
                )

    def _taken_at(self, stamp: float, now: float, same_data: bool) -> float | None:
        """Most lidars share the base's clock, which also tells how long a scan took to arrive."""
        moving = is_moving(self._odometry.velocity)
        taken = self.clock.measured_at(stamp, now, same_data, lambda _: moving)
        offset = self._odometry.clock.offset
        if taken is not None and offset is not None and now - OLDEST < stamp + offset <= now:
            return stamp + offset
        return taken

    def _is_blind(self, scan: Scan, pose: Pose) -> bool:
        """Many lidars say "nothing in range" with 0 or NaN, so an empty scan alone proves nothing.

        It is blind if walls that it has just seen have vanished, or if the map has walls in view.
        Only the first counts against +inf, since that is a working lidar's word against the map.
        """
        if self._share_of_echoes(scan, scan.range_max) >= FEW_ECHOES:
            return False
        reach, last = SURE_RANGE * scan.range_max, self._view
        near_last = last and pose.distance(last.pose) < (scan.range_max - reach) / 2
        if last and near_last and self._share_of_echoes(last.scan, reach) >= MANY_ECHOES:
            return True
        return not (scan.ranges >= scan.range_max).any() and self._walls_in_view(reach)

    def _should_have_changed(self, view: View, pose: Pose) -> bool:
        """Whether moving to `pose` must alter the ranges. Along a bare corridor it need not."""
        mount = view.scan.mount
        x, y, turned = view.pose.compose(mount).inverse().compose(pose.compose(mount))
        if math.hypot(x, y) < 0.1 and abs(turned) < 0.2:
            return False
        scan = view.scan
        beams = np.flatnonzero(self._echoes(scan, scan.range_max))
        if len(beams) < MANY_ECHOES * len(scan.ranges) or not np.ptp(scan.ranges[beams]):
            return False
        # Steps between neighbouring echoes, with the real axis along the robot's travel.
        angles = scan.angle_min + scan.angle_step * beams - math.atan2(y, x)
        steps = np.diff(scan.ranges[beams] * np.exp(1j * angles))[np.diff(beams) == 1]
        across_the_way = np.count_nonzero(np.abs(steps.imag) > np.abs(steps.real))
        return abs(turned) >= 0.2 or bool(across_the_way > FEW_ECHOES * len(scan.ranges))

    def _echoes(self, scan: Scan, reach: float) -> NDArray[np.bool_]:
        shortest = max(scan.range_min, OWN_BODY * self._radius)
        return (scan.ranges >= shortest) & (scan.ranges < reach)

    def _share_of_echoes(self, scan: Scan, reach: float) -> float:
        return np.count_nonzero(self._echoes(scan, reach)) / len(scan.ranges)
