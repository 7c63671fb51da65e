"""Where the robot is on the map, when its odometry has a frame of its own."""

import math
import time

import pytest
from rig import LATCHED, STILL, Base, room, until
from tf_support import link, localiser, tf_message

# isort: split
from nav_msgs.msg import GridCells
from sensor_msgs.msg import LaserScan


@pytest.fixture
def tf():
    return tf_message()


def start(rig, *names):
    base = Base(rig, frame="odom")
    rig.send_map(room())
    for name in names:
        rig.start(name)
    rig.ready()
    return base


def test_a_goal_fails_until_the_robot_is_placed_and_a_restarted_planner_knows_the_place(rig):
    base = start(rig, "driver_node", "planner_node")
    rig.goal(1, 1)
    state, reason = rig.outcome()
    assert state == "failed"
    assert "initial pose" in reason
    assert not base.commands

    rig.place(1, 0.8, math.pi / 2, listeners=2)
    rig.programs[-1].stop()
    rig.start("planner_node")
    rig.goal(1, 1)
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(0.2, 0) < 0.02
    rig.goal(0.1, 0, frame="base_link")
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(0.3, 0) < 0.03


def test_a_localiser_is_followed_through_a_jump_until_it_goes_stale(rig, tf):
    transform = link("map", "odom", -1, 0.5)
    timer, base = localiser(rig, tf, transform), start(rig, "run")
    rig.send("tf_static", tf(transforms=[link("map", "dock", -0.5, 0.3, math.pi / 2)]), LATCHED)
    rig.goal(0.2, 0, frame="dock")
    until(lambda: base.pose[0] > 0.1)
    transform.transform.translation.x += 0.08
    transform.transform.translation.y += 0.05
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(0.42, -0.05) < 0.03

    rig.goal(1.8, 0.5)
    rig.status("driving")
    timer.cancel()
    assert rig.outcome() == ("failed", "the transform from map to odom is stale")
    until(lambda: base.velocity == STILL)


def test_initialpose_takes_over_from_a_localiser_that_has_died(rig, tf):
    timer, base = localiser(rig, tf, link("map", "odom", -1, 0)), start(rig, "run")
    rig.goal(1.5, 0)
    rig.status("driving")
    timer.cancel()
    assert rig.outcome()[0] == "failed"
    until(lambda: base.velocity == STILL)
    heard, x = rig.record(tf, "tf"), base.pose[0]
    rig.place(0, 1)
    rig.goal(0.3, 1)
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(x + 0.3, 0) < 0.03
    assert until(lambda: heard)[0].transforms[0].transform.translation.y == pytest.approx(
        1, abs=0.01
    )


def test_our_own_transform_is_published_only_until_another_localiser_speaks(rig, tf):
    heard = rig.record(tf, "tf")
    start(rig, "run")
    rig.place(0.5, 0.25)
    ours = until(lambda: heard)[0].transforms[0]
    assert (ours.header.frame_id, ours.child_frame_id) == ("map", "odom")
    assert ours.transform.translation.x == pytest.approx(0.5)

    timer = localiser(rig, tf, link("map", "odom", -1, 0))
    until(lambda: [each.transforms[0].transform.translation.x for each in heard[-5:]] == [-1] * 5)
    timer.cancel()
    time.sleep(0.2)
    count = len(heard)
    time.sleep(0.4)
    assert len(heard) == count


@pytest.mark.parametrize(("upside_down", "side"), [(False, -1), (True, 1)])
def test_the_lidar_is_mounted_where_tf_says(rig, tf, upside_down, side):
    Base(rig)
    seen = rig.record(GridCells, "obstacles")
    mount = link("base_link", "laser", 0, 0.2, math.pi / 2)
    if upside_down:
        q = mount.transform.rotation
        q.x, q.y, q.z, q.w = q.w, q.z, 0.0, 0.0
    rig.send("tf_static", tf(transforms=[mount]), LATCHED, listeners=0)
    rig.send_map(room())
    rig.start("driver_node")
    rig.status("idle")
    rig.status("idle")
    # A thing 0.8 m to the lidar's left.
    ranges = [0.8 if 86 < beam < 94 else math.inf for beam in range(360)]
    scan = LaserScan(angle_increment=math.tau / 360, range_max=1.0, ranges=ranges)
    scan.header.frame_id = "laser"
    rig.node.create_timer(0.1, lambda: rig.send("scan", scan, listeners=0))
    cells = until(lambda: seen and seen[-1].cells)
    assert all(math.dist((cell.x, cell.y), (0.8 * side, 0.2)) < 0.12 for cell in cells)
