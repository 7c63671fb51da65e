"""Looks at the ROS graph for what keeps a robot from moving."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from gridpilot.errors import BadInput
from gridpilot.failures import Failure
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.cmd_vel import TYPES
from gridpilot.ros.adapters.input_report import NO_LIDAR, OWN_LINK, SAME_FRAME, size_of
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.adapters.status import CODES, read_status
from gridpilot.ros.adapters.tf import HAVE_TF
from gridpilot.ros.tools.remedies import REMEDIES
from gridpilot.ros.tools.survey import Survey

TOOLS = "_ros2cli", "rosbag", "rviz"  # how the names of nodes begin that listen, but are no base
SHARED_SETTINGS = "robot", "unknown", "allow_unknown"
SIMULATED_BELOW = 1e9  # s; a stamp from before 2001 is not from a wall clock


class Finding(NamedTuple):
    """What was seen about one subject. Advice makes it a problem."""

    subject: str
    seen: str
    advice: str = ""


def status_finding(status: Snapshot, remedies: Mapping[Failure, str] = REMEDIES) -> Finding:
    seen = ": ".join(filter(None, (status.state, status.reason)))
    is_stuck = status.state in (State.BLOCKED, State.FAILED)
    return Finding("status", seen, remedies[status.code] if status.code and is_stuck else "")


def type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


class Doctor(Survey):
    """The driver says whether it hears each input. What the doctor hears explains why not."""

    def examine(self, seconds: float) -> list[Finding]:
        """Listen for `seconds`, then report."""
        self.listen(seconds)
        return [
            *self._nodes(),
            self._judged("map", self._map()),
            self._judged("odom", self._odometry()),
            self._judged("cmd_vel", self._base()),
            self._judged("scan", self._scan()),
            *([self._judged("position", self._place())] if self._can_be_placed() else []),
            *self._transforms(),
            *self._time(),
            *self._settings(),
            *self._status(),
        ]

    def _is_sound(self, name: str) -> bool:
        return name in self.verdicts and not self.verdicts[name].code

    def _judged(self, name: str, own: Finding) -> Finding:
        """The doctor's own finding, unless only the driver has trouble with the input."""
        verdict = self.verdicts.get(name)
        if verdict and verdict.code and not own.advice:
            return Finding(own.subject, f"for the driver, {verdict.text}", REMEDIES[verdict.code])
        return own

    def _nodes(self) -> Iterator[Finding]:
        ours, here = self.our_nodes(), self.node.get_namespace()
        names = self.node.get_node_names_and_namespaces()
        for role in ("planner", "driver"):
            others = {where for name, where in names if name == f"{role}_node"} - {here}
            if role == "driver" and role in ours and not self.verdicts:
                seen = f"{ours[role].node_name} is on the graph, but does not answer"
                yield Finding(role, seen, "Check the network to it, or start it again.")
            elif role in ours:
                yield Finding(role, f"{ours[role].node_name} is running")
            elif others:
                advice = f"There is one elsewhere: try --namespace {min(others)}."
                yield Finding(role, f"no {role} in the namespace {here}", advice)
            else:
                advice = "Start `gridpilot run`, with the same ROS_DOMAIN_ID as this shell."
                if server := os.environ.get("ROS_DISCOVERY_SERVER"):
                    advice += (
                        f" This shell sees only the clients of the Discovery Server {server}:"
                        " check that it runs. To see a simulation, unset ROS_DISCOVERY_SERVER."
                    )
                yield Finding(role, f"no {role} is running", advice)

    def _silence(self, topic: str, kind: type, subject: str, start: str) -> Finding:
        """Why nothing has arrived on a topic."""
        if self._is_sound(topic):  # such as a map that was sent once, before the doctor came
            return Finding(subject, self.verdicts[topic].text)
        name, senders, wanted = self.name(topic), self.senders(topic), type_name(kind)
        if not senders:
            advice = f"{start}, or remap it: --ros-args -r {topic}:=NAME.{self.elsewhere(wanted)}"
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

    def _map(self) -> Finding:
        if not (message := self.heard("map")):
            start = "Start `gridpilot run --map FILE` or a map server"
            return self._silence("map", OccupancyGrid, "map", start)
        try:
            return Finding("map", size_of(messages.read_map(message)))
        except BadInput as error:
            return Finding("map", f"the map is malformed: {error}", "Mend its publisher.")

    def _odometry(self) -> Finding:
        if not (message := self.heard("odom")):
            return self._silence("odom", Odometry, "odometry", "Start the robot's base")
        try:
            x, y, _ = messages.read_pose(message.pose.pose)
        except BadInput as error:
            return Finding("odometry", f"odometry is malformed: {error}", "Restart the base.")
        frame = messages.frame_of(message)
        return Finding("odometry", f"({x:.2f}, {y:.2f}) in the frame '{frame}'")

    def _base(self) -> Finding:
        topic = "sim_cmd_vel" if self.listeners("sim_cmd_vel") and not self.verdicts else "cmd_vel"
        name, everyone = self.name(topic), self.listeners(topic)
        bases = [each for each in everyone if not each.node_name.startswith(TOOLS)]
        taken, driver = {each.topic_type for each in bases}, self.our_nodes().get("driver")
        sent = {
            each.topic_type
            for each in self.senders(topic)
            if driver and each.node_name == driver.node_name
        }
        if not everyone and self._is_sound(topic):
            return Finding("cmd_vel", f"{name} has a subscriber")
        if not taken:
            seen = f"nobody subscribes to {name}" + (" but tools" if everyone else "")
            advice = "Start the robot's base, or remap: --ros-args -r cmd_vel:=NAME."
            return Finding("cmd_vel", seen, advice + self.elsewhere(*TYPES))
        if not taken & TYPES.keys():
            seen = f"wrong message type: {name} is taken as {min(taken)}"
            return Finding("cmd_vel", seen, "Remap cmd_vel to a Twist or TwistStamped topic.")
        if sent and not sent & taken:
            seen = f"wrong message type: the driver sends {min(sent)}, the base takes {min(taken)}"
            return Finding("cmd_vel", seen, "Leave the driver's cmd_vel_type at auto.")
        if all(each.qos_profile.durability == LATCHED.durability for each in bases):
            seen = f"mismatched QoS: {name} is taken transient local only"
            return Finding("cmd_vel", seen, "Make the base's subscription volatile.")
        return Finding("cmd_vel", f"{name} is taken as {' and '.join(sorted(taken))}")

    def _scan(self) -> Finding:
        if message := self.heard("scan"):
            return Finding("scan", f"{len(message.ranges)} beams")
        if self.senders("scan"):
            return self._silence("scan", LaserScan, "scan", "")
        if (usual := self.node.resolve_topic_name("scan")) in self.messages:
            seen = f"scans come on {usual}, but the driver listens on {self.name('scan')}"
            return Finding("scan", seen, f"Start the driver with --ros-args -r scan:={usual}.")
        return Finding("scan", NO_LIDAR)

    def _can_be_placed(self) -> bool:
        return all(self.heard(topic) or self._is_sound(topic) for topic in ("map", "odom"))

    def _frames(self) -> tuple[str, str]:
        """The map's and the odometry's."""
        on, odom = (m and messages.frame_of(m) for m in map(self.heard, ("map", "odom")))
        return on or MAP_FRAME, odom or on or MAP_FRAME

    def _place(self) -> Finding:
        if self._is_sound("position"):
            return Finding("position", self.verdicts["position"].text)
        on, odom = self._frames()
        doubt = messages.values_of(self.heard("pose_status") or DiagnosticStatus())
        if code := CODES.get(doubt.get("code", "")):
            return Finding("position", doubt.get("reason", code), REMEDIES[code])
        if odom == on:
            return Finding("position", SAME_FRAME)
        if link := self.tf.find(on, odom):
            if not link.stamp or self.wait(lambda: self.tf.find(on, odom) != link, 2):
                return Finding("position", f"TF links '{on}' to '{odom}'")
            return Finding("position", f"TF '{on}' -> '{odom}' is stale", "Check the localiser.")
        if self.heard("start_pose") or self.heard("map_to_odom"):
            return Finding("position", OWN_LINK)
        advice = "Set the pose with RViz's 2D Pose Estimate (`initialpose`), or start AMCL."
        extra = "" if HAVE_TF else " To follow AMCL or SLAM, install tf2."
        return Finding("position", f"missing TF: nothing links '{on}' to '{odom}'", advice + extra)

    def _transforms(self) -> Iterator[Finding]:
        """Whether the driver listens where the robot sends its transforms."""
        if not (HAVE_TF and self.verdicts and (odometry := self.heard("odom"))):
            return
        (on, odom), base = self._frames(), messages.frames_of(odometry)[1]
        lidar = messages.frame_of(scan) if (scan := self.heard("scan")) else ""
        drivers, doctors = self.name("position"), self.name(self.tf.topics_of(odom)[0])
        has_links = any(
            parent != child and self.tf.find(parent, child)
            for parent, child in ((odom, base), (base, lidar))
            if parent and child
        )
        if not has_links and drivers != "/tf" and self.tf.topics.robot_sends_on_global():
            if self.tf.topics.has_rival():
                seen = "the driver ignores /tf, where several robots' frames may have one name"
                yield Finding("tf", seen, "Prefix the frames, or move /tf into each namespace.")
                return
            has_links, doctors = True, "/tf"
        if drivers != doctors and (has_links or (on != odom and self.tf.find(on, odom))):
            seen = f"the robot's TF is on {doctors}, but the driver listens on {drivers}"
            yield Finding("tf", seen, "Start the driver without remapping /tf.")

    def _time(self) -> Iterator[Finding]:
        odometry, ticking = self.heard("odom"), self.heard("/clock")
        stamp = messages.seconds(odometry.header.stamp) if odometry else 0
        has_clock = ticking or self.heard("clock")
        simulated = has_clock and 0 < stamp < min(SIMULATED_BELOW, time.time() - 1)
        for role in self.our_nodes():
            if (value := self.parameter(role, "use_sim_time")) is None:
                continue
            if value.bool_value and not ticking:
                seen = f"the {role} has use_sim_time, but no clock ticks on {self.name('/clock')}"
                advice = "Remap it: --ros-args -r /clock:=clock." if has_clock else ""
                yield Finding("time", seen, advice or REMEDIES[Failure.NO_CLOCK])
            elif simulated and not value.bool_value:
                seen = f"the robot is on simulated time, but the {role} has no use_sim_time"
                yield Finding("time", seen, "Start it with --ros-args -p use_sim_time:=true.")

    def _settings(self) -> Iterator[Finding]:
        for name in SHARED_SETTINGS:
            values = [self.parameter(role, name) for role in ("planner", "driver")]
            if None not in values and values[0] != values[1]:
                seen = f"the planner and the driver differ in {name}"
                yield Finding("settings", seen, "Give it to every node, as under /** in the file.")

    def _status(self) -> Iterator[Finding]:
        if (message := self.heard("status")) and (news := read_status(message)):
            yield status_finding(news[0])
