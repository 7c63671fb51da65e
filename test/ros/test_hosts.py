"""Two hosts, made of network namespaces: a robot, and a desk with the planner and the map."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or the `ros` extra")

OWN_NETWORK = ["unshare", "--user", "--map-root-user", "--net"]


def test_the_robot_stays_safe_through_cut_links_and_restarts():
    """The hosts are joined to each other and to nothing else, and vanish with the test."""
    unshare = ["unshare", "--net"] if os.geteuid() == 0 else OWN_NETWORK
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("needs util-linux and iproute2")
    if subprocess.run([*unshare, "ip", "link", "add", "type", "veth"]).returncode:
        pytest.skip("needs permission to make network namespaces")
    script = Path(__file__).with_name("two_hosts.py")
    subprocess.run([*unshare, sys.executable, script], check=True, timeout=400)
