"""The real nodes drive in headless Gazebo, judged by Gazebo's own true pose and contact sensor.

`make test-gazebo` installs Gazebo and runs these. GRIDPILOT_DATA names a folder of public maps.
"""

import importlib.util
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from closed_loop import HOMES

import gridpilot

pytestmark = pytest.mark.skipif(
    not (
        shutil.which("gz")
        and importlib.util.find_spec("gz")
        and importlib.util.find_spec("gz.transport14")
    ),
    reason="Gazebo or its Python bindings are not installed; `make test-gazebo` installs them",
)
HEADLESS = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
MAZE = """\
#########
#S..#...#
###.#.#.#
#.....#G#
#########
"""
# Reverses into the wall behind the start, with no driver to prevent it.
RAM = """
import time
from geometry_msgs.msg import Twist, Vector3
from gridpilot.ros.nodes.gazebo import GazeboNode
from gridpilot.ros.adapters.process import Process

process = Process([], "/ram", {"map": "demo", "speed": 3.0})
gazebo = GazeboNode(process)
wheels = gazebo.create_publisher(Twist, "cmd_vel", 1)
gazebo.on_step.append(lambda: wheels.publish(Twist(linear=Vector3(x=-0.2))))
truth, end = gazebo.simulator, gazebo.simulator.time + 6
process.run(lambda: truth.time > end and process.stop())
print(truth.contacts, truth.min_clearance)
"""


def python(*arguments):
    from gridpilot.ros.tools.isolation import loopback_environment

    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=HEADLESS | loopback_environment(),
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def maze(tmp_path):
    file = tmp_path / "maze.txt"
    file.write_text(MAZE)
    return file


@pytest.fixture
def drive(tmp_path):
    def check(map_file, goal, *options, within=0.04):
        log = tmp_path / "log.csv"
        demo = "-m", "gridpilot", "demo", map_file, "--gazebo", "--speed", 2, "--json", "--log", log
        report = json.loads(python(*demo, *options))
        print(report)
        assert report["arrived"]
        assert report["contacts"] == 0
        assert report["min_clearance_m"] > 0
        assert math.dist(np.loadtxt(log, delimiter=",", skiprows=1)[-1, 1:3], goal) < within
        return report

    return check


def test_the_contact_sensor_feels_a_wall():
    contacts, clearance = python("-c", RAM).split()
    assert int(contacts) >= 1
    assert float(clearance) < 0.002


@pytest.mark.parametrize(("robot", "cell"), [("burger", 0.4), ("omni", 0.2)])
def test_both_robots_cross_a_maze_though_their_odometry_drifts(drive, maze, robot, cell):
    drive(maze, (6 * cell, -2 * cell), "--robot", robot, "--cell-size", cell, "--drift", 0.03)


def test_the_burger_crosses_a_real_map(drive):
    house = Path(os.environ.get("GRIDPILOT_DATA", ""), "ros/aws_small_house/map.yaml")
    if not house.is_file():
        pytest.skip("needs a data folder: make test-gazebo DATA=FOLDER")
    report = drive(house, (6, -3), "--start", "-5,0,1.5", "--goal", "6,-3", "--drift", 0.03)
    assert report["distance_m"] > 10


def test_a_robot_crosses_a_flat_that_is_no_longer_as_its_map_has_it(drive):
    trip = "--robot", HOMES / "robot.yaml", "--start", "2.6,1.7", "--goal", "8,5.5"
    flaws = "--disturb", "--seed", 1, "--drift", 0.03
    drive(HOMES / "map.yaml", (8, 5.5), *trip, *flaws, within=0.15)


def test_a_burger_that_drifts_maps_a_maze_and_finds_its_goal(drive, maze, tmp_path):
    saved = tmp_path / "built.yaml"
    drive(maze, (2.4, -0.8), "--cell-size", 0.4, "--unknown", "--drift", 0.05, "--save-map", saved)
    built, walls = gridpilot.load_map(saved), np.array([list(row) for row in MAZE.split()]) == "#"
    rows, cols = np.indices(walls.shape).reshape(2, -1)
    cells = built.world_to_cells(np.column_stack((cols - 1, 1 - rows)) * 0.4)
    is_free = [built.contains(*cell) and built.occupancy[tuple(cell)] == 0 for cell in cells]
    assert not np.any(is_free & walls.ravel())
    assert np.sum(is_free) >= 0.9 * np.sum(~walls)
    # Every true face lies on a line halfway between two cell centres.
    marks = built.cells_to_world(np.argwhere(built.occupancy == 100))
    assert np.percentile(np.abs(marks % 0.4 - 0.2).min(axis=1), 98) < 0.05
