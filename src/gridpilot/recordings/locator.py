"""Runs the robot's localiser on a recording."""

from __future__ import annotations

from typing import NamedTuple

from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.localization.localization import Localization
from gridpilot.recordings.recording import Frame
from gridpilot.recordings.replay import Replay, without_limits
from gridpilot.robot.model import Robot
from gridpilot.sensors.lidar import Lidar


class Fix(NamedTuple):
    """The base's pose on the map at a scan's time. With no guess at all, it is odometry's."""

    time: float
    pose: Pose
    sure: bool


class Locator:
    """Takes a recording's frames in order. `start` is a guess of the pose at the first.

    As on a robot, each fix rests only on the scans up to its own.
    """

    def __init__(self, grid: Grid, robot: Robot, period: float, start: Pose | None = None) -> None:
        robot = without_limits(robot)
        self._grid, self._start = grid, start
        self._localization = Localization(robot)
        self._localization.odom_frame = "odom"
        self._lidar = Lidar(robot, self._localization.odometry, lambda reach: False)
        self._replay = Replay(period, self._localization.on_odometry)

    def locate(self, frame: Frame) -> Fix:
        localization, scan = self._localization, self._replay.play(frame)
        now = self._replay.now
        since_scan = frame.odometry.inverse().compose(self._replay.odometry)
        if self._start:
            localization.place(self._start.compose(since_scan))
            self._start = None
        if scan and (usable := self._lidar.accept(scan, now)):
            localization.on_scan(usable, self._grid, now)
            # The scan's true time, which may be well off the recorded one.
            taken_at = localization.odometry.pose_at(usable.stamp)
            since_scan = taken_at.inverse().compose(self._replay.odometry)
        estimate = localization.estimate(now)
        if estimate is None:
            return Fix(frame.time, frame.odometry, False)
        return Fix(frame.time, estimate.pose.compose(since_scan.inverse()), estimate.sure)
