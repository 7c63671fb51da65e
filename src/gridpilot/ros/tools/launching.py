"""What the launch files share. Only they import this module."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml
from ament_index_python import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, RegisterEventHandler
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from gridpilot.errors import BadInput
from gridpilot.missions.settings import with_unknown_implied
from gridpilot.ros.parameter_file import read_parameter_file
from gridpilot.ros.settings import MapSettings, WebSettings, known_settings
from gridpilot.ros.tools.console_process import ConsoleProcess
from gridpilot.ros.tools.isolation import remap_arguments
from gridpilot.ros.tools.rviz_config import MASK_TOPICS, framing_of, write_config
from gridpilot.share import share_dir
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings
from gridpilot.view.framing import Framing
from launch import Action, LaunchContext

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
    "start_cell",
    "facing",
    "allow_unknown",
    "keepout",
    "speed_zones",
    "places",
    "view",
)
OF_THE_WORLD = "world", "disturb", "seed", "initial_pose"
OF_THE_WEB = {each.name: each for each in WebSettings.describe()}


def arguments(
    namespace: str, rviz: str, names: Sequence[str] = PASSED_ON
) -> list[DeclareLaunchArgument]:
    """The launch arguments. Those that are settings override the parameter file when given."""
    known = known_settings() | OF_THE_WEB
    return [
        *(
            DeclareLaunchArgument(name, default_value="", description=known[name].help)
            for name in (*names, *OF_THE_WEB)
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
        DeclareLaunchArgument(
            "rviz_config", default_value="", description="An RViz config to use as it is"
        ),
    ]


def given(context: LaunchContext, names: Sequence[str] = PASSED_ON) -> dict[str, Any]:
    """The settings that were given as launch arguments, checked and in their own types."""
    known, values = known_settings() | OF_THE_WEB, {}
    for name in names:
        if text := context.launch_configurations[name]:
            is_text = isinstance(known[name].default, str)
            values[name] = known[name].check(text if is_text else yaml.safe_load(text))
    return values


def parameters(context: LaunchContext, values: Mapping[str, Any]) -> list[Any]:
    """The parameter file, then `values`. Text stays text, whatever it looks like."""
    file = str(_file_argument(context, "params_file"))
    typed = {name: ParameterValue(value, value_type=type(value)) for name, value in values.items()}
    return [file, typed] if typed else [file]


def chosen(context: LaunchContext, names: Sequence[str]) -> dict[str, Any]:
    """A simulation's launch arguments, over what the parameter file says to all nodes."""
    return {"map": "demo", **_from_file(context, ""), **given(context, names)}


def maze_pitch(values: Mapping[str, Any]) -> dict[str, float]:
    """The `pitch` parameter for a simulated robot without a map: a contest publishes it too."""
    if values.get("pitch") or not with_unknown_implied(values).get("unknown"):
        return {}
    scenario = load_scenario(values["map"] or "demo", ScenarioSettings.from_values(values))
    return {"pitch": scenario.grid.pitch}


def view(context: LaunchContext, namespace: str, simulated: bool) -> dict[str, str]:
    """The `view` parameter. A robot that makes its own map cannot tell what RViz shows."""
    values = _of_map_node(context, namespace, simulated)
    is_needed = values.get("view") or with_unknown_implied(values).get("unknown")
    return {"view": str(framing_of(values))} if is_needed else {}


def require(package: str, way_out: str) -> None:
    """For a package that a robot may have skipped. Call it before anything is started."""
    if package not in get_packages_with_prefixes():
        name = f"ros-{os.environ.get('ROS_DISTRO', 'jazzy')}-{package.replace('_', '-')}"
        raise BadInput(f"{package} is not installed: sudo apt install {name}, or {way_out}")


def rviz(
    context: LaunchContext,
    namespace: str,
    remappings: Sequence[tuple[str, str]],
    sim_time: bool,
    simulated: bool = False,
) -> list[Action]:
    """RViz, if the `rviz` argument asks for it, with a temporary config that frames the map."""
    wish = context.launch_configurations["rviz"].lower()
    screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if wish not in ("true", "1") and not (wish == "auto" and screen and shutil.which("rviz2")):
        return []
    require("rviz2", "give rviz:=false")

    def window(config: Path) -> Node:
        return Node(
            package="rviz2",
            executable="rviz2",
            namespace=namespace,
            arguments=["-d", str(config)],
            parameters=[{"use_sim_time": sim_time}],
            remappings=list(remappings),
        )

    if context.launch_configurations["rviz_config"]:
        return [window(_file_argument(context, "rviz_config"))]
    values = _of_map_node(context, namespace, simulated)
    framing = framing_of(values)
    masks = [topic for name, topic in MASK_TOPICS.items() if values.get(name)]
    folder = tempfile.TemporaryDirectory(prefix="gridpilot_")
    config = Path(folder.name) / "gridpilot.rviz"
    write_config(config, framing or Framing(), MapSettings.from_values(values).frame, masks)
    clean_up = RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup()))
    if framing:
        return [clean_up, window(config)]
    listener = Node(
        executable=sys.executable,
        exec_name="rviz_for_topic",
        namespace=namespace,
        arguments=["-m", "gridpilot.ros.tools.rviz_for_topic", str(config), *masks],
        output="screen",
        on_exit=[window(config)],
    )
    return [clean_up, listener]


def console(
    context: LaunchContext, namespace: str, remappings: Sequence[tuple[str, str]], sim_time: bool
) -> list[Action]:
    """Start the web console now, if the `web` argument asks for it. Call it last.

    It is no action of launch's, for two reasons. If it cannot start, no node has been started.
    And its address is printed as it is, with no prefix on a QR code and no token in a log file.
    """
    settings = WebSettings.from_values(given(context, list(OF_THE_WEB)))
    if not settings.web:
        return []
    # A launch file that includes ours may have pushed a namespace and set remappings.
    outer = context.launch_configurations
    namespace = make_namespace_absolute(prefix_namespace(outer.get("ros_namespace"), namespace))
    ros_args = remap_arguments([*outer.get("ros_remaps", ()), *remappings])
    if sim_time or _from_file(context, f"{namespace.rstrip('/')}/driver_node").get("use_sim_time"):
        ros_args += ["-p", "use_sim_time:=true"]
    process = ConsoleProcess(settings, namespace, ["--ros-args", *ros_args] if ros_args else [])
    process.announce()
    return [RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: process.close()))]


def _file_argument(context: LaunchContext, name: str) -> Path:
    file = Path(os.path.expanduser(context.launch_configurations[name]))
    if not file.is_file():
        raise FileNotFoundError(f"{name} {file} does not exist")
    return file


def _from_file(context: LaunchContext, node: str) -> dict[str, Any]:
    """What the parameter file says to the node of this full name; with no name, to all nodes."""
    sections = yaml.safe_load(read_parameter_file(_file_argument(context, "params_file"))) or {}
    values: dict[str, Any] = {}
    for name, section in sections.items():
        if fnmatchcase(node, f"/{str(name).lstrip('/')}".replace("/**", "*")):
            values.update((section or {}).get("ros__parameters") or {})
    return values


def _of_map_node(context: LaunchContext, namespace: str, simulated: bool) -> dict[str, Any]:
    """The settings that decide where the map lies."""
    name = f"/{namespace.strip('/')}/map_node".replace("//", "/")
    values = {**_from_file(context, name), **given(context)}
    return {**values, "map": values.get("map") or "demo"} if simulated else values
