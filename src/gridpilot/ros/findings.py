"""Publishes what the driver has worked out, for the planner and for RViz."""

from __future__ import annotations

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Point32, PolygonStamped, TransformStamped
from nav_msgs.msg import GridCells, OccupancyGrid, Path
from rclpy.node import Node

from gridpilot.errors import GridpilotError
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.navigation.driver import Driver
from gridpilot.ros import messages
from gridpilot.ros.frames import Broadcaster, transform_message
from gridpilot.ros.inputs import Inputs
from gridpilot.ros.process import LATCHED, PATIENCE, Process

MAX_PLAN_POSES = 250  # a pose takes some 40 microseconds to build and send
MAP_PERIOD = 0.09  # s; every scan of a 10 Hz lidar
TF_PERIOD = 0.1  # s
TF_LEAD = 0.3  # s for which a transform is dated ahead, so that it covers the time to the next
OUTLINE = [(0.0, 0.0), *((math.cos(a), math.sin(a)) for a in np.linspace(0, math.tau, 25))]


class Findings:
    """Large messages are built on the heavy lane, from the latest value only."""

    def __init__(
        self, process: Process, node: Node, driver: Driver, inputs: Inputs, publish_tf: bool
    ) -> None:
        self._heavy, self._driver, self._inputs = process.heavy, driver, inputs
        self._plans = node.create_publisher(Path, "plan", LATCHED)
        self._obstacles = node.create_publisher(GridCells, "obstacles", LATCHED)
        self._links = node.create_publisher(TransformStamped, "map_to_odom", LATCHED)
        self._footprints = node.create_publisher(PolygonStamped, "footprint", 1)
        if driver.settings.unknown:
            self._maps = node.create_publisher(OccupancyGrid, "map", LATCHED)
        self._tf = inputs.frames.own = Broadcaster(node) if publish_tf else None
        self._plan: Any = None
        self._seen: Any = None
        self._link: Pose | None = None
        self._placed_at = math.inf
        self._tf_sent = self._map_sent = -math.inf
        self._map: Grid | None = None
        self._map_queued = False
        process.chores.append(self._show_footprint)

    def update(self) -> None:
        driver = self._driver
        if driver.plan is not self._plan:
            plan = self._plan = driver.plan
            self._heavy.later(lambda: self._show_plan(plan))
        if driver.obstacles is not self._seen:
            seen = self._seen = driver.obstacles
            self._heavy.later(lambda: self._show_obstacles(seen))
        if driver.correction is not None and self._inputs.odom_frame:
            self._share_link(driver.correction)

    def update_map(self) -> None:
        """Call after a scan, which may have added to a map that the driver builds."""
        built, now = self._driver.built_map(), self._inputs.time.now()
        if built and not self._map_queued and now - self._map_sent >= MAP_PERIOD:
            self._map_sent, self._map_queued = now, True
            copy = replace(built, occupancy=built.occupancy.copy())  # it is changed in place
            self._heavy.later(lambda: self._show_map(copy))

    def _show_map(self, grid: Grid) -> None:
        self._map_queued = False
        last, self._map = self._map, grid
        if not (last and np.array_equal(grid.occupancy, last.occupancy)):
            self._maps.publish(messages.map_message(self._inputs.header(), grid))

    def _show_plan(self, plan: Any) -> None:
        if plan is self._plan:
            count = 0 if plan is None else len(plan)
            kept = np.linspace(0, count - 1, min(count, MAX_PLAN_POSES)).round().astype(int)
            poses = plan[kept].tolist() if count else []
            self._plans.publish(messages.path_message(self._inputs.header(), poses))

    def _show_obstacles(self, seen: Any) -> None:
        if seen is self._seen:
            self._obstacles.publish(messages.obstacles_message(self._inputs.header(), *seen))

    def _share_link(self, link: Pose) -> None:
        inputs = self._inputs
        if link != self._link:
            self._link, self._placed_at = link, min(self._placed_at, time.monotonic())
            self._links.publish(transform_message(inputs.header(), inputs.odom_frame, link))
        # A localiser such as AMCL is silent until it has had `initialpose`, so it gets time to
        # speak first. Once anyone else has given the frame a parent, we never do.
        free = inputs.odom_frame not in inputs.frames.claimed
        due = inputs.time.now() - self._tf_sent >= TF_PERIOD
        if self._tf and free and due and time.monotonic() - self._placed_at > PATIENCE:
            self._tf_sent, header = inputs.time.now(), inputs.header()
            header.stamp = messages.stamp_at(round((inputs.time.reading() + TF_LEAD) * 1e9))
            self._tf.send(header, inputs.odom_frame, link)

    def _show_footprint(self) -> None:
        if not self._footprints.get_subscription_count():
            return
        try:
            pose = self._inputs.pose()
        except GridpilotError:
            return
        message, radius = PolygonStamped(header=self._inputs.header()), self._driver.robot.radius
        corners = (pose.compose(Pose(radius * x, radius * y)) for x, y in OUTLINE)
        message.polygon.points = [Point32(x=corner.x, y=corner.y) for corner in corners]
        self._footprints.publish(message)
