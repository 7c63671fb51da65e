"""The `driver_inputs` topic: what the driver itself hears, which `gridpilot doctor` goes by."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from gridpilot.failures import Failure, NavigationError
from gridpilot.grid.grid import Grid
from gridpilot.navigation.patience import no_map
from gridpilot.ros.adapters.messages import diagnostic_message

if TYPE_CHECKING:  # a tool reads these messages too, and need not load the navigator
    from gridpilot.navigation.navigator import Navigator
    from gridpilot.ros.adapters.inputs import Inputs
TOPIC = "driver_inputs"
PERIOD = 0.5  # s
NO_LIDAR = "no lidar, so obstacles that are not on the map go unseen"
OWN_LINK = "from `initialpose`, the start mark or the scans"
SAME_FRAME = "odometry is in the map's frame"


def size_of(grid: Grid) -> str:
    return f"{grid.shape[1]} x {grid.shape[0]} cells of {grid.resolution} m"


class InputReport:
    """One status for each input, named after its topic, and one named `position`.

    Each has the keys `topic`, the full name after remapping (for `position`, TF's), and `code`,
    which is empty unless the input would keep the robot from driving.
    Nothing is built unless someone subscribes.
    """

    def __init__(self, node: Node, navigator: Navigator, inputs: Inputs) -> None:
        self._node, self._navigator, self._inputs = node, navigator, inputs
        self._publisher = node.create_publisher(DiagnosticArray, TOPIC, 1)
        self._sent_at = -math.inf

    def update(self) -> None:
        if time.monotonic() - self._sent_at < PERIOD:
            return
        if not self._publisher.get_subscription_count():
            return
        self._sent_at = time.monotonic()
        checks = {
            "map": self._map,
            "odom": self._odom,
            "cmd_vel": self._base,
            "scan": self._scan,
            "/clock": self._clock,
        }
        statuses = [
            _status(name, self._node.resolve_topic_name(name), check)
            for name, check in checks.items()
        ]
        statuses.append(_status("position", self._tf_topic(), self._position))
        self._publisher.publish(DiagnosticArray(header=self._inputs.header(), status=statuses))

    def _tf_topic(self) -> str:
        moving, _ = self._inputs.tf.topics_of(self._inputs.localization.odom_frame)
        return self._node.resolve_topic_name(moving)

    def _map(self) -> str:
        if not (grid := self._inputs.grid):
            raise no_map(self._navigator.settings.unknown)
        return size_of(grid)

    def _odom(self) -> str:
        localization = self._inputs.localization
        localization.odometry.check(self._inputs.clock.now())
        x, y, _ = localization.odometry.pose
        return f"({x:.2f}, {y:.2f}) in the frame '{localization.odom_frame}'"

    def _base(self) -> str:
        if self._navigator.missing:
            raise self._navigator.missing.with_traceback(None)
        return "the base listens"

    def _scan(self) -> str:
        lidar = self._navigator.perception.lidar
        lidar.check(self._inputs.clock.now())
        if lidar.has_arrived:
            return "scans arrive"
        if self._node.count_publishers(self._node.resolve_topic_name("scan")):
            raise NavigationError(Failure.LIDAR_SILENT, "no scan has arrived")
        return NO_LIDAR

    def _position(self) -> str:
        localization, now = self._inputs.localization, self._inputs.clock.now()
        if localization.doubt:
            raise localization.doubt.with_traceback(None)
        localization.pose(now)
        if localization.is_external:
            frames = f"'{localization.map_frame}' to '{localization.odom_frame}'"
            return f"TF on {self._tf_topic()} links {frames}"
        return OWN_LINK if localization.active(now) is localization.own else SAME_FRAME

    def _clock(self) -> str:
        if not self._inputs.clock.now():
            raise NavigationError(Failure.NO_CLOCK, "no clock has ticked")
        return "the clock has run"


def _status(name: str, topic: str, check: Callable[[], str]) -> DiagnosticStatus:
    try:
        return diagnostic_message(name, check(), DiagnosticStatus.OK, topic=topic, code="")
    except NavigationError as error:
        level = DiagnosticStatus.ERROR
        return diagnostic_message(name, error.reason, level, topic=topic, code=error.code)
