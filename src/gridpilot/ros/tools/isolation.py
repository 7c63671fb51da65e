"""Keeps simulated robots apart from real ones. It needs no rclpy, so launch files can use it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from gridpilot.share import share_dir

# A simulation runs in a namespace. These move the absolute topics into it too, and give the
# wheel commands a name that no real base listens to, whatever the namespace.
REMAPPINGS = (
    ("cmd_vel", "sim_cmd_vel"),
    ("/clock", "clock"),
    ("/tf", "tf"),
    ("/tf_static", "tf_static"),
)


def remap_arguments(remappings: Iterable[tuple[str, str]]) -> list[str]:
    """The remappings as words that follow `--ros-args`."""
    return [word for old, new in remappings for word in ("-r", f"{old}:={new}")]


# Each of these can name a server or a peer on another computer, whatever the discovery range is.
PEERS = "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE", "FASTDDS_ENVIRONMENT_FILE"
PROFILES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def loopback_environment() -> dict[str, str]:
    """The variables under which DDS talks to this computer only."""
    quiet = {
        **dict.fromkeys(PEERS, ""),
        **dict.fromkeys(PROFILES, str(share_dir() / "config" / "no_dds_profiles.xml")),
        "SKIP_DEFAULT_XML_FILE": "1",  # a profile that lies in the working directory
    }
    if os.environ.get("ROS_DISTRO") == "humble":
        return {**quiet, "ROS_LOCALHOST_ONLY": "1"}
    return {**quiet, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
