"""The `driver_state` and `scan_points` topics: all that a display needs to show the robot.

The driver has already chosen a localizer, a clock and the lidar's mounting. So a display that
reads these needs no odometry, clock or TF, and shows what the robot itself goes by.
"""

from __future__ import annotations

import array
import json
import math
import time
from typing import NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField

from gridpilot.errors import BadInput
from gridpilot.geometry import Goal, Points, Pose
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters import joystick
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.mask_files import KEEPOUT, SPEED
from gridpilot.ros.adapters.messages import diagnostic_message, values_of
from gridpilot.ros.adapters.pose_report import doubt_of
from gridpilot.ros.adapters.qos import SENSOR
from gridpilot.ros.adapters.status import CODES

TOPIC, SCAN_TOPIC = "driver_state", "scan_points"
SHARED_TOPICS = "map", KEEPOUT, SPEED, joystick.TOPIC
SCAN_PERIOD = 0.15  # s at least, which is every other tick
XYZ = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
    for index, name in enumerate("xyz")
]


class DriverState(NamedTuple):
    """Each field is one of the message's values, as JSON.

    Attributes:
        pose, covariance: the best guess on the map, if there is one.
        doubt: why the robot is not sure of it; else empty.
        odometry_at: when odometry last came, on the driver's clock. Only its changes mean anything.
        grids: which of the map and the masks the driver has, by the names of their topics.
        topics: the full names, after remapping, of those that a display shares with the driver.
    """

    snapshot: Snapshot
    goal: Goal | None
    pose: Pose | None
    covariance: list[list[float]] | None
    doubt: str
    odometry_at: float | None
    is_paused: bool
    is_mapping: bool
    grids: list[str]
    radius: float
    max_speed: float
    max_turn_rate: float
    is_holonomic: bool
    topics: dict[str, str]

    @classmethod
    def read(cls, message: DiagnosticStatus) -> DriverState:
        """Raises BadInput."""
        try:
            values = {key: json.loads(text) for key, text in values_of(message).items()}
            state, reason, remaining, code, *ids = values["snapshot"]
            values["snapshot"] = Snapshot(State(state), reason, remaining, CODES.get(code), *ids)
            values["goal"] = values["goal"] and Goal(*values["goal"])
            values["pose"] = values["pose"] and Pose(*values["pose"])
            return cls(*(values[name] for name in cls._fields))
        except (KeyError, TypeError, ValueError) as error:
            raise BadInput(f"it is not a driver's state: {error}") from None


def read_scan_points(message: PointCloud2) -> Points:
    """For the clouds that `StateReport` sends. Raises BadInput."""
    if message.point_step != 12 or len(message.data) % 12:
        raise BadInput("its points are not three floats each")
    return np.frombuffer(message.data, np.float32).reshape(-1, 3)[:, :2].astype(float)


class StateReport:
    """Nothing is built unless someone subscribes."""

    def __init__(self, node: Node, navigator: Navigator, inputs: Inputs) -> None:
        self._navigator, self._inputs = navigator, inputs
        self._states = node.create_publisher(DiagnosticStatus, TOPIC, SENSOR)
        self._clouds = node.create_publisher(PointCloud2, SCAN_TOPIC, 1)
        self._topics = {name: node.resolve_topic_name(name) for name in SHARED_TOPICS}
        self._scan: object = None
        self._scan_sent_at = -math.inf

    def tick(self) -> None:
        if self._states.get_subscription_count():
            state = self._state()
            values = {
                key: json.dumps(value, default=np.generic.item)
                for key, value in state._asdict().items()
            }
            level = DiagnosticStatus.OK
            self._states.publish(
                diagnostic_message("driver", state.snapshot.state, level, **values)
            )
        if self._clouds.get_subscription_count():
            self._send_scan()
        else:  # it may be old by the time that someone subscribes
            self._scan = self._navigator.perception.last_scan

    def _state(self) -> DriverState:
        navigator, localization = self._navigator, self._inputs.localization
        robot, now = navigator.robot, self._inputs.clock.now()
        estimate, doubt = localization.estimate(now), doubt_of(self._inputs, now)
        if estimate and not math.isfinite(sum(estimate.pose)):
            estimate = None
        zones = navigator.perception.zones
        grids = {"map": self._inputs.grid, KEEPOUT: zones.keepout, SPEED: zones.speed}
        return DriverState(
            snapshot=navigator.snapshot,
            goal=navigator.target if navigator.target and navigator.target.is_finite else None,
            pose=estimate.pose if estimate else None,
            covariance=estimate.covariance.tolist() if estimate else None,
            doubt=doubt.reason if doubt else "",
            odometry_at=localization.odometry.time if localization.odometry.has_arrived else None,
            is_paused=navigator.manual.is_paused,
            is_mapping=navigator.perception.live_map is not None,
            grids=[name for name, grid in grids.items() if grid is not None],
            radius=robot.radius,
            max_speed=min(robot.max_speed, navigator.settings.max_speed or math.inf),
            max_turn_rate=robot.max_turn_rate,
            is_holonomic=robot.holonomic,
            topics=self._topics,
        )

    def _send_scan(self) -> None:
        perception, inputs = self._navigator.perception, self._inputs
        is_due = time.monotonic() - self._scan_sent_at >= SCAN_PERIOD
        if perception.last_scan is self._scan or not is_due:
            return
        if estimate := inputs.localization.estimate(inputs.clock.now()):
            self._scan, self._scan_sent_at = perception.last_scan, time.monotonic()
            points = np.pad(perception.echoes(estimate.pose), ((0, 0), (0, 1))).astype(np.float32)
            cloud = PointCloud2(header=inputs.header(), height=1, width=len(points), fields=XYZ)
            cloud.point_step, cloud.row_step, cloud.is_dense = 12, points.nbytes, True
            cloud.data = array.array("B", points.tobytes())
            self._clouds.publish(cloud)
