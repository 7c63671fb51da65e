"""Keeps simulated robots apart from real ones. It needs no rclpy, so launch files can use it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from gridpilot.ros.dds import NO_PROFILE, PROFILE_VARIABLES, SERVER_VARIABLES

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


def loopback_environment() -> dict[str, str]:
    """The variables under which DDS talks to this computer only."""
    quiet = {
        # Each of these can name another computer, whatever the discovery range is.
        **dict.fromkeys(("ROS_STATIC_PEERS", *SERVER_VARIABLES), ""),
        **dict.fromkeys(PROFILE_VARIABLES.values(), NO_PROFILE),
        "SKIP_DEFAULT_XML_FILE": "1",  # a profile that lies in the working directory
    }
    if os.environ.get("ROS_DISTRO") == "humble":
        return {**quiet, "ROS_LOCALHOST_ONLY": "1"}
    return {**quiet, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
