import math
import time

import numpy as np
import pytest
from rig import BEST_EFFORT, LATCHED, map_of, own_file, room, until

# isort: split
from geometry_msgs.msg import Point, PointStamped, PoseStamped, Twist, Vector3
from nav_msgs.msg import OccupancyGrid, Odometry
from rosgraph_msgs.msg import Clock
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
