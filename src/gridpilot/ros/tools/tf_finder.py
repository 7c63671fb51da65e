"""Finds a robot's TF topics for RViz, which can listen to only one pair."""

from __future__ import annotations

from nav_msgs.msg import Odometry

from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.ros.adapters.messages import frames_of
from gridpilot.ros.adapters.qos import SENSOR
from gridpilot.ros.adapters.tf import TransformListener
from gridpilot.ros.adapters.tf_topics import GLOBAL, LOOK_PERIOD
from gridpilot.ros.tools.session import Session


def tf_remappings(namespace: str) -> list[tuple[str, str]]:
    """Makes the driver's choice, in a few seconds. A robot that is silent gets its namespace's."""
    if not namespace.strip("/"):
        return []
    with Session("gridpilot_tf_finder", namespace) as session:
        node, odom_frames = session.node, []
        tf = TransformListener(node, node.create_subscription, node.create_subscription)

        def on_odometry(message: Odometry) -> None:
            odom, base = frames_of(message)
            tf.on_odometry(odom, base)
            odom_frames.append(odom)

        node.create_subscription(Odometry, "odom", on_odometry, SENSOR)
        if session.wait(lambda: odom_frames, DISCOVERY_WAIT):
            session.rest(1.5 * LOOK_PERIOD)
        topics = tf.topics_of(odom_frames[-1] if odom_frames else "")
    return list(zip(GLOBAL, topics, strict=True))
