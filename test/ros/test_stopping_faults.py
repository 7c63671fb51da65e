"""What goes wrong in mid-drive, over DDS, on a base that has no command timeout."""

import copy
import math
import signal
import sys
import time
from collections import deque

import numpy as np
import pytest
from rig import (
    LATCHED,
    STILL,
    Base,
    Rig,
    own_file,
    path_through,
    pose_at,
    room,
    until,
    value_of,
)

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

from gridpilot.ros.adapters.messages import stamp_at

# Half a second at top speed. A distance, unlike a time, is little changed by a busy computer.
BLIND_WAY = 0.5 * 0.22 + 0.02
BROKEN_HOOK = """
from gridpilot.ros.adapters.cmd_vel import CmdVel
from gridpilot.ros.nodes.driver import main

CmdVel.flush = lambda self: 1 / 0
main()
"""


def stamped(offset=0.0):
    def stamp(message):
        message.header.stamp = stamp_at(time.time_ns() + round(offset * 1e9))
        return message

    return stamp


def under_way(rig, *words, goal=1.0, frame="", spoil=None, cells=None, **parameters):
    base = Base(rig, frame=frame)
    base.spoil = spoil or stamped()
    rig.send_map(room() if cells is None else cells)
    rig.start("run", *words, **parameters)
    rig.ready()
    if frame:
        until(lambda: len(base.trail) > 10)
        rig.place(0, 0)
    rig.goal(goal, 0)
    until(lambda: base.pose[0] > 0.15)
    return base


def assert_stops(rig, base, code):
    began = base.pose[0]
    status = rig.status("failed")
    assert value_of(status, "code") in code.split()
    until(lambda: base.velocity == STILL)
    return base.pose[0] - began


@pytest.mark.parametrize("after_a_gap", [True, False])
def test_odometry_that_starts_to_come_a_second_late_fails_this_goal_and_the_next(rig, after_a_gap):
    past, late = deque(maxlen=30), False

    def delay(message):
        past.append(stamped(3600)(message))
        return message if not late else past[0] if len(past) == 30 else None

    base = under_way(rig, spoil=delay)
    until(lambda: len(past) == 30)
    if after_a_gap:
        past.clear()
    late = True
    assert assert_stops(rig, base, "odometry_stale odometry_late") < BLIND_WAY
    time.sleep(1.5)
    rig.goal(-1, 0)
    assert assert_stops(rig, base, "odometry_late") == 0


def test_a_clock_that_is_offset_and_then_set_does_no_harm(rig):
    base = under_way(rig, spoil=stamped(-900))
    base.spoil = stamped(-901)
    until(lambda: base.pose[0] > 0.5)
    base.spoil = stamped(0)
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(1, 0) < 0.03


@pytest.mark.parametrize("stamps", ["same", "fresh", "none"])
def test_a_base_that_repeats_one_message_is_sent_zero_within_half_a_second(rig, stamps):
    base, kept = under_way(rig, spoil=(lambda m: m) if stamps == "none" else None), []

    def repeat(message):
        kept.append(copy.deepcopy(kept[0]) if kept else usual(message))
        return usual(kept[-1]) if stamps == "fresh" else kept[-1]

    usual, base.spoil = base.spoil, repeat
    assert assert_stops(rig, base, "odometry_stale") < BLIND_WAY


@pytest.mark.parametrize("frame", ["odom", ""])
@pytest.mark.parametrize("restarts", [True, False])
def test_a_jump_of_the_odometry_is_bridged_or_stops_the_robot(rig, frame, restarts):
    base = under_way(rig, frame=frame)
    until(lambda: base.pose[0] > 0.4)
    shift = -base.pose[0] if restarts else 0.5

    def jump(message):
        message.pose.pose.position.x += shift
        return stamped()(message)

    base.spoil = jump
    if not frame:
        assert assert_stops(rig, base, "odometry_jumped") < BLIND_WAY
        time.sleep(0.2)
        rig.place(*base.pose)
        rig.goal(1, 0)
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(1, 0) < 0.04


