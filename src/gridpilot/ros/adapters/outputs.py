"""Publishes what the navigator has worked out, for the planner and for RViz."""

from __future__ import annotations

import math
import time
from dataclasses import replace

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point32, PolygonStamped, TransformStamped
from nav_msgs.msg import GridCells, OccupancyGrid, Path

from gridpilot.failures import NavigationError
from gridpilot.geometry import Points, Pose
from gridpilot.grid.grid import Grid
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.navigation.snapshot import State
from gridpilot.planning.trajectory import Trajectory
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.overlay import Overlay
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.adapters.tf import TransformBroadcaster, transform_message

MAX_PLAN_POSES = 250  # a pose takes some 40 microseconds to build and send
MAP_PERIOD = 0.09  # s; every scan of a 10 Hz lidar
MAP_RATES = 10e6, 50e6  # cells a second, for a large map: as a rule, and when a path is wanted
OBSTACLE_PERIOD = 1.0  # s, unless a path is wanted; noise alters a few cells with every scan
WANTS_A_PATH = State.PLANNING, State.BLOCKED
TF_PERIOD = 0.1  # s
TF_LEAD = 300_000_000  # ns by which a transform is dated ahead, to cover the time to the next
OUTLINE = [(0.0, 0.0), *((math.cos(a), math.sin(a)) for a in np.linspace(0, math.tau, 25))]


