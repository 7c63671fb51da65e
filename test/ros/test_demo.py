import os
import signal

import numpy as np
import pytest
from closed_loop import HOMES
from rig import Program, Rig, command_for, until

# isort: split
from geometry_msgs.msg import Twist

import gridpilot


def run(name, *words):
    return Program([*command_for(name), *map(str, words)])


def test_the_demo_arrives_and_can_be_watched_but_reaches_no_other_robot():
    demo = run("demo", "dead_end", "--speed", 8)
    with Rig("/") as robot, Rig(f"/demo_{demo.process.pid}") as watcher:
        commands = robot.record(Twist, "cmd_vel"), watcher.record(Twist, "cmd_vel")
        watcher.status("driving")
        topics = [name for name, _ in robot.node.get_topic_names_and_types()]
        sent = {name for name in topics if robot.node.count_publishers(name)}
        assert demo.wait() == 0
    assert commands == ([], [])
    assert {name for name in sent if name.count("/") == 1} <= {"/rosout", "/parameter_events"}
    assert "m to go" in demo.output
    assert "Arrived" in demo.output
    assert " 0 contacts" in demo.output


@pytest.mark.parametrize(
    "options",
    [
        ["--robot", "omni", "--follow", "cells", "--algorithm", "dfs", "--moves", "4"],
        ["--robot", "jackal", "--goal", "3.1,1.7,-2"],
        ["--delay", "0.1", "--slip", "0.05", "--noise", "0.005", "--odom-rate", "10"],
    ],
)
def test_the_nodes_drive_as_the_loop_without_ros_does(options, tmp_path):
    logs = tmp_path / "drive.csv", tmp_path / "demo.csv"
    alone = run("drive", "dead_end", *options, "--json", "--log", logs[0]).json()
    nodes = run("demo", "dead_end", *options, "--json", "--log", logs[1], "--speed", 10).json()
    assert nodes.keys() == alone.keys()
    assert (nodes["arrived"], nodes["contacts"]) == (True, 0)
    assert nodes["goal_error_m"] < 0.03
    assert nodes["distance_m"] == pytest.approx(alone["distance_m"], rel=0.03)
    expected, driven = (np.loadtxt(log, delimiter=",", skiprows=1)[:, 1:3] for log in logs)
    gaps = np.linalg.norm(driven[:, None] - expected, axis=2).min(axis=1)
    assert gaps.max() < 0.04


@pytest.mark.parametrize("strategy", [[], ["--algorithm", "dfs"], ["--race"]])
def test_an_unknown_maze_is_solved_and_its_map_saved(strategy, tmp_path):
    options = ["--robot", "omni", "--unknown", *strategy, "--save-map", tmp_path / "built.yaml"]
    result = run("demo", "dead_end", *options, "--speed", 5, "--json").json()
    assert (result["arrived"], result["contacts"]) == (True, 0)
    built = gridpilot.load_map(tmp_path / "built.yaml")
    assert built.occupancy[built.world_to_cell(0.8, 0.7)] == 0
    assert built.occupancy[built.world_to_cell(0.4, 0.6)] == -1  # inside a wall


def test_an_ordinary_robot_crosses_the_lived_in_flat():
    flat = HOMES / "map.yaml", "--robot", HOMES / "robot.yaml", "--world", HOMES / "lived_in.yaml"
    trip = "--start", "2.6,1.7", "--goal", "8,5.5", "--realistic", "--people", 1
    result = run("demo", *flat, *trip, "--speed", 4, "--json").json()
    assert (result["arrived"], result["contacts"]) == (True, 0)
    assert result["goal_error_m"] < 0.15


def test_a_goal_that_cannot_be_reached_ends_the_demo_with_the_reason():
    demo = run("demo", "dead_end", "--goal", "0.4,0.4", "--json")
    assert "in a wall" in demo.json()["reason"]
    assert demo.wait() == 1


def test_the_demo_draws_the_maze_in_a_terminal():
    terminal = {**os.environ, "FORCE_COLOR": "1", "TERM": "xterm-256color"}
    demo = Program([*command_for("demo"), "dead_end", "--speed", "30"], env=terminal)
    assert demo.wait() == 0
    assert "\N{UPPER HALF BLOCK}" in demo.output
    assert "Arrived" in demo.output


def test_ctrl_c_ends_the_demo_with_a_summary():
    demo = run("demo", "--speed", 1)
    until(lambda: "driving" in demo.output)
    assert demo.stop(signal.SIGINT) == 1
    assert "Did not arrive (interrupted)" in demo.output
    assert "Traceback" not in demo.output
