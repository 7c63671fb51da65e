"""Keeps simulated robots apart from real ones. It needs no rclpy, so launch files can use it."""

from __future__ import annotations

import os

# A simulation runs in a namespace. These move the absolute topics into it too, and give the
# wheel commands a name that no real base listens to, whatever the namespace.
REMAPPINGS = (
    ("cmd_vel", "sim_cmd_vel"),
    ("/clock", "clock"),
    ("/tf", "tf"),
    ("/tf_static", "tf_static"),
)


def loopback_environment() -> dict[str, str]:
    """The variables under which DDS talks to this computer only."""
    quiet = {"ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": ""}
    if os.environ.get("ROS_DISTRO") == "humble":
        return {**quiet, "ROS_LOCALHOST_ONLY": "1"}
    return {**quiet, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
