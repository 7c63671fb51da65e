"""Keeps every test away from real robots: on this computer, and in a ROS domain of its own."""

import atexit
import importlib.util
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from gridpilot.ros.tools.isolation import loopback_environment

os.environ.update(loopback_environment())
_domains = [str(n) for n in range(70, 100) if str(n) != os.environ.get("ROS_DOMAIN_ID")]
os.environ["ROS_DOMAIN_ID"] = _domains[os.getpid() % len(_domains)]
_profile = str(Path(__file__).parent / "ros" / "quick_discovery.xml")
os.environ.update(FASTRTPS_DEFAULT_PROFILES_FILE=_profile, FASTDDS_DEFAULT_PROFILES_FILE=_profile)
# Without this, rclpy lets a wrongly typed field through and aborts later, in C.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
# Logs, the pictures of goals that fail, and drawn zones stay out of the user's own folder.
os.environ["ROS_HOME"] = os.environ["ROS_LOG_DIR"] = tempfile.mkdtemp(prefix="gridpilot_test_logs_")
atexit.register(shutil.rmtree, os.environ["ROS_LOG_DIR"], ignore_errors=True)

HAS_ROS = importlib.util.find_spec("rclpy") is not None


def pytest_sessionstart():
    if os.environ.get("REQUIRE_ROS") == "1" and not HAS_ROS:
        raise pytest.UsageError("REQUIRE_ROS is set, but rclpy is not installed")


def pytest_terminal_summary(terminalreporter):
    if not HAS_ROS:
        terminalreporter.write_line(
            "Left out, since there is no ROS 2: the tests of the nodes, of the commands that talk "
            "to them, and of Gazebo.",
            yellow=True,
        )


@pytest.fixture
def rig():
    """Real nodes. A test module that wants this has already imported from ros/rig.py."""
    from rig import Rig

    with Rig() as made:
        yield made
    for program in made.programs:
        print(program.output)
        assert not (program.sound and "Traceback" in program.output)
