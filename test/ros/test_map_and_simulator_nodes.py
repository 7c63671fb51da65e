import math
import time

import numpy as np
import pytest
from rig import BEST_EFFORT, LATCHED, map_of, own_file, room, until

# isort: split
from geometry_msgs.msg import Point, PointStamped, PoseStamped, Twist, Vector3
from nav_msgs.msg import OccupancyGrid, Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

import gridpilot


def test_a_maze_is_published_at_scale_toggled_by_clicks_and_saved(rig, tmp_path):
    maze = own_file(tmp_path, "my maze.txt", "..G\nS#.\n")
    program = rig.start("map_node", map=maze, cell_size=0.5, cwd=tmp_path)
    maps = rig.record(OccupancyGrid, "map", LATCHED)
    starts = rig.record(PoseStamped, "start_pose", LATCHED)
    first = until(lambda: maps)[0]
    assert list(first.data) == [0, 100, 0, 0, 0, 0]
    assert (first.info.origin.position.x, first.info.resolution) == (-0.25, 0.5)
    assert until(lambda: starts)[0].pose.position == Point()

    for x, y in ((9.0, 0.0), (math.nan, 0.0), (0.5, 0.0), (0.0, 0.6)):
        rig.send("clicked_point", PointStamped(point=Point(x=x, y=y)))
    until(lambda: list(maps[-1].data) == [0, 0, 0, 100, 0, 0])
    assert "off the map" in program.output

    saved = [rig.call(Trigger, "save_map") for _ in range(2)]
    assert all(each.success for each in saved)
    assert saved[0].message != saved[1].message
    assert gridpilot.load_map(saved[0].message).occupancy.tolist() == [[100, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("name", ["map_node", "run"])
def test_an_unreadable_map_is_named(rig, name):
    program = rig.start(name, map="/nowhere/office.yaml")
    assert program.wait() == 2
    assert "office.yaml: no such file" in program.output


def test_a_published_wall_stops_the_simulated_robot_and_initialpose_moves_it(rig):
    odometry = rig.record(Odometry, "odom", BEST_EFFORT)
    clocks = rig.record(Clock, "clock")
    rig.start("simulator_node", speed=5)
    rig.send("map", map_of(room((0.5, 0.6, -1.5, 1.5))), LATCHED)
    time.sleep(0.2)
    rig.send("cmd_vel", Twist(linear=Vector3(x=0.2)))
    until(rig.contacts)
    assert odometry[-1].header.frame_id == "map"
    assert odometry[-1].pose.pose.position.x == pytest.approx(0.5 - 0.124, abs=0.01)
    speeds = [message.twist.twist.linear.x for message in odometry]
    assert 0 < min(filter(None, speeds)) < 0.2  # it took time to get up to speed

    rig.send("cmd_vel", Twist())
    rig.place(-1, 1)
    until(lambda: abs(odometry[-1].pose.pose.position.y - 1) < 0.01)
    assert rig.contacts() == 1
    times = [each.clock.sec + each.clock.nanosec / 1e9 for each in clocks]
    assert np.median(np.diff(times)) == pytest.approx(0.02)


def test_a_realistic_robot_keeps_to_its_own_world_and_sends_its_scans_late(rig, tmp_path):
    world = own_file(tmp_path, "world.txt", "#####\n#S.G#\n#####\n")
    clocks, scans = rig.record(Clock, "clock"), []
    truth, bumps = rig.record(PoseStamped, "true_pose"), rig.record(Bool, "bumper")
    rig.node.create_subscription(LaserScan, "scan", lambda m: scans.append((m, clocks[-1:])), 10)
    flaws = {"realistic": True, "no_echo": "nan", "dropout": 0.3, "bumper": True}
    rig.start("simulator_node", world=world, cell_size=0.4, speed=2, **flaws)
    rig.send("map", map_of(room((0.5, 0.6, -1.5, 1.5))), LATCHED)
    rig.place(-1, 1, listeners=0)
    assert not until(lambda: bumps)[-1].data
    rig.send("cmd_vel", Twist(linear=Vector3(x=0.2)))
    until(lambda: bumps[-1].data)
    assert truth[-1].pose.position.x == pytest.approx(1 - 0.124, abs=0.01)

    scan = scans[-1][0]
    assert scan.time_increment * len(scan.ranges) == pytest.approx(scan.scan_time)
    assert 0.15 < np.isnan(scan.ranges).mean() < 0.45
    ages = [
        now.clock.sec - m.header.stamp.sec + (now.clock.nanosec - m.header.stamp.nanosec) / 1e9
        for m, latest in scans
        for now in latest
    ]
    assert np.median(ages) == pytest.approx(scan.scan_time + 0.1, abs=0.05)


def test_the_map_node_tells_the_start_that_it_is_given_in_place_of_the_true_one(rig):
    starts = rig.record(PoseStamped, "start_pose", LATCHED)
    rig.start("map_node", map="demo", initial_pose="0.4,0.8,0")
    assert until(lambda: starts)[0].pose.position == Point(x=0.4, y=0.8)
