"""The files that a command or a node reads, which none of its outputs may replace."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gridpilot.formats.maps import files_read
from gridpilot.robot.model import RobotChoice, robot_file
from gridpilot.search.own.function import OwnAlgorithm


def input_files(robot: str, *maps: str) -> list[Path]:
    """The files behind a `--robot` value and map names, shipped ones and maps' images included."""
    return [robot_file(robot), *(file for name in maps for file in files_read(name))]


def files_named(options: Mapping[str, Any], *maps: str | os.PathLike[str]) -> list[Path]:
    """All that a drive with these options reads: also its worlds, masks and own search."""
    more = filter(None, map(options.get, ("world", "glass", "keepout", "speed_zones")))
    files = input_files(RobotChoice.from_values(options).robot, *map(str, maps), *more)
    own = OwnAlgorithm.of(options.get("algorithm"))
    return [*files, own.file] if own and own.file else files
