"""The subscription to `cmd_vel_teleop`, in whichever message type the joystick sends."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.subscription import Subscription

from gridpilot.geometry import Velocity
from gridpilot.ros.adapters.cmd_vel import TYPES
from gridpilot.ros.adapters.messages import read_twist
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import SENSOR

TOPIC = "cmd_vel_teleop"


class Joystick:
    """DDS lets a process use one type on a topic. It is Twist, unless nobody sends that."""

    def __init__(self, node: HostedNode, on_wish: Callable[[Velocity], None]) -> None:
        self._node, self._on_wish = node, on_wish
        self._topic = node.resolve_topic_name(TOPIC)
        self._subscription: Subscription | None = node.subscribe(Twist, TOPIC, self._read, SENSOR)

    def tick(self) -> None:
        node, subscription = self._node, self._subscription
        if not node.count_publishers(self._topic):
            return
        sent = {
            TYPES.get(each.topic_type) for each in node.get_publishers_info_by_topic(self._topic)
        }
        kinds = [kind for kind in TYPES.values() if kind in sent]
        if kinds and subscription and subscription.msg_type not in kinds:
            node.destroy_subscription(subscription)
            self._subscription = None
        elif kinds and not subscription:
            with suppress(RuntimeError):  # the executor has yet to let go of the old type
                self._subscription = node.subscribe(kinds[0], TOPIC, self._read, SENSOR)

    def _read(self, message: Twist | TwistStamped) -> None:
        self._on_wish(read_twist(message.twist if isinstance(message, TwistStamped) else message))
