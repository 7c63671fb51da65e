"""Keeps every test away from real robots: on this computer, and in a ROS domain of its own."""

import os

from gridpilot.ros.isolation import loopback_environment

os.environ.update(loopback_environment())
_domains = [str(n) for n in range(70, 100) if str(n) != os.environ.get("ROS_DOMAIN_ID")]
os.environ["ROS_DOMAIN_ID"] = _domains[os.getpid() % len(_domains)]
# Without this, rclpy lets a wrongly typed field through and aborts later, in C.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