class Outputs:
    """Large messages are built on the worker, from the latest value only."""

    def __init__(
        self, node: HostedNode, navigator: Navigator, inputs: Inputs, publish_tf: bool
    ) -> None:
        self._node, self._navigator, self._inputs = node, navigator, inputs
        self._plans = node.create_publisher(Path, "plan", LATCHED)
        self._obstacles = node.create_publisher(GridCells, "obstacles", LATCHED)
        self._links = node.create_publisher(TransformStamped, "map_to_odom", LATCHED)
        self._footprints = node.create_publisher(PolygonStamped, "footprint", 1)
        self._pose_states = node.create_publisher(DiagnosticStatus, "pose_status", LATCHED)
        is_mapping = navigator.settings.unknown
        self._maps = node.create_publisher(OccupancyGrid, "map", LATCHED) if is_mapping else None
        self._tf = inputs.tf.own = TransformBroadcaster(node) if publish_tf else None
        self.overlay = Overlay(node, inputs, navigator.robot.radius)
        # What was last published, and when.
        self._trajectory: Trajectory | None = None
        self._obstacle_points: Points | None = None
        self._link: Pose | None = None
        self._map: Grid | None = None
        self._doubt = ""
        self._first_link_at = math.inf
        self._tf_sent = self._map_sent = self._obstacles_sent = -math.inf

    def update(self, now: float) -> None:
        navigator, post = self._navigator, self._node.post
        localization, layer = navigator.localization, navigator.perception.obstacles
        if navigator.trajectory is not self._trajectory:
            self._trajectory = navigator.trajectory
            post(self._send_plan, key="plan")
        is_due = (
            navigator.snapshot.state in WANTS_A_PATH or now - self._obstacles_sent > OBSTACLE_PERIOD
        )
        if (is_due or not len(layer.points)) and layer.points is not self._obstacle_points:
            points = self._obstacle_points = layer.points
            self._obstacles_sent = now
            post(lambda: self._send_obstacles(points, layer.size), key="obstacles")
        own = localization.own
        is_ours = own and localization.odom_frame and localization.active(now) is own
        if own and is_ours and not localization.is_searching:
            self._send_link(own.map_to_odom, now)
        self._say_doubt(localization.doubt)

    def update_map(self, now: float) -> None:
        """Call after a scan, which may have added to a map that the robot builds."""
        built = self._navigator.perception.built_map
        rate = MAP_RATES[self._navigator.snapshot.state in WANTS_A_PATH]
        if built and now - self._map_sent >= max(MAP_PERIOD, built.occupancy.size / rate):
            self._map_sent = now
            self._node.post(self._send_map, key="built map")

    def withdraw_map(self) -> None:
        """Take our latched map off the graph. That is done on the worker, which sends it."""
        maps, self._maps = self._maps, None
        self._node.post(lambda: self._node.destroy_publisher(maps))

    def update_rviz(self) -> None:
        """Call at every tick."""
        navigator, overlay, snapshot = self._navigator, self.overlay, self._navigator.snapshot
        hold = navigator.manual.hold(time.monotonic())
        if not snapshot.active and (note := hold.reason if hold else self._doubt):
            # The last goal's outcome stays on show, so this is added to its reason.
            reasons = dict.fromkeys(filter(None, (snapshot.reason, note)))
            snapshot = snapshot._replace(reason="; ".join(reasons))
        overlay.show_goal(snapshot, navigator.target, navigator.path)
        if self._obstacle_points is not None:
            overlay.show_obstacles(self._obstacle_points, navigator.perception.obstacles.size)
        if overlay.wants_robot:
            overlay.show_robot(self._pose())
        self._send_footprint()

    def close(self) -> None:
        """RViz may outlive the node, and must not go on showing a drive."""
        self._plans.publish(Path(header=self._inputs.header()))
        self.overlay.show_shut_down()

    def _send_footprint(self) -> None:
        if not self._footprints.get_subscription_count() or not (pose := self._pose()):
            return
        message, radius = PolygonStamped(header=self._inputs.header()), self._navigator.robot.radius
        corners = (pose.compose(Pose(radius * x, radius * y)) for x, y in OUTLINE)
        message.polygon.points = [Point32(x=corner.x, y=corner.y) for corner in corners]
        self._footprints.publish(message)

    def _pose(self) -> Pose | None:
        try:
            return self._inputs.robot_pose()
        except NavigationError:
            return None

    def _say_doubt(self, doubt: NavigationError | None) -> None:
        """`status` is about a goal, and a robot that is mapped by joystick has none."""
        if (reason := doubt.reason if doubt else "") != self._doubt:
            level = DiagnosticStatus.WARN if doubt else DiagnosticStatus.OK
            state, code = ("unsure", doubt.code) if doubt else ("sure", "")
            self._pose_states.publish(
                messages.diagnostic_message("driver", state, level, reason=reason, code=code)
            )
            if not self._navigator.snapshot.active:
                self._node.get_logger().info(reason or "the robot knows where it is")
            self._doubt = reason

    def _send_map(self) -> None:
        with self._node.lock:  # scans change it in place
            built, maps = self._navigator.perception.built_map, self._maps
            if not (built and maps):
                return
            grid = replace(built, occupancy=built.occupancy.copy())
        last, self._map = self._map, grid
        if not (last and np.array_equal(grid.occupancy, last.occupancy)):
            maps.publish(messages.map_message(self._inputs.header(), grid))

    def _send_plan(self) -> None:
        trajectory, poses = self._trajectory, np.empty((0, 3))
        if trajectory:
            poses = trajectory.poses((self._pose() or Pose()).yaw)
        kept = np.linspace(0, len(poses) - 1, min(len(poses), MAX_PLAN_POSES)).round().astype(int)
        self._plans.publish(messages.path_message(self._inputs.header(), poses[kept].tolist()))

    def _send_obstacles(self, points: Points, size: float) -> None:
        self._obstacles.publish(messages.obstacles_message(self._inputs.header(), points, size))

    def _send_link(self, link: Pose, now: float) -> None:
        inputs, frame = self._inputs, self._navigator.localization.odom_frame
        if link != self._link:
            self._link, self._first_link_at = link, min(self._first_link_at, time.monotonic())
            self._links.publish(transform_message(inputs.header(), frame, link))
        if not self._tf or now - self._tf_sent < TF_PERIOD:
            return
        # A localizer such as AMCL is silent until it has had `initialpose`, so it gets time to
        # speak first. A frame must not have two parents.
        is_ours = frame != inputs.localization.map_frame and not inputs.tf.has_parent(frame)
        if is_ours and time.monotonic() - self._first_link_at > DISCOVERY_WAIT:
            self._tf_sent, header = now, inputs.header()
            header.stamp = messages.stamp_at(inputs.clock.ros_time() + TF_LEAD)
            self._tf.send(header, frame, link)
