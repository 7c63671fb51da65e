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
from gridpilot.ros.adapters.messages import fill_quaternion, frame_of, nanoseconds, yaw_of
from gridpilot.ros.adapters.qos import LATCHED, LATCHED_QUEUE
from gridpilot.ros.adapters.tf_topics import GLOBAL, TfTopics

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
    """Sends transforms, and knows them again when they come back.

    Attributes:
        topic: where they go. It is advertised only once there is something to send.
    """

    def __init__(self, node: Node, static: bool = False) -> None:
        self.topic = TfTopics(node).own[static]
        self._node, self._qos = node, LATCHED if static else 100
        self._publisher: Any = None
        self._advertised = ""
        self._sent: deque[tuple] = deque(maxlen=200)

    def send(self, header: Header, child: str, pose: Pose) -> None:
        if not HAVE_TF:
            return
        if self.topic != self._advertised:
            if self._publisher:
                self._node.destroy_publisher(self._publisher)
            self._publisher = self._node.create_publisher(TFMessage, self.topic, self._qos)
            self._advertised = self.topic
        transform = transform_message(header, child, pose)
        self._sent.append(_fingerprint(transform))
        self._publisher.publish(TFMessage(transforms=[transform]))

    def sent(self, transform: TransformStamped) -> bool:
        return _fingerprint(transform) in self._sent


def _fingerprint(transform: TransformStamped) -> tuple:
    stamp = nanoseconds(transform.header.stamp)
    return transform.child_frame_id, stamp, transform.transform.translation.x


class TransformListener:
    """The transforms that others send about the robot in `node`'s namespace.

    It is given a function to subscribe to the moving transforms, and one for the static ones.

    Attributes:
        parented_at: for each frame to which someone else gives a parent, when they last did.
        own: a broadcaster whose transforms are not listened to. It is pointed at the robot's topic.
    """

    def __init__(self, node: Node, subscribe_moving: Callable, subscribe_static: Callable) -> None:
        self.topics = TfTopics(node)
        self.parented_at: dict[str, float] = {}
        self.own: TransformBroadcaster | None = None
        self._subscribe_moving, self._subscribe_static = subscribe_moving, subscribe_static
        self._buffer: Any = BufferCore() if HAVE_TF else None
        self._own_frames: set[str] = set()  # the parents that have been named on `topics.own`
        self._listen(self.topics.own)

    def on_odometry(self, odom_frame: str, base_frame: str) -> None:
        """The odometry's frames tell which topics are the robot's."""
        if HAVE_TF and self.topics.adopt_global(odom_frame, base_frame):
            self._listen(GLOBAL)
        if self.own:
            self.own.topic = self.topics_of(odom_frame)[0]

    def topics_of(self, frame: str) -> tuple[str, str]:
        """The topics of the tree that holds `frame`: the moving one, and the static one."""
        is_global = self.topics.uses_global and frame not in self._own_frames
        return GLOBAL if is_global else self.topics.own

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

    def _listen(self, topics: tuple[str, str]) -> None:
        def others(message: Any) -> list[TransformStamped]:
            found = [each for each in message.transforms if not (self.own and self.own.sent(each))]
            if topics is self.topics.own:
                self._own_frames.update(frame_of(each) for each in found)
            return found

        def on_moving(message: Any) -> None:
            for transform in others(message):
                self.parented_at[transform.child_frame_id.lstrip("/")] = time.monotonic()
                self._buffer.set_transform(transform, "tf")

        def on_static(message: Any) -> None:
            for transform in others(message):
                self.parented_at[transform.child_frame_id.lstrip("/")] = math.inf
                self._buffer.set_transform_static(transform, "tf_static")

        if HAVE_TF:
            self._subscribe_moving(TFMessage, topics[0], on_moving, 100)
            self._subscribe_static(TFMessage, topics[1], on_static, LATCHED_QUEUE)
