"""TF. This is the only module that needs tf2; without it, no transform is known or sent."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from gridpilot.geometry import Pose
from gridpilot.localization.localizers import TRANSFORM_TIMEOUT
from gridpilot.ros.adapters.messages import fill_quaternion, nanoseconds, yaw_of
from gridpilot.ros.adapters.qos import LATCHED, LATCHED_QUEUE

try:
    from tf2_msgs.msg import TFMessage
    from tf2_py import BufferCore, TransformException
except ImportError:
    HAVE_TF = False
else:
    HAVE_TF = True


class Link(NamedTuple):
    """Where one frame stands in another, seen from above. A static link has stamp 0."""

    pose: Pose
    stamp: int
    upside_down: bool


def transform_message(header: Header, child: str, pose: Pose) -> TransformStamped:
    message = TransformStamped(header=header, child_frame_id=child)
    message.transform.translation.x, message.transform.translation.y = float(pose.x), float(pose.y)
    fill_quaternion(message.transform.rotation, pose.yaw)
    return message


def read_transform(message: TransformStamped) -> Link:
    shift, q = message.transform.translation, message.transform.rotation
    pose = Pose(shift.x, shift.y, yaw_of(q) or 0.0)
    return Link(pose, nanoseconds(message.header.stamp), math.hypot(q.x, q.y) > math.sqrt(0.5))


class TransformBroadcaster:
    """Sends transforms, and knows them again when they come back."""

    def __init__(self, node: Node, static: bool = False) -> None:
        topic, qos = ("/tf_static", LATCHED) if static else ("/tf", 100)
        self._publisher = node.create_publisher(TFMessage, topic, qos) if HAVE_TF else None
        self._sent: deque[tuple] = deque(maxlen=200)

    def send(self, header: Header, child: str, pose: Pose) -> None:
        if self._publisher:
            transform = transform_message(header, child, pose)
            self._sent.append(_fingerprint(transform))
            self._publisher.publish(TFMessage(transforms=[transform]))

    def sent(self, transform: TransformStamped) -> bool:
        return _fingerprint(transform) in self._sent


def _fingerprint(transform: TransformStamped) -> tuple:
    stamp = nanoseconds(transform.header.stamp)
    return transform.child_frame_id, stamp, transform.transform.translation.x


class TransformListener:
    """The transforms that others send. It is given a function to subscribe to each TF topic.

    Attributes:
        parented_at: for each frame to which someone else gives a parent, when they last did.
        own: a broadcaster whose transforms are not listened to.
    """

    def __init__(self, subscribe_moving: Callable, subscribe_static: Callable) -> None:
        self.parented_at: dict[str, float] = {}
        self.own: TransformBroadcaster | None = None
        self._buffer = BufferCore() if HAVE_TF else None
        if HAVE_TF:
            subscribe_moving(TFMessage, "/tf", self._on_moving, 100)
            subscribe_static(TFMessage, "/tf_static", self._on_static, LATCHED_QUEUE)

    def has_parent(self, frame: str) -> bool:
        return time.monotonic() - self.parented_at.get(frame, -math.inf) < TRANSFORM_TIMEOUT

    def find(self, parent: str, child: str) -> Link | None:
        """The latest link from `parent` to `child`, if there is one."""
        if self._buffer is None:
            return None
        try:
            return read_transform(self._buffer.lookup_transform_core(parent, child, Time()))
        except TransformException:
            return None

    def forget(self) -> None:
        """Drop the moving transforms: after a clock reset they would hide the new ones."""
        if self._buffer is not None:
            self._buffer.clear()

    def _on_moving(self, message: Any) -> None:
        for transform in message.transforms:
            if self._buffer is not None and not (self.own and self.own.sent(transform)):
                self.parented_at[transform.child_frame_id.lstrip("/")] = time.monotonic()
                self._buffer.set_transform(transform, "tf")

    def _on_static(self, message: Any) -> None:
        for transform in message.transforms:
            if self._buffer is not None:
                self.parented_at[transform.child_frame_id.lstrip("/")] = math.inf
                self._buffer.set_transform_static(transform, "tf_static")
