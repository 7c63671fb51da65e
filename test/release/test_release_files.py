"""Every file that release 0.1 wrote or shipped still opens, with nothing lost.

The expected values are those in the files' own text: YAML, PGM headers and PNG text chunks.
"""

from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from gridpilot import Planner, load_map
from gridpilot.robot.model import load_robot

FOLDER = Path(__file__).parent / "0.1"
UNMARKED = {"start": None, "goals": (), "pitch": 0, "thin_walls": False}
UNSCALED = {"scaled": False, "resolution": 1, "origin": (0, 0, 0)}
DEMO = UNMARKED | {
    "shape": (13, 25),
    "scaled": True,
    "resolution": 0.5,
    "origin": (-0.75, -0.75, 0),
    "start": (11, 1),
    "goals": ((1, 23),),
    "pitch": 0.5,
}
MAPS = {
    "demo.txt": DEMO,
    "demo.png": DEMO,
    "demo.yaml": DEMO,
    "demo.pgm": UNMARKED | UNSCALED | {"shape": (13, 25)},
    "explored.yaml": {
        **UNMARKED,
        "shape": (102, 102),
        "scaled": True,
        "resolution": 0.02,
        "origin": (-0.21999999999999975, -0.21999999999999975, 0),
    },
    "explored.pgm": UNMARKED | UNSCALED | {"shape": (102, 102)},
    "mouse.png": {
        **UNSCALED,
        "shape": (33, 33),
        "start": (31, 1),
        "goals": ((15, 15), (15, 17), (17, 15), (17, 17)),
        "pitch": 0,
        "thin_walls": True,
    },
    "mouse.yaml": {
        "shape": (241, 241),
        "scaled": True,
        "resolution": 0.012,
        "origin": (-0.096, -0.096, 0),
        "start": (232, 8),
        "goals": ((112, 113), (112, 128), (127, 113), (127, 128)),
        "pitch": 0.18,
        "thin_walls": False,
    },
    "mouse.pgm": UNMARKED | UNSCALED | {"shape": (241, 241)},
}


def cells_in(file):
    """The occupancy of every cell, read without gridpilot."""
    if file.suffix == ".txt":
        return [[100 * (each == "#") for each in row] for row in file.read_text().splitlines()[1:]]
    with Image.open(file.with_suffix(".pgm") if file.suffix == ".yaml" else file) as image:
        return np.vectorize({0: 100, 205: -1, 254: 0}.get)(np.asarray(image)).tolist()


def test_every_file_is_accounted_for():
    assert {file.name for file in FOLDER.iterdir()} == {*MAPS, "robot.yaml", "parameters.yaml"}


@pytest.mark.parametrize("name", MAPS)
def test_a_map_has_all_its_cells_its_scale_and_its_marks(name):
    grid = load_map(FOLDER / name)
    assert {key: getattr(grid, key) for key in MAPS[name]} == MAPS[name]
    assert grid.occupancy.tolist() == cells_in(FOLDER / name)


@pytest.mark.parametrize(
    ("name", "moves"), [("demo.txt", 40), ("demo.png", 40), ("demo.yaml", 40), ("mouse.png", 75)]
)
def test_a_maze_solves_as_it_did(name, moves):
    grid = load_map(FOLDER / name)
    assert Planner(grid, "bfs").plan(grid.start, grid.goals).moves == moves


def test_the_robot_has_every_value_of_its_file():
    values = yaml.safe_load((FOLDER / "robot.yaml").read_text())
    values |= {"holonomic": False, "lidar_y": 0, "lidar_yaw": 0}  # what leaving them out meant
    robot = load_robot(FOLDER / "robot.yaml")
    assert len(values) == 12
    assert {key: getattr(robot, key) for key in values} == values
