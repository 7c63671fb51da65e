"""A robot with no map and drifting odometry, over DDS."""

import math

import numpy as np
import pytest
from rig import LATCHED, Base, map_of, own_file, points_of, room, until, value_of
from test_doctor import problems
from test_frames import link, localiser, tf  # noqa: F401

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped, Twist
from nav_msgs.msg import OccupancyGrid, Path

PACE = {"use_sim_time": True, "speed": 4, "odom_rate": 30}
MAZE = "#########\n#S..#...#\n###.#.#.#\n#.....#G#\n#########\n"
TWO_ROOMS = "############\n#S....#...##\n#..#..#.#..#\n#.....##...#\n############\n"


def walls_of(message):
    rows, cols = np.nonzero(np.reshape(message.data, (message.info.height, -1)) == 100)
    corner = message.info.origin.position
    return (np.column_stack((cols, rows)) + 0.5) * message.info.resolution + (corner.x, corner.y)


def place_of(truth):
    return truth[-1].pose.position.x, truth[-1].pose.position.y


def test_separate_nodes_map_a_maze_on_odometry_that_drifts(rig, tmp_path):
    truth, maps = rig.record(PoseStamped, "true_pose"), rig.record(OccupancyGrid, "map", LATCHED)
    links = rig.record(TransformStamped, "map_to_odom", LATCHED)
    world = {"map": own_file(tmp_path, "maze.txt", MAZE), "cell_size": 0.5, "unknown": True}
    flaws = {"realistic": True, "drift": 0.05, "heading_drift": 0.05}
    for name in ("simulator_node", "map_node", "planner_node", "driver_node"):
        rig.start(name, **PACE, **world, **flaws)
    rig.ready()
    until(lambda: maps and truth)
    rig.goal(3, -1)
    assert rig.outcome() == ("arrived", "")
    assert math.dist(place_of(truth), (3, -1)) < 0.08
    assert rig.contacts() == 0
    shift = links[-1].transform.translation
    assert math.hypot(shift.x, shift.y) > 0.1  # what odometry alone would be out by, roughly
    # Every true wall's face lies on a line halfway between two cell centres.
    off_the_lines = np.abs(walls_of(maps[-1]) % 0.5 - 0.25).min(axis=1)
    assert np.median(off_the_lines) < 0.035
    assert np.percentile(off_the_lines, 98) < 0.09  # noise makes a wall up to three cells thick


def test_mapping_by_joystick_and_being_carried_off(rig, tmp_path):
    truth, maps = rig.record(PoseStamped, "true_pose"), rig.record(OccupancyGrid, "map", LATCHED)
    heard, states = rig.record(Twist, "cmd_vel"), rig.record(DiagnosticStatus, "pose_status")
    world = {"map": own_file(tmp_path, "rooms.txt", TWO_ROOMS), "cell_size": 0.8, "unknown": True}
    rig.start("simulator_node", **PACE, **world, drift=0.05, ros=("-r", "initialpose:=carry"))
    rig.start("run", "--unknown", use_sim_time=True)
    rig.ready()
    known = np.count_nonzero(np.array(until(lambda: maps)[-1].data) == 0)
    joystick = Twist()
    joystick.linear.x = 0.2
    rig.send("cmd_vel", joystick, listeners=2)
    until(lambda: truth and place_of(truth)[0] > 2.2)
    rig.send("cmd_vel", Twist())
    assert problems(rig) == {}
    assert heard == [joystick, Twist()]
    assert np.count_nonzero(np.array(maps[-1].data) == 0) > 1.2 * known

    elsewhere = PoseWithCovarianceStamped()
    elsewhere.pose.pose.position.x, elsewhere.pose.pose.position.y = 6.6, -1.2
    rig.send("carry", elsewhere)
    assert value_of(until(lambda: states)[-1], "code") == "lost"
    assert "no longer match" in problems(rig)["position"]


def test_the_planner_follows_its_goal_when_the_driver_says_that_the_map_has_moved(rig):
    Base(rig)
    infos, paths = rig.record(DiagnosticStatus, "plan_info"), rig.record(Path, "cell_path", LATCHED)
    rig.send_map(room())
    rig.start("planner_node", unknown=True)
    until(lambda: rig.node.count_publishers(f"{rig.namespace}/plan_info"))
    rig.goal(1, 0.5)
    until(lambda: paths)
    anchors = {value_of(i, "pose"): value_of(i, "anchor") for i in infos if i.message == "anchor"}
    moved = KeyValue(key=anchors["1.0 0.5 0.0"], value="1.2 0.4 0")
    rig.send("plan_request", DiagnosticStatus(message="map_moved", values=[moved]))
    until(lambda: points_of(paths[-1])[-1] == pytest.approx((1.2, 0.4)))


def test_an_outside_slam_takes_the_place_of_ours(rig, tf, tmp_path):  # noqa: F811
    truth, maps = rig.record(PoseStamped, "true_pose"), rig.record(OccupancyGrid, "map", LATCHED)
    world = {"map": own_file(tmp_path, "maze.txt", MAZE), "cell_size": 0.5, "unknown": True}
    rig.start("simulator_node", **PACE, **world, drift=0.001)
    rig.start("run", "--unknown", use_sim_time=True)
    rig.ready()
    until(lambda: maps)
    localiser(rig, tf, link("map", "odom", 5, 5))
    rig.send("map", map_of(np.full((12, 30), -1, np.int8), origin=(4.7, 4.7)), LATCHED)
    until(lambda: rig.node.count_publishers(f"{rig.namespace}/map") == 1)
    rig.goal(6, 4.6)  # round a corner that its map has yet to show
    assert rig.outcome() == ("arrived", "")
    assert math.dist(place_of(truth), (1, -0.4)) < 0.03
    assert rig.contacts() == 0