def test_absurd_twists_are_ignored(rig):
    base, twists = under_way(rig), [(1e300, 0.0), (0.22, 125.0), (0.22, -1e300)]

    def spoil(message):
        if twists:
            message.twist.twist.linear.x, message.twist.twist.angular.z = twists.pop()
        return stamped()(message)

    base.spoil = spoil
    assert rig.outcome() == ("arrived", "")
    assert np.abs(base.commands).max(axis=0) == pytest.approx((0.22, 0, 0), abs=0.5)
    assert max(abs(y) for _, y, _ in base.trail) < 0.03


def test_with_sim_time_and_no_clock_the_robot_never_moves(rig):
    base = Base(rig)
    rig.send_map(room())
    rig.start("run", use_sim_time=True)
    rig.ready()
    rig.goal(1, 0)
    assert value_of(rig.status("failed"), "code") == "no_clock"
    assert not base.commands


@pytest.mark.parametrize("catches_up", [True, False])
def test_a_clock_that_stops_stops_the_robot_until_it_goes_on(rig, catches_up):
    ticks, lost = rig.node.create_publisher(Clock, "clock", 1), 0.0

    def tick():
        ticks.publish(Clock(clock=stamp_at(time.time_ns() - round(lost * 1e9))))

    timer = rig.node.create_timer(0.02, tick)
    base = under_way(rig, use_sim_time=True)
    timer.cancel()
    began, stopped_at = base.pose[0], time.monotonic()
    assert value_of(rig.status("blocked"), "code") == "clock_stopped"
    time.sleep(1)
    assert base.velocity == STILL
    assert base.pose[0] - began < BLIND_WAY
    lost = 0.0 if catches_up else time.monotonic() - stopped_at
    timer.reset()
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(1, 0) < 0.03


@pytest.mark.parametrize(("nothing", "walls"), [(0.0, True), (math.nan, True), (0.0, False)])
def test_a_lidar_that_goes_blind_stops_the_robot_and_an_open_hall_does_not(rig, nothing, walls):
    sides = np.abs(1 / np.sin(np.radians(np.arange(360) + 0.5)))
    scan = LaserScan(angle_min=0.0087, angle_increment=math.tau / 360, range_max=3.5)
    scan.ranges = np.where((sides < 3.5) & walls, sides, nothing).tolist()
    rig.node.create_timer(0.1, lambda: rig.send("scan", scan, listeners=0))
    base = under_way(rig, cells=room(*[(-2, 2, 1, 1.1), (-2, 2, -1.1, -1)] * walls))
    scan.ranges = [nothing] * 360
    if walls:
        assert assert_stops(rig, base, "lidar_blind") < 2 * BLIND_WAY
    else:
        assert rig.outcome() == ("arrived", "")


@pytest.mark.parametrize("name", ["QUIT", "HUP", "USR1", "ALRM", "ABRT", "XCPU", "RTMIN"])
def test_every_signal_that_ends_the_process_stops_the_robot_first(rig, name):
    base = under_way(rig)
    assert rig.programs[-1].stop(getattr(signal, f"SIG{name}")) == 0
    assert value_of(rig.status("cancelled"), "code") == "shut_down"
    until(lambda: base.velocity == STILL, 2)


def test_a_stop_hook_that_fails_is_logged(rig):
    program = rig.start([sys.executable, "-c", BROKEN_HOOK])
    program.sound = False
    rig.status("idle")
    program.stop()
    assert "the robot may not have stopped" in program.output
    assert "ZeroDivisionError" in program.output


def test_a_bad_request_is_refused_and_disturbs_nothing(rig):
    base = under_way(rig, cells=room((0, 0.2, 1, 1.2)))
    in_a_wall, free = pose_at(0.1, 1.1), pose_at(-1, -1)
    for start, goal, tolerance in [
        (free, in_a_wall, -1.0),
        (free, in_a_wall, math.nan),
        (free, pose_at(1e300, 0), 1.0),
        (free, pose_at(math.inf, 0), 0.0),
        (pose_at(math.nan, 0), free, 0.0),
        (pose_at(1e308, 1e308, frame="base_link"), free, 0.0),
        (free, pose_at(0, 0, frame="moon"), 0.0),
    ]:
        reply = rig.call(GetPlan, "get_plan", start=start, goal=goal, tolerance=tolerance)
        assert not reply.plan.poses
    assert rig.call(GetPlan, "get_plan", start=free, goal=in_a_wall, tolerance=math.inf).plan.poses
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(1, 0) < 0.03


