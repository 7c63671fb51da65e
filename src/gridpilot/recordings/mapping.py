"""Runs the robot's SLAM on a recording."""

from __future__ import annotations

from typing import NamedTuple

from gridpilot.geometry import Pose, Velocity
from gridpilot.localization.localization import tolerance_of
from gridpilot.recordings.recording import Frame
from gridpilot.recordings.replay import Replay, without_limits
from gridpilot.robot.model import Robot
from gridpilot.sensors.lidar import Lidar
from gridpilot.sensors.odometry import Odometry
from gridpilot.sensors.scan import Scan
from gridpilot.slam.slam import Anchor, Slam


class Result(NamedTuple):
    poses: list[Pose]  # the base's, at each frame
    scans: list[tuple[Scan, Pose]]  # the keyframes, from which the map is drawn
    loops: int
    complaint: str | None  # why the map is not to be trusted


class Mapping:
    """Takes a recording's frames in order."""

    def __init__(self, robot: Robot, period: float) -> None:
        robot = without_limits(robot)
        self._slam, self._odometry = Slam(tolerance_of(robot)), Odometry(robot)
        self._lidar = Lidar(robot, self._odometry, lambda reach: False)
        self._replay = Replay(period, self._on_odometry)
        self._places: list[Anchor] = []

    def add(self, frame: Frame) -> None:
        slam, scan = self._slam, self._replay.play(frame)
        if scan and (usable := self._lidar.accept(scan, self._replay.now)):
            slam.on_scan(usable, self._odometry.pose_at(usable.stamp), lambda job: job())
            self._places.append(slam.here)
        else:
            self._places.append(slam.beside_robot(slam.map_to_odom.compose(frame.odometry)))

    def finish(self) -> Result:
        slam = self._slam
        slam.finish()
        poses = [place.pose for place in self._places]
        return Result(poses, slam.posed_scans(), slam.loops, slam.complaint)

    def _on_odometry(self, stamp: float, pose: Pose, twist: Velocity, now: float) -> None:
        if jump := self._odometry.update(stamp, pose, twist, now):
            self._slam.bridge(jump)
