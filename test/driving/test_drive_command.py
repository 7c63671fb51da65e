import json
import subprocess
import sys

import numpy as np
import pytest
from closed_loop import room
from PIL import Image

import gridpilot

KEYS = {"arrived", "reason", "time_s", "distance_m", "contacts", "min_clearance_m", "goal_error_m"}


@pytest.fixture
def drive(tmp_path):
    def run(line):
        command = [sys.executable, "-m", "gridpilot", "drive", *line.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_a_drive_reports_logs_and_draws(drive, tmp_path):
    done = drive("dead_end --robot omni --cell-size 0.2 --log a.csv --picture a.png --json")
    facts = json.loads(done.stdout)
    assert (done.returncode, facts["arrived"], facts["contacts"]) == (0, True, 0)
    assert facts.keys() >= KEYS
    log = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    assert log.dtype.names[:4] == ("t", "x", "y", "yaw")
    assert (log["x"][-1], log["y"][-1]) == pytest.approx((0.8, 0.8), abs=0.02)
    assert log["t"][-1] == pytest.approx(facts["time_s"])
    assert len(Image.open(tmp_path / "a.png").getcolors(10_000)) > 20


def test_negative_coordinates_work_as_typed(drive, tmp_path):
    gridpilot.save_map(
        gridpilot.Grid.from_array(np.zeros((40, 40)), 0.1, (-4, -4, 0)), tmp_path / "m.yaml"
    )
    done = drive("m.yaml --start -3.5,-3,1.57 --goal -1,-0.5,-2 --animate --speed 1000")
    assert done.returncode == 0
    assert "Arrived" in done.stdout


def test_a_robot_too_large_for_the_maze_ends_with_status_1_and_its_size(drive):
    done = drive("dead_end --cell-size 0.2 --json")
    assert done.returncode == 1
    assert "0.248 m" in json.loads(done.stdout)["reason"]


def test_a_route_that_is_too_long_to_drive_ends_with_status_1_and_the_reason(drive, tmp_path):
    gridpilot.save_map(room(100, 100), tmp_path / "hall.yaml")
    done = drive("hall.yaml --robot micromouse --algorithm dfs --start 1,1 --goal 0.5,50 --json")
    assert done.returncode == 1
    assert "longer than" in json.loads(done.stdout)["reason"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("demo --goal 1", "X,Y"),
        ("demo --start 99,99", "off the map"),
        ("demo --robot tank", "burger"),
        ("demo --delay -1", "delay"),
        ("demo --moves knight", "knight"),
        ("demo --picture a.doc", ".png"),
        ("nothing.yaml", "nothing.yaml"),
    ],
)
def test_bad_input_ends_with_status_2_and_the_cause(drive, line, cause):
    done = drive(line)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_with_no_map_and_no_goal_the_robot_explores_and_saves_a_map(drive, tmp_path):
    gridpilot.save_map(room(3, 2, (1.5, 0, 1.6, 1.2)), tmp_path / "explored.yaml")
    facts = json.loads(
        drive("explored.yaml --unknown --start 0.5,0.5 --picture a.gif --json").stdout
    )
    assert facts["map"] == "explored-2.yaml"
    built = gridpilot.load_map(tmp_path / facts["map"])
    assert built.occupancy[built.world_to_cell(1.8, 0.3)] == 0
    assert Image.open(tmp_path / "a.gif").n_frames > 5


@pytest.mark.parametrize(("drift", "arrived"), [(0.05, False), (0.005, True)])
def test_a_robot_with_no_lidar_has_not_arrived_if_its_odometry_is_far_out(drift, arrived):
    result = gridpilot.drive(room(8, 3), start=(1, 1), goal=(7, 1), drift=drift)
    assert result.arrived is arrived
    assert ("odometry" in result.reason) is not arrived
