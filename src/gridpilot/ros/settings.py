"""The settings that only nodes have, and which settings each node takes as parameters."""

from __future__ import annotations

from dataclasses import dataclass

from gridpilot.exploring.settings import ExploreSettings
from gridpilot.navigation.settings import DriverSettings, RouterSettings
from gridpilot.search.settings import ALGORITHMS, SearchSettings
from gridpilot.settings import Setting, Settings, setting
from gridpilot.sim.settings import ScenarioSettings, SimSettings


@dataclass(frozen=True)
class RobotChoice(Settings):
    robot: str = setting("burger", "A preset's name or a robot file")


@dataclass(frozen=True)
class NodeSearchSettings(SearchSettings):
    algorithm: str = setting("jps", "The search", choices=ALGORITHMS)
    moves: str = setting(
        "auto",
        "The moves from a cell; auto is 8 for jps and otherwise 4",
        choices=("auto", "4", "8"),
    )


@dataclass(frozen=True)
class ReplaySettings(Settings):
    replay: float = setting(
        0.0, "Seconds over which `search` replays a search; 0 shows the result", low=0, high=600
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
class Mapless(Settings):
    unknown: bool = setting(False, "Start with no map, and build one from scans")


@dataclass(frozen=True)
class MapSource(Mapless):
    map: str = setting("", "A map or maze file, or a shipped map's name")


@dataclass(frozen=True)
class MapSettings(Settings):
    frame: str = setting("map", "The frame of the map")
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
    )


@dataclass(frozen=True)
class SimulatedBase(Settings):
    stamped: bool = setting(False, "Take TwistStamped on `cmd_vel`, not Twist")
    allow_unknown: bool = setting(False, "Unknown cells are floor, not walls")
    alone: bool = setting(False, "Exit if another robot sends odometry in this namespace")


NODES: dict[str, tuple[type[Settings], ...]] = {
    "planner_node": (
        RobotChoice,
        NodeSearchSettings,
        RouterSettings,
        ReplaySettings,
        Mapless,
        ExploreSettings,
    ),
    "driver_node": (RobotChoice, DriverSettings, BaseSettings),
    "map_node": (MapSource, ScenarioSettings, MapSettings),
    "simulator_node": (MapSource, ScenarioSettings, PaceSettings, SimulatedBase, SimSettings),
}


def known_settings() -> dict[str, Setting]:
    """Every parameter of every node, by name."""
    kinds = [kind for kinds in NODES.values() for kind in kinds]
    return {each.name: each for kind in reversed(kinds) for each in kind.describe()}
