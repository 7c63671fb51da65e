"""Gazebo with a world made from the map, ros_gz_bridge, and the planner, driver and map node.

Like sim.launch.py it cannot move a real robot: DDS and Gazebo stay on this computer, every topic
is in a namespace, and wheel commands go to `sim_cmd_vel`.
"""

import tempfile
from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    OpaqueFunction,
    RegisterEventHandler,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from gridpilot.ros.settings import PaceSettings
from gridpilot.ros.tools import launching
from gridpilot.ros.tools.isolation import REMAPPINGS, loopback_environment
from gridpilot.share import share_dir
from gridpilot.sim.gazebo import server
from gridpilot.sim.scenario import load_scenario, with_world
from gridpilot.sim.settings import ScenarioSettings, SimSettings, WorldSettings
from launch import LaunchDescription

SETTINGS = (*launching.PASSED_ON, *launching.OF_THE_WORLD, "speed", "drift")


def processes(context):
    launching.require("ros_gz_bridge", "use `make gazebo`")
    namespace = context.launch_configurations["namespace"].strip("/") or "sim"
    values = launching.chosen(context, SETTINGS)
    chosen, truth = ScenarioSettings.from_values(values), WorldSettings.from_values(values)
    scenario = with_world(load_scenario(values["map"] or "demo", chosen), truth, chosen)
    folder = tempfile.TemporaryDirectory(prefix="gridpilot_")
    commands = server.commands(
        Path(folder.name),
        scenario,
        PaceSettings.from_values(values).speed,
        SimSettings.from_values(values).drift,
        window=context.launch_configurations["gui"].lower() in ("true", "1"),
    )

    def node(package, executable, arguments, parameters):
        return Node(
            package=package,
            executable=executable,
            namespace=namespace,
            arguments=arguments,
            parameters=parameters,
            remappings=list(REMAPPINGS),
            output="screen",
            on_exit=Shutdown(),
        )

    x, y, yaw = map(str, scenario.robot.lidar_mount)
    mount = ["--x", x, "--y", y, "--yaw", yaw]
    mount += ["--frame-id", "base_link", "--child-frame-id", "robot/base_link/lidar"]
    table = str(share_dir() / "config" / "gazebo" / "topics.yaml")
    navigation = {
        **launching.given(context),
        **launching.maze_pitch(values),
        **launching.view(context, namespace, simulated=True),
        "map": values["map"] or "demo",
        "start": ",".join(map(str, scenario.start)),
        "initial_pose": truth.initial_pose,
        "use_sim_time": True,
    }
    return [
        *(
            ExecuteProcess(cmd=cmd, name="gazebo", output="screen", on_exit=Shutdown())
            for cmd in commands
        ),
        node("ros_gz_bridge", "parameter_bridge", [], [{"config_file": table}]),
        node("tf2_ros", "static_transform_publisher", mount, []),
        node("gridpilot", "gridpilot", ["run"], launching.parameters(context, navigation)),
        *launching.rviz(context, namespace, REMAPPINGS, sim_time=True, simulated=True),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup())),
        *launching.console(context, namespace, REMAPPINGS, sim_time=True),
    ]


def generate_launch_description():
    environment = {**loopback_environment(), **server.gazebo_environment()}
    confine = [SetEnvironmentVariable(*pair) for pair in environment.items()]
    return LaunchDescription(
        [
            *launching.arguments(namespace="sim", rviz="auto", names=SETTINGS),
            DeclareLaunchArgument(
                "gui", default_value=str(server.has_screen()), description="Open Gazebo's window"
            ),
            GroupAction([*confine, OpaqueFunction(function=processes)]),
        ]
    )
