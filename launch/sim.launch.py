"""The planner, the driver and the map node, with the built-in simulator as their robot.

It cannot move a real robot: DDS stays on this computer, every topic is in a namespace, wheel
commands go to `sim_cmd_vel`, and it ends if another robot turns up in its namespace.
"""

from launch.actions import GroupAction, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node

from gridpilot.ros.tools import launching
from gridpilot.ros.tools.isolation import REMAPPINGS, loopback_environment
from gridpilot.sim.settings import SimSettings
from launch import LaunchDescription

SETTINGS = (*launching.PASSED_ON, *launching.OF_THE_WORLD, "speed", "realistic", "lidar", "people")
# The parameter file outranks these.
DEFAULTS = "map:=demo", "replay:=2.0", "lidar:=true", "facing:=auto"


def nodes(context):
    namespace = context.launch_configurations["namespace"].strip("/") or "sim"
    chosen = launching.chosen(context, SETTINGS)
    sim_time = chosen.get("speed", 1) != 1
    # Spelt out, the flaws of `realistic` outrank the file, as every argument does.
    values = {
        **SimSettings.implied(launching.given(context, SETTINGS)),
        **launching.maze_pitch(chosen),
        **launching.view(context, namespace, simulated=True),
    }
    values.update(use_sim_time=sim_time, alone=True)
    return [
        *(
            Node(
                package="gridpilot",
                executable=name,
                name=name,  # with a name, the arguments outrank every section of the file
                namespace=namespace,
                ros_arguments=[word for each in DEFAULTS for word in ("-p", each)],
                parameters=launching.parameters(context, values),
                remappings=list(REMAPPINGS),
                output="screen",
                on_exit=Shutdown(),
            )
            for name in ("map_node", "simulator_node", "planner_node", "driver_node")
        ),
        *launching.rviz(context, namespace, REMAPPINGS, sim_time, simulated=True),
        *launching.console(context, namespace, REMAPPINGS, sim_time),
    ]


def generate_launch_description():
    confine = [SetEnvironmentVariable(*pair) for pair in loopback_environment().items()]
    return LaunchDescription(
        [
            *launching.arguments(namespace="sim", rviz="auto", names=SETTINGS),
            GroupAction([*confine, OpaqueFunction(function=nodes)]),
        ]
    )
