"""Chooses the localizer to believe, and from it says where the robot and other frames are."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, Velocity
from gridpilot.grid.grid import Grid
from gridpilot.localization.localizers import (
    Estimate,
    ExternalLocalizer,
    Localizer,
    MapFrameOdometry,
    SlamLocalizer,
    is_same_place,
)
from gridpilot.localization.scan_localizer import ScanLocalizer
from gridpilot.localization.searcher import Submit
from gridpilot.localization.view import Matrix, View
from gridpilot.robot.model import Robot
from gridpilot.sensors.odometry import Jump, Odometry, is_moving
from gridpilot.sensors.scan import Scan

MAP_FRAME = "map"
PLACING_TIME = 0.5  # s
VAGUE = 0.2  # m of uncertainty at which an estimate is not called sure, though it is driven on
WALL_TOLERANCE = 0.12  # m from its place on the map that a wall may stand; less for a tiny robot
MAP_FRAME_ODOMETRY = MapFrameOdometry()


def tolerance_of(robot: Robot) -> float:
    return min(robot.radius, WALL_TOLERANCE)


class Localization:
    """The first of these that applies is believed. With none, the pose is never guessed.

    1. Odometry that is in the map's frame. Once it has jumped, placing the robot overrules it.
    2. An external localizer. If it has died, placing the robot takes over from it.
    3. Our own, once the robot has been placed, its start is marked, or it has a map and scans.
       On a robot with no map that is SLAM, which needs none of these.

    Attributes:
        own: our own localizer, if it has begun. Placing the robot makes a new one.
        tolerance: how far from its place on the map a wall may stand, m.
        lookup: gives the pose of a child frame in a parent frame, if TF has it.
        submit: runs slow work; by default at once. A job needs no lock.
        is_driving: set while a path is being driven. Only then does a jump of map-frame
            odometry count as a fault; a robot that stands idle may have been carried.
    """

    def __init__(self, robot: Robot) -> None:
        self.odometry = Odometry(robot)
        self.map_frame, self.odom_frame, self.base_frame = MAP_FRAME, "", ""
        self.own: ScanLocalizer | SlamLocalizer | None = None
        self.lookup: Callable[[str, str], Pose | None] = lambda parent, child: None
        self.submit: Submit = lambda job: job()
        self.is_driving = False
        self.tolerance = tolerance_of(robot)
        self._slam: SlamLocalizer | None = None
        self._external: ExternalLocalizer | None = None
        self._placed: Pose | None = None  # where the user has put the robot, unless overruled since
        self._placed_at = -math.inf
        self._has_jumped = False  # the pose is in doubt until the robot is placed
        self._is_under_way, self._drove_at = False, -math.inf  # driving, or braking from a drive
        self._map_frame_has_jumped = self._distrusts_map_frame = False
        self._follows_driver = self._has_been_sure = False

    @property
    def is_searching(self) -> bool:
        """Whether our own localizer has a map and scans but is not sure, so moving might help."""
        own = self.own
        return own is not None and own is self.active(self.odometry.time) and own.is_searching

    @property
    def doubt(self) -> NavigationError | None:
        """Why our own localizer is searching, or SLAM distrusts its map, if so."""
        try:
            if self.own and self.is_searching:
                self.own.check(self.odometry.time)
        except NavigationError as error:
            return error
        return slam.complaint if (slam := self._active_slam) else None

    @property
    def uncertainty(self) -> float:
        """The position's standard deviation in its worst direction, m; 0 if it is not known."""
        return _deviation(self._covariance(self.odometry.time))

    @property
    def is_exact(self) -> bool:
        """Whether odometry itself gives the pose on the map, as only a simulator's does."""
        return self.active(self.odometry.time) is MAP_FRAME_ODOMETRY

    @property
    def is_dead_reckoning(self) -> bool:
        """Whether the pose is odometry's from a known start, with no scan to check it."""
        own = self.own
        is_ours = isinstance(own, ScanLocalizer) and own is self.active(self.odometry.time)
        return is_ours and not self.uncertainty

    @property
    def is_external(self) -> bool:
        return self._external is not None and self._external is self.active(self.odometry.time)

    def settle(self) -> bool:
        """Call until it says yes before an arrival. SLAM may yet find that it has closed a loop."""
        return slam.settle() if (slam := self._active_slam) else True

    def blind_drift(self, since: float) -> tuple[float, float]:
        """How well the robot is tied to SLAM's map as it was at an earlier time, in metres.

        Returns the deviation that comes of stretches on which the lidar could not check the
        odometry, and the distance over which that is measured. Without SLAM both are 0.
        """
        if not (slam := self._active_slam):
            return 0.0, 0.0
        covariance, distance = slam.blind_drift(since)
        return _deviation(covariance), distance

    def use_slam(self, slam: SlamLocalizer) -> None:
        self.own = self._slam = slam

    def on_odometry(self, stamp: float, pose: Pose, twist: Velocity, now: float) -> None:
        """Take in a message. Set `odom_frame` first; no name means the map's frame."""
        is_first = self._placed is not None and not self.odometry.has_arrived
        # A simulator moves its robot to `initialpose`, and odometry in the map's frame shows that.
        just_placed = (
            now - self._placed_at < PLACING_TIME and self.active(now) is MAP_FRAME_ODOMETRY
        )
        is_expected = bool(just_placed and self._placed and is_same_place(pose, self._placed))
        jump = self.odometry.update(stamp, pose, twist, now, is_expected)
        self._is_under_way = self.is_driving or (self._is_under_way and is_moving(twist))
        if self._is_under_way:
            self._drove_at = now
        if is_first and self._placed:
            self._start_from(self._placed.compose(self.odometry.pose.inverse()))
        elif jump and not self._follows_driver:
            self._on_jump(jump, now)

    def on_scan(self, scan: Scan, grid: Grid | None, now: float) -> Pose | None:
        """If we are the localizer, give a scan to SLAM, or match it to the map if one is given.

        Returns where the robot was when it took the scan, if that is known.
        """
        localizer = self.active(now)
        try:
            self.odometry.check(now)
            odometry = self.odometry.pose_at(scan.stamp)
            if self._slam and localizer is self._slam:
                self._slam.on_scan(scan, odometry, self.submit)
            elif grid and localizer is self.own:
                own = self.own if isinstance(self.own, ScanLocalizer) else ScanLocalizer(None)
                localizer = self.own = own
                view = View(scan, own.steadied(odometry), self.tolerance)
                own.on_view(view, grid, self.submit)
                self._has_been_sure |= not own.is_searching
            self.pose(now)
        except NavigationError:
            return None
        return localizer.map_to_odom.compose(odometry) if localizer else None

    def on_transform(self, map_to_odom: Pose, now: float) -> None:
        """Take `map` -> `odom` from an external localizer."""
        if math.isfinite(sum(map_to_odom)):
            frames = f"{self.map_frame} to {self.odom_frame}"
            self._external = self._external or ExternalLocalizer(frames)
            self._external.on_transform(map_to_odom, now)
            self._placed = None

    def place(self, pose: Pose) -> None:
        """The user says that the robot stands here."""
        self._start_from(pose.compose(self.odometry.pose.inverse()))
        if self._map_frame_has_jumped:
            self._distrusts_map_frame = not is_same_place(pose, self.odometry.pose)
        self._placed, self._placed_at, self._has_jumped = pose, self.odometry.time, False

    def mark_start(self, pose: Pose) -> None:
        """Odometry's zero lies here, unless the robot has been placed or has found itself."""
        if self._slam:
            if not (self._placed or self._slam.has_moved):
                self._start_from(pose)
        elif self.own is None or (
            self.own.is_searching and not (self._placed or self._has_been_sure)
        ):
            self._has_been_sure = True
            self.own = ScanLocalizer(pose)

    def follow_driver(self, map_to_odom: Pose) -> None:
        """In a planner of its own: use the driver's link, which it corrects and bridges."""
        self.own, self._follows_driver = ScanLocalizer(map_to_odom), True

    def active(self, now: float) -> Localizer | None:
        """The localizer that is believed."""
        if self.odom_frame in (self.map_frame, "") and not self._distrusts_map_frame:
            return MAP_FRAME_ODOMETRY
        if self._external and not (self._placed and self._external.is_stale(now)):
            return self._external
        return self.own

    def pose(self, now: float) -> Pose:
        """The pose on the map at the time of the latest odometry. Raises NavigationError."""
        self.odometry.check(now)
        if self._has_jumped:
            reason = "the odometry jumped, so the robot's place is unknown; send initialpose"
            raise NavigationError(Failure.ODOMETRY_JUMPED, reason)
        localizer = self.active(now)
        if localizer is MAP_FRAME_ODOMETRY:
            return self.odometry.pose
        if localizer is None:
            reason = f"nothing links {self.map_frame} to {self.odom_frame}: "
            reason += "set the initial pose, or start a localiser"
            raise NavigationError(Failure.NOT_LOCALIZED, reason)
        localizer.check(now)
        return localizer.map_to_odom.compose(self.odometry.pose)

    def estimate(self, now: float) -> Estimate | None:
        """The best guess at the pose, sure or not, if there is one."""
        localizer = self.active(now)
        if localizer is None or not self.odometry.has_arrived:
            return None
        if localizer is self.own and not self.own.has_guess:
            return None
        try:
            return Estimate(self.pose(now), self._covariance(now), self.uncertainty < VAGUE)
        except NavigationError:
            guess = localizer.map_to_odom.compose(self.odometry.pose)
            return Estimate(guess, self._covariance(now), False)

    def frame_pose(self, name: str, now: float) -> Pose:
        """Where a frame stands on the map; no name means the map's. Raises NavigationError."""
        if name in ("", self.map_frame):
            return Pose()
        if name == self.base_frame:
            return self.pose(now)
        if name == self.odom_frame:
            return self.pose(now).compose(self.odometry.pose.inverse())
        if pose := self.lookup(self.map_frame, name):
            return pose
        if self.base_frame and (pose := self.lookup(self.base_frame, name)):
            return self.pose(now).compose(pose)
        reason = f"unknown frame '{name}': the map is in '{self.map_frame}', and no TF links them"
        raise NavigationError(Failure.UNKNOWN_FRAME, reason)

    @property
    def _active_slam(self) -> SlamLocalizer | None:
        return self._slam if self._slam is self.active(self.odometry.time) else None

    def _start_from(self, map_to_odom: Pose) -> None:
        if self._slam:
            self._slam.place(map_to_odom)
        else:
            self.own = ScanLocalizer(map_to_odom)

    def _covariance(self, now: float) -> Matrix:
        own = self.own
        return own.covariance if own and own is self.active(now) else np.zeros((3, 3))

    def _on_jump(self, jump: Jump, now: float) -> None:
        """Our own link can absorb a jump. Any other localizer may now be wrong by as much."""
        localizer = self.active(now)
        is_bridged = self.own is None or self.own.bridge(jump)
        was_driving = self._drove_at >= jump.time or jump.heading_error == math.inf
        if localizer is self.own:
            self._has_jumped |= not is_bridged
        elif localizer is not MAP_FRAME_ODOMETRY:
            self._has_jumped |= was_driving
        elif not is_same_place(jump.after, jump.before):  # more than a correction
            self._has_jumped |= was_driving
            self._map_frame_has_jumped = True


def _deviation(covariance: Matrix) -> float:
    """The standard deviation of a pose's position in its worst direction."""
    (xx, xy, _), (_, yy, _), _ = covariance.tolist()
    return math.sqrt((xx + yy) / 2 + math.hypot((xx - yy) / 2, xy))
