"""What the planner and the driver both listen to: the map, and where the robot is on it."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from functools import partial

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.ros import messages
from gridpilot.ros.frames import HAVE_TF, Frames
from gridpilot.ros.process import LATCHED, PATIENCE, SENSOR, Process
from gridpilot.ros.timeline import Timeline
from gridpilot.sensing.locator import Locator


class UnknownFrame(GridpilotError):
    """Nothing says where a frame stands on the map."""


def patience_with(error: GridpilotError) -> float:
    """For how many seconds to try again, in case what is missing is still on its way."""
    return (
        0.0 if isinstance(error, BadInput) else 1.0 if isinstance(error, UnknownFrame) else PATIENCE
    )


def listen_to_maps(process: Process, node: Node, on_change: Callable[[Grid, str], None]) -> None:
    """Call `on_change` on the heavy lane with each good map that differs from the last."""
    last: tuple[Grid, str] | None = None

    def receive(message: OccupancyGrid) -> None:
        nonlocal last
        grid, frame = messages.read_map(message), messages.frame_of(message) or messages.MAP_FRAME
        same_place = last and last[1] == frame and grid.same_layout(last[0])
        if not (last and same_place and np.array_equal(grid.occupancy, last[0].occupancy)):
            last = dataclasses.replace(grid, occupancy=grid.occupancy.copy()), frame
            on_change(*last)

    # Only a latched subscription gets a map sent earlier; only a volatile one hears everybody.
    process.heavy.subscribe(node, OccupancyGrid, "map", receive, LATCHED)
    process.heavy.subscribe(node, OccupancyGrid, "map", receive, 1)


class Inputs:
    """Keeps a `Locator` up to date. Nodes in one process share one of these.

    Attributes:
        on_map: called with each new map, on the heavy lane.
        on_odometry: called after each odometry message, on the control lane.
    """

    def __init__(self, process: Process, node: Node, locator: Locator) -> None:
        # One node's /clock serves the whole process, on the lane where it keeps pace with odometry.
        for subscription in node.subscriptions:
            if subscription.msg_type is Clock:
                subscription.callback_group = process.control.group
                process.control.served.subscriptions.append(subscription)
        self.locator = locator
        self.frames = Frames(partial(process.events.subscribe, node))
        clock, simulated = node.get_clock(), node.get_parameter("use_sim_time").value is True
        self.time = Timeline(lambda: clock.now().nanoseconds / 1e9, simulated, self.frames.forget)
        self.map_frame, self.odom_frame, self.base_frame = messages.MAP_FRAME, "", ""
        self.grid: Grid | None = None
        self.on_map: list[Callable[[Grid], None]] = []
        self.on_odometry: list[Callable[[], None]] = []
        self._lock = process.lock
        self._link_stamp = 0
        locator.set_map_frame(self.map_frame)
        listen_to_maps(process, node, self._on_map)
        process.control.subscribe(node, Odometry, "odom", self._on_odometry, SENSOR)
        process.events.subscribe(node, PoseWithCovarianceStamped, "initialpose", self._place, 1)
        process.events.subscribe(node, PoseStamped, "start_pose", self._mark_start, LATCHED)

    def set_map_frame(self, name: str) -> None:
        self.map_frame = name or messages.MAP_FRAME
        self.locator.set_map_frame(self.map_frame)

    def header(self) -> Header:
        stamp = messages.stamp_at(round(self.time.reading() * 1e9))
        return Header(stamp=stamp, frame_id=self.map_frame)

    def pose(self) -> Pose:
        """Where the robot is on the map. Raises NotLocated."""
        return self.locator.pose(self.time.now())

    def frame(self, name: str) -> Pose:
        """Where a frame stands on the map; no name means the map's. Raises GridpilotError."""
        if name in ("", self.map_frame):
            return Pose()
        if name in (self.base_frame, self.odom_frame):
            pose = self.pose()
            return pose if name == self.base_frame else self.locator.map_to_odom or Pose()
        if link := self.frames.find(self.map_frame, name):
            return link.pose
        if self.base_frame and (link := self.frames.find(self.base_frame, name)):
            return self.pose().compose(link.pose)
        hint = "TF has no link to it" if HAVE_TF else "tf2 is not installed"
        raise UnknownFrame(f"unknown frame '{name}': the map is in '{self.map_frame}' and {hint}")

    def _on_map(self, grid: Grid, frame: str) -> None:
        with self._lock:
            self.grid = grid
            self.set_map_frame(frame)
        for listener in self.on_map:
            listener(grid)

    def _on_odometry(self, message: Odometry) -> None:
        t = self.time.of_odometry(messages.nanoseconds(message.header.stamp) / 1e9)
        self.odom_frame = messages.frame_of(message)  # no name means the map's frame
        self.base_frame = message.child_frame_id.lstrip("/")
        place, yaw = message.pose.pose.position, messages.yaw_of(message.pose.pose.orientation)
        pose = Pose(place.x, place.y, math.nan if yaw is None else yaw)
        self.locator.on_odometry(t, self.odom_frame, pose, messages.read_twist(message.twist.twist))
        if self.odom_frame in self.frames.claimed and self.odom_frame != self.map_frame:
            self._follow_localiser()
        for listener in self.on_odometry:
            listener()

    def _follow_localiser(self) -> None:
        """A link counts as fresh when its stamp changes: localisers date theirs ahead."""
        link = self.frames.find(self.map_frame, self.odom_frame)
        if link and (link.stamp != self._link_stamp or not link.stamp):
            self._link_stamp = link.stamp
            self.locator.on_transform(self.time.now(), link.pose)

    def _place(self, message: PoseWithCovarianceStamped) -> None:
        pose = messages.read_pose(message.pose.pose)
        self.locator.place(self.frame(messages.frame_of(message)).compose(pose))

    def _mark_start(self, message: PoseStamped) -> None:
        self.locator.mark_start(messages.read_pose(message.pose))
