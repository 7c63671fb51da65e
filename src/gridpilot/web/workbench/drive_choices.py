"""What a page may choose for a drive. It gives only names from these lists, never a file's."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gridpilot.web.request import Request

MISSIONS: dict[str, dict[str, bool]] = {  # the page's name for each, and its options
    "known": {},
    "unknown": {"unknown": True},
    "explore": {"unknown": True, "explore": True},
    "race": {"unknown": True, "race": True},
}


def check_options(options: Mapping[str, Any]) -> None:
    """Raise BadInput if the command line's robot cannot be used."""
    if options.get("robot"):
        from gridpilot.robot.model import load_robot

        load_robot(options["robot"])


def on_offer(options: Mapping[str, Any]) -> dict[str, Any]:
    """The names to choose from, and those that the command line's `options` gave."""
    robots, algorithms = list(_robots(options)), list(_algorithms(options))
    firsts = {"robot": robots[0], "algorithm": algorithms[0]}
    given = {key: name for key, name in firsts.items() if options.get(key)}
    return {"robots": robots, "algorithms": algorithms, "given": given}


def chosen(options: Mapping[str, Any], request: Request) -> dict[str, Any]:
    """The options of `gridpilot drive` that a page asks for. Raises BadInput."""
    robots, algorithms = _robots(options), _algorithms(options)
    return {
        "robot": robots[request.choice("robot", robots)],
        "algorithm": algorithms[request.choice("algorithm", algorithms)],
        "realistic": request.flag("realistic"),
        "lidar": True,  # or it could not find a dropped wall
        **MISSIONS[request.choice("mission", MISSIONS)],
    }


def _robots(options: Mapping[str, Any]) -> dict[str, str]:
    """What each name stands for. The first is the command line's, or else the usual one."""
    from gridpilot.robot.model import RobotChoice, presets

    shipped = {name: name for name in presets()}
    first = str(options.get("robot") or RobotChoice.robot)
    if first.lower() in shipped:
        return {first.lower(): first, **shipped}
    name = Path(first).name
    return {f"{name} (file)" if name in shipped else name: first, **shipped}


def _algorithms(options: Mapping[str, Any]) -> dict[str, str]:
    from gridpilot.planning.settings import DrivingSearchSettings
    from gridpilot.search.settings import ALGORITHMS

    given = options.get("algorithm") or DrivingSearchSettings.algorithm
    first = DrivingSearchSettings(algorithm=given).algorithm
    return {Path(first).name: first, **{name: name for name in ALGORITHMS}}
