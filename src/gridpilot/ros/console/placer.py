"""Tells the robot where it stands, and later sees whether it has agreed."""

from __future__ import annotations

import time

from geometry_msgs.msg import PoseWithCovarianceStamped

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.grid import BLOCKED_FROM, Grid
from gridpilot.ros.console.client import ConsoleClient
from gridpilot.ros.console.robot_view import RobotView
from gridpilot.ros.tools import placing


class Placer:
    """Unlike `gridpilot pose` it sends the pose once, since the robot may be driven off at once."""

    def __init__(self, client: ConsoleClient, robot: RobotView) -> None:
        self._robot = robot
        self._publisher = client.node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
        self._sent: tuple[Pose, float] | None = None

    def place(self, pose: Pose) -> None:
        """Raises BadInput."""
        if (grid := self._robot.grid) and not _is_on_floor(grid, pose):
            raise BadInput("the robot cannot stand there: that is a wall, or off the map")
        self._publisher.publish(placing.initial_pose(pose, self._robot.frame))
        self._sent = pose, time.monotonic()

    def forget(self) -> None:
        """For when the robot is about to move."""
        self._sent = None

    def complaint(self) -> str:
        """Call often. It says once that the robot is sure of another place than it was given."""
        if not (sent := self._sent) or time.monotonic() - sent[1] < placing.CORRECTING:
            return ""
        self._sent, state = None, self._robot.state
        if not (state and state.pose) or state.doubt or state.snapshot.active:
            return ""
        if state.pose.is_near(sent[0], *placing.ROUGHLY):
            return ""
        return "The pose was not kept: the robot's scans, localiser or odometry put it elsewhere."


def _is_on_floor(grid: Grid, pose: Pose) -> bool:
    cell = grid.world_to_cell(pose.x, pose.y)
    return grid.contains(*cell) and grid.occupancy[cell] < BLOCKED_FROM
