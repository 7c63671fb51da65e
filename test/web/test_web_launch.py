"""`web:=true` on the launch files, each run in a process of its own as `ros2 launch` does."""

import os
import signal
import socket
import sys

import pytest
from web_option_support import address_of, console_of, has_ended, send_goal
from web_option_support import start as start

# isort: split
from launch_support import SHARE
from rig import Base, Rig, until
from web_support import Client

# isort: split
from geometry_msgs.msg import PoseStamped, Twist

LAUNCH = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace, SetRemap

outer, file, *words = sys.argv[1:]
arguments = [tuple(word.split(":=")) for word in words]
included = IncludeLaunchDescription(file, launch_arguments=arguments)
around = [PushRosNamespace(outer), SetRemap("goal_pose", "wish")] if outer else []
service = LaunchService(noninteractive=True)
service.include_launch_description(LaunchDescription([*around, included]))
sys.exit(service.run())
"""
NAME = f"web_{os.getpid()}"


@pytest.fixture
def launch(start, tmp_path):
    """Where Gazebo and its bridge would be, there are programs that only wait."""
    packages = tmp_path / "share/ament_index/resource_index/packages"
    packages.mkdir(parents=True)
    bridge, mount = "ros_gz_bridge/parameter_bridge", "tf2_ros/static_transform_publisher"
    for script in (tmp_path / "lib" / name for name in ("gz/gz", bridge, mount)):
        script.parent.mkdir(parents=True)
        script.write_text("#!/bin/sh\nexec sleep 120\n")
        script.chmod(0o755)
        (packages / script.parent.name).touch()
    environment = {
        **os.environ,
        "AMENT_PREFIX_PATH": f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}",
        "PATH": f"{tmp_path}/lib/gz:{os.environ['PATH']}",
        "ROS_LOG_DIR": str(tmp_path / "log"),
        "ROS_STATIC_PEERS": "127.0.0.1",
    }

    def launch_(name, *words, outer=""):
        file = f"{SHARE}/launch/{name}.launch.py"
        command = [sys.executable, "-c", LAUNCH, outer, file, "rviz:=false", *words]
        return start(command, env=environment)

    return launch_


def test_the_simulation_is_driven_from_its_console_and_no_real_robot_hears_it(launch):
    sim = launch("sim", "web:=true", "map:=dead_end", f"namespace:={NAME}")
    with Rig(f"/{NAME}") as rig, Rig("/") as robot, Client(address_of(sim)) as page:
        overheard = robot.record(PoseStamped, "goal_pose"), rig.record(Twist, "cmd_vel")
        rig.ready()
        send_goal(page, 0.8, 0)
        assert rig.outcome() == ("arrived", "")
    assert overheard == ([], [])
    console = console_of(sim)
    assert sim.stop() == 0
    assert has_ended(console)
    assert "has ended" not in sim.output


@pytest.mark.parametrize("name", ["sim", "gazebo"])
def test_a_simulation_s_console_is_confined_and_its_token_is_in_no_log(launch, name, tmp_path):
    sim = launch(name, "web_host:=0.0.0.0", "speed:=2", f"namespace:={NAME}")
    token = address_of(sim).partition("?token=")[2]
    console = console_of(sim)
    assert console.environ()["ROS_STATIC_PEERS"] == ""
    assert {f"/{NAME}", "cmd_vel:=sim_cmd_vel", "use_sim_time:=true"} <= set(console.cmdline())
    with Rig(f"/{NAME}") as rig:  # Ctrl-C would upset a process that is still starting
        rig.ready()
        until(lambda: rig.node.count_publishers("start_pose"))
        until(lambda: name == "gazebo" or rig.node.count_publishers("odom"))
    assert "\n" + "\N{FULL BLOCK}" * 25 in sim.output  # the code's margin, with no prefix
    assert sim.stop() == 0
    logs = [file.read_text() for file in tmp_path.glob("log/*/launch.log")]
    assert logs
    assert token not in "".join(logs)


def test_a_robot_s_console_follows_an_outer_launch_file_and_may_die(launch):
    robot = launch("robot", "web:=true", "map:=dead_end", "namespace:=inner", outer=NAME)
    with Rig(f"/{NAME}/inner") as rig, Client(address_of(robot)) as page:
        base, wishes = Base(rig, Twist, frame="odom"), rig.record(PoseStamped, "wish")
        rig.status("idle")
        send_goal(page, 0.4, 0)
        rig.status("driving")
        console_of(robot).send_signal(signal.SIGKILL)
        assert rig.outcome() == ("arrived", "")
        assert base.distance_to(0.4, 0) < 0.03
        assert until(lambda: wishes)
    until(lambda: "The web console has ended" in robot.output)
    assert robot.stop() == 0


@pytest.mark.parametrize("name", ["sim", "robot", "gazebo"])
def test_no_node_is_started_if_the_console_cannot_be(launch, name):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        program = launch(name, "web:=true", f"web_port:={taken.getsockname()[1]}")
        assert program.wait() == 1
    assert "the web console cannot start: port" in program.output
    assert "process started" not in program.output
