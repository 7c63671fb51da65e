"""The Fast DDS profile of our processes. It needs no rclpy, and other middleware ignores it.

A new Fast DDS process announces itself just before it starts to listen. Running processes answer
at once and only once, so their answers are often dropped, and it then waits up to 3 s for their
next regular announcement. Our profile has the announcement sent by another thread, a moment later.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gridpilot.share import share_dir

FOLDER = share_dir() / "config" / "dds"
NO_PROFILE = str(FOLDER / "none.xml")
# The variable that names a profile, by Fast DDS's major version.
PROFILE_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}
FILES_IN_WORKING_FOLDER = "DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"
SERVER_VARIABLES = "ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE", "FASTDDS_ENVIRONMENT_FILE"


def is_configured() -> bool:
    """Whether the user has given Fast DDS a profile or a Discovery Server."""
    named = {os.environ.get(name, "") for name in (*PROFILE_VARIABLES.values(), *SERVER_VARIABLES)}
    reads_folder = os.environ.get("SKIP_DEFAULT_XML_FILE") != "1"
    has_file = reads_folder and any(Path(name).exists() for name in FILES_IN_WORKING_FOLDER)
    return has_file or not named <= {"", NO_PROFILE}


@contextmanager
def own_profile(version: int) -> Iterator[None]:
    """Name our profile while a node is made, which is when it is read. Children do not get it."""
    if is_configured():
        yield
        return
    before = {n: os.environ.pop(n) for n in PROFILE_VARIABLES.values() if n in os.environ}
    os.environ[PROFILE_VARIABLES[version]] = str(FOLDER / f"fastdds{version}.xml")
    try:
        yield
    finally:
        del os.environ[PROFILE_VARIABLES[version]]
        os.environ.update(before)
