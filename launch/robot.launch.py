"""The planner and the driver for a robot that is already on the ROS graph.

With `map`, it also publishes that file; without, the map comes from a map server or from SLAM.
"""

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from gridpilot.ros import launching
from launch import LaunchDescription

# A robot in a namespace has its TF there too.
REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]


def nodes(context):
    namespace = context.launch_configurations["namespace"]
    values = launching.given(context)
    sim_time = context.launch_configurations["use_sim_time"].lower() in ("true", "1")
    if sim_time:
        values["use_sim_time"] = True
    navigation = Node(
        package="gridpilot",
        executable="gridpilot",
        arguments=["run"],
        namespace=namespace,
        parameters=launching.parameters(context, values),
        remappings=REMAPPINGS,
        output="screen",
        on_exit=Shutdown(),
    )
    return [navigation, *launching.rviz(context, namespace, REMAPPINGS, sim_time)]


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
