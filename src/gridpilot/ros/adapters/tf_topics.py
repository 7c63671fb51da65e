"""Decides whether a robot in a namespace has its transforms there, or on the global `/tf`.

A TurtleBot 4 moves `/tf` into its namespace and keeps plain frame names, such as `odom`.
A TurtleBot 3 shares the global `/tf` with other robots, and prefixes its frames: `robot1/odom`.
The namespace's topics are always the robot's own. The global ones may hold another robot's `odom`.
"""

from __future__ import annotations

import math
import time

from rclpy.node import Node

GLOBAL = "/tf", "/tf_static"
LOOK_PERIOD = 1.0  # s between looks at the graph, and before the first, so that DDS has filled it


class TfTopics:
    """Whoever remaps `/tf` has made the choice.

    Attributes:
        own: the topics of the moving and of the static transforms that are always listened to.
        uses_global: whether the global ones have been found to be the robot's too.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        is_remapped = any(node.resolve_topic_name(topic) != topic for topic in GLOBAL)
        self.own = GLOBAL if is_remapped else ("tf", "tf_static")
        self.uses_global = False
        self._has_choice = node.resolve_topic_name(self.own[0]) != node.resolve_topic_name("/tf")
        self._prefix = node.get_namespace().rpartition("/")[2] + "_"  # as in `robot1_odom`
        self._look_at = math.inf

    def adopt_global(self, *frames: str) -> bool:
        """Call with the frames of each odometry message. True, once, if `/tf` is the robot's."""
        if self.uses_global or not self._has_choice:
            return False
        now = time.monotonic()
        is_due = now >= self._look_at
        if is_due or self._look_at == math.inf:
            self._look_at = now + LOOK_PERIOD
        is_prefixed = any("/" in frame or frame.startswith(self._prefix) for frame in frames)
        is_only_global = is_due and self.robot_sends_on_global() and not self._senders(*self.own)
        self.uses_global = is_prefixed or (is_only_global and not self.has_rival())
        return self.uses_global

    def robot_sends_on_global(self) -> bool:
        return bool(self._ours(self._senders(*GLOBAL)))

    def has_rival(self) -> bool:
        """Whether another robot sends on the global topics.

        A node with no namespace may be a helper, such as AMCL, unless it comes with `/odom`.
        """
        senders = self._senders(*GLOBAL)
        odom = self._node.resolve_topic_name("odom")
        is_root_a_robot = odom != "/odom" and self._senders("/odom")
        return bool(is_root_a_robot or senders - self._ours(senders) - {"/"})

    def _ours(self, namespaces: set[str]) -> set[str]:
        """Those that are within the robot's, or from which its odometry comes."""
        here, bases = self._node.get_namespace(), self._senders("odom")
        return {name for name in namespaces if name in bases or f"{name}/".startswith(f"{here}/")}

    def _senders(self, *topics: str) -> set[str]:
        """The namespaces of the other nodes that publish any of `topics`."""
        node = self._node
        return {
            each.node_namespace
            for topic in topics
            for each in node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
            if (each.node_namespace, each.node_name) != (node.get_namespace(), node.get_name())
        }
