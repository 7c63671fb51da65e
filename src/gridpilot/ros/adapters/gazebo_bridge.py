"""A small stand-in for ros_gz_bridge, on Gazebo's Python bindings, for the same topic table."""

from __future__ import annotations

import array
import atexit
import importlib
from collections.abc import Callable
from typing import Any

import yaml
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist
from gz import transport14
from gz.msgs11 import twist_pb2
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from gridpilot.ros.adapters.messages import fill_pose, fill_twist, read_pose, read_twist
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.tf import TransformBroadcaster
from gridpilot.share import share_dir

CLOCK_RATE = 100  # a second; Gazebo sends its clock at every step, too often for Python


def _label(message: Any, key: str) -> str:
    return next(each.value[0] for each in message.header.data if each.key == key)


def _header(message: Any) -> Header:
    stamp = Time(sec=message.header.stamp.sec, nanosec=message.header.stamp.nsec)
    return Header(stamp=stamp, frame_id=_label(message, "frame_id").replace("::", "/"))


def _clock(message: Any) -> Clock:
    return Clock(clock=Time(sec=message.sim.sec, nanosec=message.sim.nsec))


def _odometry(message: Any) -> Odometry:
    result = Odometry(header=_header(message), child_frame_id=_label(message, "child_frame_id"))
    fill_pose(result.pose.pose, *read_pose(message.pose))
    fill_twist(result.twist.twist, read_twist(message.twist))
    return result


def _scan(message: Any) -> LaserScan:
    return LaserScan(
        header=_header(message),
        angle_min=message.angle_min,
        angle_max=message.angle_max,
        angle_increment=message.angle_step,
        range_min=message.range_min,
        range_max=message.range_max,
        ranges=array.array("f", message.ranges),
    )


TO_ROS = {
    "rosgraph_msgs/msg/Clock": (Clock, _clock),
    "nav_msgs/msg/Odometry": (Odometry, _odometry),
    "sensor_msgs/msg/LaserScan": (LaserScan, _scan),
}


class Bridge:
    """Carries the topics of config/gazebo/topics.yaml between Gazebo and ROS.

    Attributes:
        heard: the Gazebo topics on which something has arrived.
    """

    def __init__(self, node: HostedNode) -> None:
        self.heard: set[str] = set()
        self._node = node
        self._gazebo = transport14.Node()
        atexit.register(self._close)
        for row in yaml.safe_load((share_dir() / "config/gazebo/topics.yaml").read_bytes()):
            ros_topic, topic = row["ros_topic_name"], row["gz_topic_name"]
            if row["direction"] == "ROS_TO_GZ":
                node.subscribe(Twist, ros_topic, self._to_wheels(topic), 1)
            else:
                forward = _to_ros(node, row["ros_type_name"], ros_topic)
                self.listen(row["gz_type_name"], topic, forward)

    def listen(self, type_name: str, topic: str, callback: Callable[[Any], None]) -> None:
        """Call `callback`, under the node's lock, with each message of one of its topics."""
        name = type_name.removeprefix("gz.msgs.")
        kind = getattr(importlib.import_module(f"gz.msgs11.{name.lower()}_pb2"), name)
        options = transport14.SubscribeOptions()
        if name == "Clock":
            options.msgs_per_sec = CLOCK_RATE

        def deliver(message: Any) -> None:
            self.heard.add(topic)
            callback(message)

        self._gazebo.subscribe(kind, topic, self._node.locked(deliver), options)

    def _to_wheels(self, topic: str) -> Callable[[Twist], None]:
        publisher = self._gazebo.advertise(topic, twist_pb2.Twist)

        def forward(twist: Twist) -> None:
            message = twist_pb2.Twist()
            fill_twist(message, read_twist(twist))
            publisher.publish(message)

        return forward

    def _close(self) -> None:
        """A message that arrives while Python shuts down would crash it."""
        for topic in self._gazebo.subscribed_topics():
            self._gazebo.unsubscribe(topic)


def _to_ros(node: HostedNode, type_name: str, topic: str) -> Callable[[Any], None]:
    if type_name == "tf2_msgs/msg/TFMessage":
        tf = TransformBroadcaster(node)

        def broadcast(message: Any) -> None:
            for link in message.pose:
                tf.send(_header(link), _label(link, "child_frame_id"), read_pose(link))

        return broadcast
    kind, convert = TO_ROS[type_name]
    publisher = node.create_publisher(kind, topic, 10)
    return lambda message: publisher.publish(convert(message))
