"""The files that a command reads, which none of its outputs may replace."""

from __future__ import annotations

import os
from pathlib import Path

from gridpilot.formats.maps import files_read
from gridpilot.motion.robot import presets


def input_files(robot: str, *maps: str) -> list[Path]:
    """The files behind a `--robot` value and map names, shipped ones and maps' images included."""
    robot_file = presets().get(robot.lower(), Path(os.path.expanduser(robot)))
    return [robot_file, *(file for name in maps for file in files_read(name))]
