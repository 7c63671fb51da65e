"""The files that a command or a node reads, which none of its outputs may replace."""

from __future__ import annotations

from pathlib import Path

from gridpilot.formats.maps import files_read
from gridpilot.robot.model import robot_file


def input_files(robot: str, *maps: str) -> list[Path]:
    """The files behind a `--robot` value and map names, shipped ones and maps' images included."""
    return [robot_file(robot), *(file for name in maps for file in files_read(name))]
