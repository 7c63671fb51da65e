"""Makes the files that a page's examples assume, in the working folder."""

import re
from pathlib import Path

import numpy as np
from recordings.recorder import MAP, carmen

import gridpilot

MOUSE_MAZE = """\
o---o---o---o
| G         |
o---o---o   o
|           |
o   o---o   o
| S |       |
o---o---o---o
"""
ROBOT = "radius: 0.16\nmax_speed: 0.5\nmax_turn_rate: 2.0\nmax_accel: 0.8\n"
SUFFIXES = {"text": "txt|csv|edges", "yaml": "yaml"}


def make_assumed_files():
    """Stand-ins for the reader's own files."""
    walls = np.pad(np.zeros((98, 158)), 1, constant_values=1)  # x from -3 to 5, y from -1 to 4
    walls[:40, 80:82] = 1  # a partition at x = 1, from y = 2 up
    gridpilot.save_map(gridpilot.Grid.from_array(walls, 0.05, (-3, -1, 0)), "office.yaml")
    gridpilot.save_map(gridpilot.load_map(MAP), "flat.yaml")
    Path("run.clf").write_text(carmen())
    Path("maze.txt").write_text(MOUSE_MAZE)
    Path("mine.yaml").write_text(ROBOT)


def save_python_file(block):
    """Save a block whose introduction asks for that, as in "Save this as `my.py`"."""
    for name in re.findall(r"\bas `(\w+\.py)`", block.introduction):
        Path(name).write_text(block.text, encoding="utf-8")


def save_shown_file(block):
    """Save a block under the name that its introduction gives. An unnamed robot is mine.yaml."""
    names = re.findall(rf"`([\w-]+\.(?:{SUFFIXES[block.language]}))`", block.introduction)
    if names or block.text.startswith("radius:"):
        Path(names[-1] if names else "mine.yaml").write_text(block.text, encoding="utf-8")
