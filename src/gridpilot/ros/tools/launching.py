"""What the launch files share. Only they import this module."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

import yaml
from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from gridpilot.missions.settings import with_unknown_implied
from gridpilot.ros.settings import known_settings
from gridpilot.share import share_dir
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings
from launch import LaunchContext

PASSED_ON = (
    "map",
    "robot",
    "algorithm",
    "unknown",
    "race",
    "explore",
    "pitch",
    "cell_size",
    "start",
    "allow_unknown",
)
OF_THE_WORLD = "world", "disturb", "seed", "initial_pose"


def arguments(
    namespace: str, rviz: str, names: Sequence[str] = PASSED_ON
) -> list[DeclareLaunchArgument]:
    """The launch arguments. Those that are settings override the parameter file when given."""
    known = known_settings()
    return [
        *(
            DeclareLaunchArgument(name, default_value="", description=known[name].help)
            for name in names
        ),
        DeclareLaunchArgument(
            "params_file",
            default_value=str(share_dir() / "config" / "gridpilot.yaml"),
            description="The nodes' parameter file",
        ),
        DeclareLaunchArgument(
            "namespace", default_value=namespace, description="The namespace of all topics"
        ),
        DeclareLaunchArgument(
            "rviz",
            default_value=rviz,
            description="Start RViz: true, false, or auto (if it is installed and has a screen)",
        ),
    ]


def given(context: LaunchContext, names: Sequence[str] = PASSED_ON) -> dict[str, Any]:
    """The settings that were given as launch arguments, checked and in their own types."""
    known, values = known_settings(), {}
    for name in names:
        if text := context.launch_configurations[name]:
            is_text = isinstance(known[name].default, str)
            values[name] = known[name].check(text if is_text else yaml.safe_load(text))
    return values


def parameters(context: LaunchContext, values: Mapping[str, Any]) -> list[Any]:
    """The parameter file, then `values`. Text stays text, whatever it looks like."""
    file = os.path.expanduser(context.launch_configurations["params_file"])
    if not os.path.isfile(file):
        raise FileNotFoundError(f"params_file {file} does not exist")
    typed = {name: ParameterValue(value, value_type=type(value)) for name, value in values.items()}
    return [file, typed] if typed else [file]


def chosen(context: LaunchContext, names: Sequence[str]) -> dict[str, Any]:
    """A simulation's launch arguments, over what the parameter file says to all nodes."""
    with open(parameters(context, {})[0], "rb") as file:
        shared = (yaml.safe_load(file) or {}).get("/**", {}).get("ros__parameters") or {}
    return {"map": "demo", **shared, **given(context, names)}


def maze_pitch(values: Mapping[str, Any]) -> dict[str, float]:
    """The `pitch` parameter for a simulated robot without a map: a contest publishes it too."""
    if values.get("pitch") or not with_unknown_implied(values).get("unknown"):
        return {}
    scenario = load_scenario(values["map"] or "demo", ScenarioSettings.from_values(values))
    return {"pitch": scenario.grid.pitch}


def rviz(
    context: LaunchContext, namespace: str, remappings: Sequence[tuple[str, str]], sim_time: bool
) -> list[Node]:
    """RViz with the shipped config, if the `rviz` argument asks for it."""
    wish = context.launch_configurations["rviz"].lower()
    screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if wish not in ("true", "1") and not (wish == "auto" and screen and shutil.which("rviz2")):
        return []
    node = Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", str(share_dir() / "config" / "gridpilot.rviz")],
        parameters=[{"use_sim_time": sim_time}],
        remappings=list(remappings),
    )
    return [node]
