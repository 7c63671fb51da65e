"""The settings that only nodes have, and which settings each node takes as parameters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings, ZoneSettings
from gridpilot.planning.settings import DrivingSearchSettings, PlannerSettings
from gridpilot.robot.model import RobotChoice
from gridpilot.search.settings import SearchSettings
from gridpilot.settings import Setting, Settings, setting, setting_of
from gridpilot.sim.settings import ScenarioSettings, SimSettings, WorldSettings
from gridpilot.view.incident import MOST_PICTURES


@dataclass(frozen=True)
class ReplaySettings(Settings):
    replay: float = setting(
        0.0,
        "Seconds over which `search` replays a search; 0 shows the result",
        low=0,
        high=600,
        live=True,
    )


@dataclass(frozen=True)
class ViewSettings(Settings):
    view: str = setting(
        "", "X0,Y0,X1,Y1: the corners of what RViz shows; by default the known part of the map"
    )


@dataclass(frozen=True)
class BaseSettings(Settings):
    cmd_vel_type: str = setting(
        "auto",
        "Twist or TwistStamped; auto is whichever the robot subscribes to",
        choices=("auto", "twist", "stamped"),
    )
    publish_tf: bool = setting(True, "Send map -> odom on TF for as long as nobody else does")


@dataclass(frozen=True)
class Nav2Settings(Settings):
    nav2_actions: bool = setting(
        True, "Serve Nav2's actions and services, if nav2_msgs is installed and Nav2 is not running"
    )


@dataclass(frozen=True)
class PlaceSettings(Settings):
    places: str = setting("", "A YAML file of named places; the first that is saved creates it")


@dataclass(frozen=True)
class LogSettings(Settings):
    failure_pictures: int = setting(
        20,
        "How many pictures of this robot's failed goals to keep in ROS's log folder",
        low=0,
        high=MOST_PICTURES,
    )


@dataclass(frozen=True)
class MapSource(Settings):
    unknown: bool = setting_of(MissionSettings, "unknown")
    map: str = setting("", "A map or maze file, or a shipped map's name")


@dataclass(frozen=True)
class NodeScenarioSettings(ScenarioSettings):
    """A real robot is put down by hand, so its heading must not depend on the maze."""

    facing: str = setting_of(ScenarioSettings, "facing", default="east")


@dataclass(frozen=True)
class MapSettings(Settings):
    frame: str = setting("map", "The frame of the map")
    initial_pose: str = setting_of(WorldSettings, "initial_pose")
    save_as: str = setting(
        "", "The file that `save_map` writes or replaces; by default a new one in the node's folder"
    )


@dataclass(frozen=True)
class PaceSettings(Settings):
    speed: float = setting(
        1.0,
        "Simulated seconds a second, at most 2 while standing; unless 1, nodes need use_sim_time",
        low=0,
        high=100,
        live=True,
    )


@dataclass(frozen=True)
class SimulatedBase(Settings):
    stamped: bool = setting(False, "Take TwistStamped on `cmd_vel`, not Twist")
    allow_unknown: bool = setting_of(SearchSettings, "allow_unknown")
    alone: bool = setting(False, "Exit if another robot sends odometry in this namespace")


@dataclass(frozen=True)
class WebSettings(Settings):
    """Of the commands and launch files that start nodes. No node takes these."""

    web: bool = setting(False, "Serve the console, a page for the browser, and print its address")
    web_port: int = setting(
        0, "The console's port; by default the first that is free", low=0, high=65_535
    )
    web_host: str = setting(
        "", "The console's address; 0.0.0.0 opens it to the network, behind a token"
    )

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """A port or a host asks for the console too."""
        return {"web": bool(given.keys() & {"web_port", "web_host"}), **given}


NODES: dict[str, tuple[type[Settings], ...]] = {
    "planner_node": (
        RobotChoice,
        DrivingSearchSettings,
        PlannerSettings,
        ReplaySettings,
        ViewSettings,
        MissionSettings,
        ZoneSettings,
        Nav2Settings,
    ),
    "driver_node": (
        RobotChoice,
        DriverSettings,
        BaseSettings,
        PlaceSettings,
        LogSettings,
        ZoneSettings,
        ViewSettings,
        Nav2Settings,
    ),
    "map_node": (
        MapSource,
        NodeScenarioSettings,
        MapSettings,
        ZoneSettings,
        ViewSettings,
        Nav2Settings,
    ),
    "simulator_node": (
        MapSource,
        NodeScenarioSettings,
        PaceSettings,
        SimulatedBase,
        SimSettings,
        WorldSettings,
    ),
}


def known_settings() -> dict[str, Setting]:
    """Every parameter of every node, by name."""
    kinds = [kind for kinds in NODES.values() for kind in kinds]
    return {each.name: each for kind in reversed(kinds) for each in kind.describe()}
