"""The bumper, the lidar's frame, young maps and what `doctor` says of them, over DDS."""

import math

import numpy as np
import pytest
from rig import BEST_EFFORT, LATCHED, STILL, Base, room, until, value_of

# isort: split
from nav_msgs.msg import GridCells
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from gridpilot.failures import Failure
from gridpilot.ros.tools.remedies import REMEDIES


def test_a_bump_makes_the_robot_back_off_and_go_round(rig):
    base = Base(rig)
    rig.send_map(room())
    rig.start("run")
    rig.ready()
    rig.send("bumper", Bool(data=False), BEST_EFFORT)
    rig.goal(0.9, 0)
    until(lambda: base.pose[0] > 0.2)
    rig.send("bumper", Bool(data=True))
    assert value_of(rig.status("blocked"), "code") == "bumped"
    at = base.pose[0]
    until(lambda: base.velocity[0] < 0)
    rig.send("bumper", Bool(data=False))
    assert rig.outcome() == ("arrived", "")
    assert min(math.dist(each[:2], (at + 0.14, 0)) for each in base.trail) > 0.1
    assert max(abs(y) for _, y, _ in base.trail) > 0.25


@pytest.mark.parametrize(("frame", "ahead"), [("base_link", 0.625), ("lidar", 0.575)])
def test_a_scan_in_the_bases_own_frame_gets_no_mounting_offset(rig, frame, ahead):
    Base(rig)
    rig.send_map(room())
    heard = rig.record(GridCells, "obstacles", LATCHED)
    rig.start("run")
    scan = LaserScan(angle_min=-0.02, angle_increment=0.01, range_max=3.5, ranges=[0.61] * 5)
    scan.header.frame_id = frame
    rig.node.create_timer(0.1, lambda: rig.send("scan", scan, listeners=0))
    cells = until(lambda: heard and heard[-1].cells)
    assert {round(cell.x, 3) for cell in cells} == {ahead}


def test_with_allow_unknown_a_goal_past_the_edge_of_the_map_is_driven_to(rig):
    base, cells = Base(rig, pose=(1.6, 0.0, 0.0)), room()
    cells[:, 76:] = -1
    rig.send_map(cells)
    rig.start("run", "--allow-unknown")
    rig.ready()
    rig.goal(2.4, 0)
    until(lambda: base.pose[0] > 1.9)
    rig.send_map(np.pad(room(), ((0, 0), (0, 4)), constant_values=-1))
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(2.4, 0) < 0.03


def test_doctor_names_what_a_robot_is_stuck_on(rig):
    base = Base(rig)
    rig.send_map(room((-2, 2, 0.3, 1.5), (-2, 2, -1.5, -0.3)))
    angles = np.radians(np.arange(-25, 26))
    door = LaserScan(angle_min=angles[0], angle_increment=math.radians(1), range_max=3.5)
    door.ranges = (0.6 / np.cos(angles)).tolist()
    rig.node.create_timer(0.1, lambda: rig.send("scan", door, listeners=0))
    marks = rig.record(GridCells, "obstacles", LATCHED)
    rig.start("run")
    rig.ready()
    until(lambda: marks and marks[-1].cells)
    rig.goal(1.5, 0)
    rig.status("blocked")
    doctor = rig.start("doctor", "--json")
    problems = [each for each in doctor.json()["findings"] if each["advice"]]
    assert [(each["subject"], "obstacle" in each["seen"]) for each in problems] == [
        ("status", True)
    ]
    assert (doctor.wait(), base.velocity) == (1, STILL)


def test_doctor_has_a_remedy_for_every_failure():
    assert REMEDIES.keys() == set(Failure)