@pytest.mark.parametrize("nanoseconds", [0, 1, 15])
def test_a_foreign_path_is_driven_once_whatever_its_stamps_and_however_often_sent(rig, nanoseconds):
    base = Base(rig)
    rig.send_map(room())
    rig.start("run")
    rig.ready()
    path = path_through(*((x / 10, 0) for x in range(9)))
    for part in (path, *path.poses):
        part.header.stamp = stamp_at(nanoseconds)
    for x in (0.3, 0.55, 0.6):
        rig.send("cell_path", path)
        until(lambda x=x: base.pose[0] > x)
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(0.8, 0) < 0.03
    assert max(abs(yaw) for *_, yaw in base.trail) < 0.3


def test_an_empty_path_from_anyone_stops_a_goal_of_ours(rig):
    base, empty = under_way(rig), Path()
    empty.header.stamp = stamp_at(time.time_ns())
    began = base.pose[0]
    rig.send("cell_path", empty)
    assert value_of(rig.status("idle"), "code") == "empty_path"
    assert (base.velocity, base.pose[0]) == (STILL, pytest.approx(began, abs=0.04))


def test_a_lower_max_speed_takes_effect_at_once(rig):
    base = under_way(rig)
    assert rig.set_parameter("driver_node", "max_speed", 0.1).successful
    sent = len(base.commands)
    until(lambda: len(base.commands) > sent + 20)
    assert [forward for forward, *_ in base.commands[sent + 10 : sent + 20]] == pytest.approx(
        [0.1] * 10, abs=0.005
    )


def test_a_setting_that_the_nodes_must_agree_on_cannot_change_in_one(rig):
    rig.start("run")
    for node in ("planner_node", "driver_node"):
        for name in ("allow_unknown", "unknown"):
            result = rig.set_parameter(node, name, True)
            assert (result.successful, result.reason) == (
                False,
                f"{name} can only be set at start-up",
            )


def test_an_option_that_says_false_outranks_a_file_that_says_true(rig, tmp_path):
    file = own_file(tmp_path, "mine.yaml", "/**:\n  ros__parameters:\n    unknown: true\n")
    base = Base(rig)
    rig.send_map(room())
    rig.start("run", "--no-unknown", ros=("--params-file", file))
    rig.ready()
    rig.goal(0.2, 0)
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(0.2, 0) < 0.03


def test_every_goal_ends_once_on_status_and_a_late_listener_hears_only_the_last(rig):
    heard, base = rig.record(DiagnosticStatus, "status"), under_way(rig)
    paths = rig.record(Path, "cell_path", LATCHED)

    def send(number, x):
        goal = pose_at(x, 0)
        goal.header.stamp = stamp_at(number)
        rig.statuses.clear()
        rig.send("goal_pose", goal)

    send(1, 1.5)
    until(lambda: value_of(heard[-1], "goal") == "1")
    send(2, 9)
    assert rig.outcome()[0] == "failed"
    send(3, 1.5)
    rig.status("driving")
    for _ in range(2):
        rig.call(Trigger, "cancel")
    send(4, base.pose[0] + 0.1)
    until(lambda: heard[-1].message == "arrived")

    ended = [value_of(m, "goal") for m in heard if m.message in ("arrived", "failed", "cancelled")]
    ended += [goal for each in heard for goal in value_of(each, "replaced").split()]
    assert sorted(ended, key=int)[:-1] == ["1", "2", "3", "4"]
    assert {each.header.stamp.nanosec for path in paths for each in path.poses} == {0}
    with Rig(rig.namespace, "late") as late:
        until(lambda: late.statuses)
        time.sleep(0.3)
        assert [each.message for each in late.statuses] == ["arrived"]
