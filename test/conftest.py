"""Keeps every test away from real robots: on this computer, and in a ROS domain of its own."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from gridpilot.ros.tools.isolation import loopback_environment

os.environ.update(loopback_environment())
_domains = [str(n) for n in range(70, 100) if str(n) != os.environ.get("ROS_DOMAIN_ID")]
os.environ["ROS_DOMAIN_ID"] = _domains[os.getpid() % len(_domains)]
_profile = str(Path(__file__).parent / "ros" / "quick_discovery.xml")
os.environ.update(FASTRTPS_DEFAULT_PROFILES_FILE=_profile, FASTDDS_DEFAULT_PROFILES_FILE=_profile)
# Without this, rclpy lets a wrongly typed field through and aborts later, in C.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
# Logs, and the pictures of goals that fail, stay out of the user's own folder.
os.environ["ROS_LOG_DIR"] = tempfile.mkdtemp(prefix="gridpilot_test_logs_")
atexit.register(shutil.rmtree, os.environ["ROS_LOG_DIR"], ignore_errors=True)
