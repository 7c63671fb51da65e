"""The planner and the driver for a robot that is already on the ROS graph.

With `map`, it also publishes that file; without, the map comes from a map server or from SLAM.
"""

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from gridpilot.ros.tools import launching
from gridpilot.ros.tools.tf_finder import tf_remappings
from launch import LaunchDescription


def option(name, value):
    flag = name.replace("_", "-")
    return (
        f"--{flag}" if value is True else f"--no-{flag}" if value is False else f"--{flag}={value}"
    )


def nodes(context):
    namespace = context.launch_configurations["namespace"]
    # As options of the command, the arguments outrank every section of the parameter file.
    values = {**launching.given(context), **launching.view(context, namespace, simulated=False)}
    options = [option(name, value) for name, value in values.items()]
    sim_time = context.launch_configurations["use_sim_time"].lower() in ("true", "1")
    navigation = Node(
        package="gridpilot",
        executable="gridpilot",
        arguments=["run", *options],
        namespace=namespace,
        parameters=launching.parameters(context, {"use_sim_time": True} if sim_time else {}),
        output="screen",
        on_exit=Shutdown(),
    )
    # The nodes choose between `tf` and `/tf` by themselves. RViz has to be told.
    may_show = context.launch_configurations["rviz"].lower() not in ("false", "0")
    remappings = tf_remappings(namespace) if may_show else []
    return [
        navigation,
        *launching.rviz(context, namespace, remappings, sim_time),
        *launching.console(context, namespace, [], sim_time),
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            *launching.arguments(namespace="", rviz="false"),
            DeclareLaunchArgument(
                "use_sim_time", default_value="false", description="Follow /clock"
            ),
            OpaqueFunction(function=nodes),
        ]
    )
