"""Our Fast DDS profile: what it gains, and that it gives way to the user's."""

import os
import sys

import pytest
from rig import Program, own_file, until

from gridpilot.ros import dds
from gridpilot.ros.tools.isolation import loopback_environment

SILENT = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="silent" is_default_profile="true"><rtps><builtin><discovery_config>
  <leaseDuration><sec>600</sec></leaseDuration>
  <leaseAnnouncement><sec>300</sec></leaseAnnouncement>
  <initialAnnouncements><count>0</count></initialAnnouncements>
</discovery_config></builtin></rtps></participant></profiles>"""
PEER = """
import rclpy, rclpy.signals, time
rclpy.init(signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
node = rclpy.create_node("silent_peer")
print("ready", flush=True)
time.sleep(120)
"""
VISITS = """
from gridpilot.ros.tools.session import Session
found = 0
for _ in range(6):
    with Session("visitor") as session:
        found += session.wait(lambda: "silent_peer" in session.node.get_node_names(), 5)
print(found)
"""


def environment(profile=dds.NO_PROFILE):
    return os.environ | dict.fromkeys(dds.PROFILE_VARIABLES.values(), str(profile))


def test_a_running_peer_is_found_without_its_next_announcement(rig, tmp_path):
    """Without our profile, about half of the visits fail."""
    silent = environment(own_file(tmp_path, "silent.xml", SILENT))
    rig.programs.append(peer := Program([sys.executable, "-c", PEER], env=silent))
    until(lambda: "ready" in peer.output)
    assert Program([sys.executable, "-c", VISITS], env=environment()).json() >= 5


def test_a_node_that_ends_takes_its_topics_off_the_graph(rig):
    run = rig.start_as_typed("run", "--map", "demo", env=environment())
    rig.ready()
    assert run.stop() == 0
    topics = [f"{rig.namespace}/{topic}" for topic in ("odom", "goal_pose", "clicked_point")]
    until(lambda: not any(map(rig.node.count_subscribers, topics)), 10)  # a dead node's last 20 s


def profile_in_force():
    before = dict(os.environ)
    with dds.own_profile(2):
        named = os.environ.get("FASTRTPS_DEFAULT_PROFILES_FILE", "")
    assert os.environ == before
    return os.path.basename(named)


@pytest.mark.parametrize(
    ("variables", "file", "expected"),
    [
        ({}, "", "fastdds2.xml"),
        (loopback_environment(), "DEFAULT_FASTRTPS_PROFILES.xml", "fastdds2.xml"),
        ({}, "DEFAULT_FASTRTPS_PROFILES.xml", ""),
        ({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, "", "mine.xml"),
        ({"FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml"}, "", ""),
        ({"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}, "", ""),
    ],
)
def test_the_users_own_configuration_is_left_alone(
    variables, file, expected, tmp_path, monkeypatch
):
    monkeypatch.setattr(os, "environ", dict(variables))
    monkeypatch.chdir(tmp_path)
    own_file(tmp_path, file or "other.xml", "")
    assert profile_in_force() == expected
