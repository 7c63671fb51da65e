"""Looks at the ROS graph for what keeps a robot from moving."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rcl_interfaces.srv import GetParameters
from rclpy.qos import ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from gridpilot.errors import BadInput
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.navigation.snapshot import State
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.cmd_vel import TYPES
from gridpilot.ros.adapters.qos import LATCHED, LATCHED_QUEUE, SENSOR
from gridpilot.ros.adapters.status import CODES, read_status
from gridpilot.ros.adapters.tf import HAVE_TF, TransformListener
from gridpilot.ros.tools.remedies import REMEDIES
from gridpilot.ros.tools.session import Session

HEARD = (
    ("map", OccupancyGrid, LATCHED),
    ("map", OccupancyGrid, 1),
    ("odom", Odometry, SENSOR),
    ("scan", LaserScan, SENSOR),
    ("start_pose", PoseStamped, LATCHED),
    ("map_to_odom", TransformStamped, LATCHED),
    ("pose_status", DiagnosticStatus, LATCHED),
    ("status", DiagnosticStatus, LATCHED_QUEUE),
    ("/clock", Clock, SENSOR),
)
SHARED_SETTINGS = "robot", "unknown", "allow_unknown"
SIMULATED_BELOW = 1e9  # s; a stamp from before 2001 is not from a wall clock


class Finding(NamedTuple):
    """What was seen about one subject. Advice makes it a problem."""

    subject: str
    seen: str
    advice: str = ""


def type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


class Doctor(Session):
    """Only listens and asks: it publishes nothing that a robot could act on."""

    def __init__(self, namespace: str = "", ros_args: Sequence[str] = ()) -> None:
        super().__init__("gridpilot_doctor", namespace, ros_args)
        self._last: dict[str, Any] = {}
        self._tf = TransformListener(self._subscribe, self._subscribe)
        for topic, kind, qos in HEARD:
            self._subscribe(kind, topic, self._keeper(topic), qos)

    def _subscribe(self, kind: type, topic: str, callback: Any, qos: Any) -> None:
        """A robot in a namespace may have TF and the clock there, so listen in both places."""
        for name in {self._name(topic), self._name(topic.lstrip("/"))}:
            self.node.create_subscription(kind, name, callback, qos)

    def _keeper(self, topic: str) -> Any:
        return lambda message: self._last.__setitem__(topic, message)

    def examine(self, seconds: float) -> list[Finding]:
        """Listen for `seconds`, then report."""
        self.wait(lambda: False, seconds)
        checks = self._nodes, self._map, self._odometry, self._base, self._scan, self._place
        more = self._time, self._settings, self._status
        return [finding for check in (*checks, *more) for finding in check()]

    def _name(self, topic: str) -> str:
        return self.node.resolve_topic_name(topic)

    def _senders(self, topic: str) -> list[Any]:
        return self.node.get_publishers_info_by_topic(self._name(topic))

    def _listeners(self, topic: str) -> list[Any]:
        found = self.node.get_subscriptions_info_by_topic(self._name(topic))
        return [each for each in found if each.node_name != self.node.get_name()]

    def _ours(self) -> dict[str, Any]:
        """Our nodes by role, known by what they do, since they may have been renamed."""
        speakers = {(each.node_namespace, each.node_name) for each in self._senders("status")}
        return {
            role: each
            for role, topic in (("planner", "goal_pose"), ("driver", "cell_path"))
            for each in self._listeners(topic)
            if (each.node_namespace, each.node_name) in speakers
        }

    def _ask(self, role: str, name: str) -> Any:
        """A node's parameter as a ParameterValue, or None."""
        if not (node := self._ours().get(role)):
            return None
        service = f"{node.node_namespace.rstrip('/')}/{node.node_name}/get_parameters"
        client = self.node.create_client(GetParameters, service)
        self.wait(client.service_is_ready, 2)
        reply = client.call_async(GetParameters.Request(names=[name]))
        return next(iter(reply.result().values), None) if self.wait(reply.done, 2) else None

    def _elsewhere(self, *kinds: str) -> str:
        """A hint at topics of these types under other names."""
        names = [
            name
            for name, types in self.node.get_topic_names_and_types()
            if set(types) & set(kinds)
            and (self.node.count_publishers(name) or name.endswith("cmd_vel"))
        ]
        return f" Topics of that type: {', '.join(names[:5])}." if names else ""

    def _nodes(self) -> Iterator[Finding]:
        ours, here = self._ours(), self.node.get_namespace()
        for role in ("planner", "driver"):
            others = {
                namespace
                for name, namespace in self.node.get_node_names_and_namespaces()
                if name == f"{role}_node"
            }
            if role in ours:
                yield Finding(role, f"{ours[role].node_name} is running")
            elif others:
                advice = f"There is one elsewhere: try --namespace {min(others)}."
                yield Finding(role, f"no {role} in the namespace {here}", advice)
            else:
                advice = "Start `gridpilot run`, with the same ROS_DOMAIN_ID as this shell."
                yield Finding(role, f"no {role} is running", advice)

    def _silence(self, topic: str, kind: type, subject: str, start: str) -> Finding:
        """Why nothing has arrived on a topic."""
        name, senders, wanted = self._name(topic), self._senders(topic), type_name(kind)
        if not senders:
            advice = f"{start}, or remap it: --ros-args -r {topic}:=NAME.{self._elsewhere(wanted)}"
            return Finding(subject, f"no {subject}: nobody publishes {name}", advice)
        if all(each.topic_type != wanted for each in senders):
            seen = f"wrong message type: {name} carries {senders[0].topic_type}"
            return Finding(subject, seen, f"Publish {wanted}, or remap {topic} to a topic that is.")
        lossy = (each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in senders)
        if kind is OccupancyGrid and all(lossy):
            seen = f"mismatched QoS: {name} is published best effort"
            return Finding(subject, seen, "Publish it reliable, and best also transient local.")
        seen = f"no {subject}: {senders[0].node_name} offers {name}, but nothing has arrived"
        if kind is OccupancyGrid:
            return Finding(subject, seen, "Publish it transient local (QoS), or send it again.")
        return Finding(subject, seen, "Check that node, and that the simulation is not paused.")

    def _map(self) -> Iterator[Finding]:
        if "map" not in self._last:
            start = "Start `gridpilot run --map FILE` or a map server"
            yield self._silence("map", OccupancyGrid, "map", start)
            return
        try:
            grid = messages.read_map(self._last["map"])
            yield Finding("map", f"{grid.shape[1]} x {grid.shape[0]} cells of {grid.resolution} m")
        except BadInput as error:
            yield Finding("map", f"the map is malformed: {error}", "Mend its publisher.")

    def _odometry(self) -> Iterator[Finding]:
        if "odom" not in self._last:
            yield self._silence("odom", Odometry, "odometry", "Start the robot's base")
            return
        try:
            x, y, _ = messages.read_pose(self._last["odom"].pose.pose)
            frame = messages.frame_of(self._last["odom"])
            yield Finding("odometry", f"({x:.2f}, {y:.2f}) in the frame '{frame}'")
        except BadInput as error:
            yield Finding("odometry", f"odometry is malformed: {error}", "Restart the base.")

    def _base(self) -> Iterator[Finding]:
        topic = "sim_cmd_vel" if self._listeners("sim_cmd_vel") else "cmd_vel"
        name, taken = self._name(topic), {each.topic_type for each in self._listeners(topic)}
        driver = self._ours().get("driver")
        sent = {
            each.topic_type
            for each in self._senders(topic)
            if driver and each.node_name == driver.node_name
        }
        if not taken:
            advice = "Start the robot's base, or remap: --ros-args -r cmd_vel:=NAME."
            yield Finding(
                "cmd_vel", f"nobody subscribes to {name}", advice + self._elsewhere(*TYPES)
            )
        elif not taken & TYPES.keys():
            seen = f"wrong message type: {name} is taken as {min(taken)}"
            yield Finding("cmd_vel", seen, "Remap cmd_vel to a Twist or TwistStamped topic.")
        elif sent and not sent & taken:
            seen = f"wrong message type: the driver sends {min(sent)}, the base takes {min(taken)}"
            yield Finding("cmd_vel", seen, "Leave the driver's cmd_vel_type at auto.")
        elif all(
            each.qos_profile.durability == LATCHED.durability for each in self._listeners(topic)
        ):
            seen = f"mismatched QoS: {name} is taken transient local only"
            yield Finding("cmd_vel", seen, "Make the base's subscription volatile.")
        else:
            yield Finding("cmd_vel", f"{name} is taken as {' and '.join(sorted(taken))}")

    def _scan(self) -> Iterator[Finding]:
        if "scan" in self._last:
            yield Finding("scan", f"{len(self._last['scan'].ranges)} beams")
        elif self._senders("scan"):
            yield self._silence("scan", LaserScan, "scan", "")
        else:
            yield Finding("scan", "no lidar, so obstacles that are not on the map go unseen")

    def _place(self) -> Iterator[Finding]:
        if not {"map", "odom"} <= self._last.keys():
            return
        on = messages.frame_of(self._last["map"]) or MAP_FRAME
        odom = messages.frame_of(self._last["odom"]) or on
        doubt = messages.values_of(self._last.get("pose_status") or DiagnosticStatus())
        if code := CODES.get(doubt.get("code", "")):
            yield Finding("position", doubt.get("reason", code), REMEDIES[code])
        elif odom == on:
            yield Finding("position", "odometry is in the map's frame")
        elif link := self._tf.find(on, odom):
            if not link.stamp or self.wait(lambda: self._tf.find(on, odom) != link, 2):
                yield Finding("position", f"TF links '{on}' to '{odom}'")
            else:
                yield Finding("position", f"TF '{on}' -> '{odom}' is stale", "Check the localiser.")
        elif {"start_pose", "map_to_odom"} & self._last.keys():
            yield Finding("position", "from `initialpose`, the start mark or the scans")
        else:
            advice = "Set the pose with RViz's 2D Pose Estimate (`initialpose`), or start AMCL."
            extra = "" if HAVE_TF else " To follow AMCL or SLAM, install tf2."
            yield Finding(
                "position", f"missing TF: nothing links '{on}' to '{odom}'", advice + extra
            )

    def _time(self) -> Iterator[Finding]:
        odometry, ticking = self._last.get("odom"), "/clock" in self._last
        stamp = messages.seconds(odometry.header.stamp) if odometry else 0
        simulated = ticking and 0 < stamp < min(SIMULATED_BELOW, time.time() - 1)
        for role in self._ours():
            if (value := self._ask(role, "use_sim_time")) is None:
                continue
            if value.bool_value and not ticking:
                advice = "Unpause the simulator, or start without use_sim_time."
                yield Finding("time", f"the {role} has use_sim_time, but no clock ticks", advice)
            elif simulated and not value.bool_value:
                seen = f"the robot is on simulated time, but the {role} has no use_sim_time"
                yield Finding("time", seen, "Start it with --ros-args -p use_sim_time:=true.")

    def _settings(self) -> Iterator[Finding]:
        for name in SHARED_SETTINGS:
            values = [self._ask(role, name) for role in ("planner", "driver")]
            if None not in values and values[0] != values[1]:
                seen = f"the planner and the driver differ in {name}"
                yield Finding("settings", seen, "Give it to every node, as under /** in the file.")

    def _status(self) -> Iterator[Finding]:
        if (message := self._last.get("status")) and (news := read_status(message)):
            status = news[0]
            seen = ": ".join(filter(None, (status.state, status.reason)))
            is_stuck = status.state in (State.BLOCKED, State.FAILED)
            yield Finding("status", seen, REMEDIES[status.code] if status.code and is_stuck else "")
