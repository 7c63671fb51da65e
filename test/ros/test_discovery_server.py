"""The nodes and tools as clients of a real Fast DDS Discovery Server, on loopback."""

import os
import shutil
import socket
import sysconfig
import time
from importlib.metadata import version

import pytest
from rig import Base, Program, Rig, command_for, own_file, problems_found, room, until

# isort: split
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.utilities import get_rmw_implementation_identifier

from gridpilot.ros.dds import PROFILE_VARIABLES

PROFILE = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="client" is_default_profile="true"><rtps><builtin><discovery_config>
  <discoveryProtocol>CLIENT</discoveryProtocol>
  <discoveryServersList><RemoteServer prefix="44.53.00.5f.45.50.52.4f.53.49.4d.41">
    <metatrafficUnicastLocatorList><locator>
      <udpv4><address>127.0.0.1</address><port>{port}</port></udpv4>
    </locator></metatrafficUnicastLocatorList>
  </RemoteServer></discoveryServersList>
</discovery_config></builtin></rtps></participant></profiles>"""


@pytest.fixture
def port(monkeypatch):
    """Starts a server, and makes all that starts after it a plain client."""
    folders = os.pathsep.join([os.environ["PATH"], sysconfig.get_path("scripts")])
    program = shutil.which("fast-discovery-server", path=folders)
    is_old = int(version("rclpy").partition(".")[0]) < 9  # from Kilted on, it is run by a daemon
    if not (program and is_old and "fastrtps" in get_rmw_implementation_identifier()):
        pytest.skip("needs Fast DDS 2 and its server, as in Humble and Jazzy")
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        number = free.getsockname()[1]
    server = Program([program, "-i", "0", "-l", "127.0.0.1", "-p", str(number)])
    until(lambda: "Server is running" in server.output)
    monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"127.0.0.1:{number}")
    monkeypatch.setenv("ROS_SUPER_CLIENT", "false")
    yield number
    server.stop()


def by_profile(port, folder):
    """The environment of a user who names the server in an XML profile."""
    file = own_file(folder, "client.xml", PROFILE.format(port=port))
    profiles = dict.fromkeys(PROFILE_VARIABLES.values(), str(file))
    return os.environ | profiles | {"ROS_DISCOVERY_SERVER": ""}


@pytest.mark.parametrize(("kind", "has_profile"), [(Twist, False), (TwistStamped, True)])
def test_the_base_is_found_and_the_tools_work(port, tmp_path, kind, has_profile):
    """A client by profile stays a plain one, whatever our processes ask for."""
    options = {"env": by_profile(port, tmp_path)} if has_profile else {}
    with Rig() as rig:
        base = Base(rig, kind=None)
        rig.send_map(room())
        rig.start_as_typed("run", **options)
        rig.status("idle")
        doctor = ("doctor", "--json", "--wait", 2)
        assert problems_found(rig.start_as_typed(*doctor, **options)).keys() == {"cmd_vel"}
        base.listen(kind)
        assert rig.start_as_typed("goto", "0.2,0", **options).wait() == 0
        assert base.distance_to(0.2, 0) < 0.03
        assert problems_found(rig.start_as_typed(*doctor, **options)) == {}
        assert rig.start_as_typed("save", tmp_path / "map.yaml", **options).wait() == 0


@pytest.mark.parametrize("has_profile", [False, True])
def test_a_demo_does_not_join_the_robots_network(port, tmp_path, has_profile):
    environment = by_profile(port, tmp_path) if has_profile else os.environ
    maze = own_file(tmp_path, "maze.txt", "S.G\n")
    with Rig() as robot, Rig(name="lidar"):
        until(lambda: "lidar" in robot.node.get_node_names())
        command = [*command_for("demo"), maze, "--json", "--speed", "5"]
        robot.programs.append(demo := Program(command, env=environment))
        seen = set()
        while demo.process.poll() is None:
            seen.update(robot.node.get_node_names())
            time.sleep(0.05)
        assert demo.json()["arrived"]
        assert seen == {"peer", "lidar"}
