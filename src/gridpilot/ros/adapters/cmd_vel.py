"""The publisher on `cmd_vel`, in whichever message type the robot takes."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Velocity
from gridpilot.ros.adapters.messages import fill_twist, stamp_at

TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
FORCED = {"twist": Twist, "stamped": TwistStamped}
GUESS_AFTER = 2.0  # s; a base that is offered the wrong type logs a warning, so look first


class CmdVel:
    """DDS lets a process use one type on a topic, so the publisher is made once that is known."""

    def __init__(self, node: Node, kind: str) -> None:
        self._node = node
        self._forced = FORCED.get(kind)
        self._topic = node.resolve_topic_name("cmd_vel")
        self._publisher: Any = None
        self._messages = {kind: kind() for kind in TYPES.values()}  # slow to make, so reused
        self._guess_at = time.monotonic() + GUESS_AFTER
        self.connect()

    def connect(self) -> None:
        """Look at who subscribes, and change type if that calls for it. That may take two calls."""
        if wanted := self.better_type():
            if self._publisher:
                self._node.destroy_publisher(self._publisher)
            self._publisher = None
            with suppress(RuntimeError):  # the executor has yet to let go of the old type
                self._publisher = self._node.create_publisher(wanted, "cmd_vel", 1)

    def better_type(self) -> type | None:
        """The type that the subscribers call for, unless it is the one that is sent."""
        reached = self._publisher.get_subscription_count() if self._publisher else 0
        if reached and reached >= self._node.count_subscribers(self._topic):
            return None  # all take the type that is sent; a closer look would delay a new goal
        wanted = self._forced or self._type_of_the_base()
        if not (wanted or self._publisher) and time.monotonic() > self._guess_at:
            # A Discovery Server shows a plain client the subscribers of its own topics only.
            wanted = Twist
        return None if self._publisher and self._publisher.msg_type is wanted else wanted

    def trouble(self) -> NavigationError | None:
        """Why a command would reach nobody, if it would not."""
        if self._publisher and self._publisher.get_subscription_count():
            return None
        kind = self._forced.__name__ if self._forced else "Twist or TwistStamped"
        reason = f"nobody subscribes to {self._topic} as {kind}; is the robot's base running?"
        return NavigationError(Failure.NO_BASE, reason)

    def send(self, velocity: Velocity, ros_time: int, frame: str) -> None:
        if not self._publisher:
            return
        message = twist = self._messages[self._publisher.msg_type]
        if isinstance(message, TwistStamped):
            message.header.stamp, message.header.frame_id = stamp_at(ros_time), frame
            twist = message.twist
        fill_twist(twist, velocity)
        self._publisher.publish(message)

    def flush(self) -> None:
        """Wait, briefly, until the robot has acknowledged the last command."""
        if self._publisher:
            self._publisher.wait_for_all_acked(Duration(seconds=0.5))

    def _type_of_the_base(self) -> type | None:
        """Of several subscribers, one that also sends odometry is the base; a tool is not."""
        listeners = self._node.get_subscriptions_info_by_topic(self._topic)
        kinds = [(TYPES[each.topic_type], each) for each in listeners if each.topic_type in TYPES]
        if len({kind for kind, _ in kinds}) < 2:
            return kinds[0][0] if kinds else None
        senders = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name("odom"))
        bases = {(each.node_namespace, each.node_name) for each in senders}

        def likelihood(pair: tuple[type, Any]) -> tuple[bool, bool, bool]:
            kind, listener = pair
            return (
                (listener.node_namespace, listener.node_name) in bases,
                not listener.node_name.startswith(("_", "rosbag", "rviz")),
                bool(self._publisher) and kind is self._publisher.msg_type,
            )

        return max(kinds, key=likelihood)[0]
