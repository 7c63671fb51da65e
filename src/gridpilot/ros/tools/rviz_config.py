"""Fits the shipped RViz config to one map. It needs neither rclpy nor launch."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from gridpilot.missions.settings import with_unknown_implied
from gridpilot.robot.model import load_robot
from gridpilot.share import share_dir
from gridpilot.sim.ends import parse_pose
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings
from gridpilot.view.framing import Framing

MASK_TOPICS = {"keepout": "keepout_filter_mask", "speed_zones": "speed_filter_mask"}
UNMAPPED_REACH = 50  # robot radii shown on each side of the start, where nobody has a map
# The sizes of `plan` and its arrows, in pixels.
PLAN_SIZES = {
    "Line Width": 1.5,
    "Shaft Length": 6,
    "Shaft Diameter": 1.5,
    "Head Length": 4,
    "Head Diameter": 5,
}


def framing_of(values: Mapping[str, Any]) -> Framing | None:
    """What to show under these settings; None if the map will come on its topic.

    Raises BadInput.
    """
    chosen = ScenarioSettings.from_values(values)
    if values.get("view"):
        return Framing.parse(values["view"])
    if values.get("map"):
        return Framing.of_map(load_scenario(values["map"], chosen).grid)
    if not with_unknown_implied(values).get("unknown"):
        return None
    x, y, _ = parse_pose(chosen.start or "0,0")
    reach = UNMAPPED_REACH * load_robot(chosen.robot).radius
    return Framing(x - reach, y - reach, x + reach, y + reach)


def write_config(file: Path, framing: Framing, frame: str, masks: Collection[str]) -> None:
    """`masks` are the mask topics that are published. RViz would warn of one that is not."""
    config = yaml.safe_load((share_dir() / "config" / "gridpilot.rviz").read_bytes())
    manager, (x, y), pixel = config["Visualization Manager"], framing.centre, framing.pixel
    manager["Global Options"]["Fixed Frame"] = frame
    manager["Views"]["Current"].update(X=x, Y=y, Scale=1 / pixel)
    for display in manager["Displays"]:
        if (topic := display["Topic"]["Value"]) in masks:
            display.update(Enabled=True, Value=True)
        elif topic == "plan":
            display.update({name: size * pixel for name, size in PLAN_SIZES.items()})
    file.write_text(yaml.safe_dump(config, sort_keys=False))
