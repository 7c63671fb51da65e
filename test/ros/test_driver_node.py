import itertools
import math
import signal
import sys
import time

import numpy as np
import pytest
from rig import LATCHED, STILL, Base, Rig, own_file, path_through, points_of, room, until

# isort: split
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Path
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

FAULTY_DRIVER = """
from gridpilot.navigation.navigator import Navigator
from gridpilot.ros.nodes.driver import main

step = Navigator.step

def faulty_step(self, *times):
    if self.localization.odometry.pose.x > 0.05:
        raise ZeroDivisionError("on purpose")
    return step(self, *times)

Navigator.step = faulty_step
main()
"""


def drive(rig, *points):
    rig.statuses.clear()
    rig.send("cell_path", path_through(*points))


def under_way(rig, base):
    count = len(base.commands)
    drive(rig, base.pose[:2], (base.pose[0] + 1.5, 0))
    until(lambda: len(base.commands) > count and base.velocity[0] > 0.1)


def started(rig, name="driver_node", **parameters):
    program = rig.start(name, **parameters)
    rig.status("idle")
    return program


def falls_silent(base):
    def silent():
        count = len(base.commands)
        time.sleep(0.3)
        return len(base.commands) == count

    return until(silent) and base.velocity == STILL


@pytest.mark.parametrize(("kind", "rate"), [(Twist, 30), (TwistStamped, 10)])
def test_a_foreign_path_is_driven_to_its_last_pose_in_the_type_the_base_takes(rig, kind, rate):
    base, plans = Base(rig, kind, rate=rate), rig.record(Path, "plan")
    started(rig, max_speed=1)
    assert not base.commands  # teleoperation works while it is idle
    drive(rig, (0, 0), (0.2, 0), (0.3, 0.1, 1.0))
    assert rig.outcome() == ("arrived", "")
    assert falls_silent(base)
    assert base.distance_to(0.3, 0.1) < 0.03
    assert abs(base.pose[2] - 1.0) < 0.06
    assert max(abs(forward) for forward, _, _ in base.commands) <= 0.22 + 1e-9
    assert np.allclose(points_of(plans[0])[-1], (0.3, 0.1), atol=1e-3)


def test_without_a_base_on_cmd_vel_it_says_so_and_serves_one_that_comes_later(rig):
    base = Base(rig, kind=None)
    started(rig)
    drive(rig, (0, 0), (1, 0))
    state, reason = rig.outcome()
    assert state == "failed"
    assert f"nobody subscribes to {rig.namespace}/cmd_vel" in reason
    rig.node.create_subscription(TwistStamped, "cmd_vel", base._on_command, 10)
    under_way(rig, base)


def test_the_base_decides_the_type_when_a_tool_listens_with_the_other(rig):
    with Rig(rig.namespace, name="watcher") as tool:
        tool.record(Twist, "cmd_vel")
        started(rig)
        until(lambda: rig.node.count_publishers(f"{rig.namespace}/cmd_vel"))
        under_way(rig, Base(rig, TwistStamped))


def test_a_base_that_is_found_after_a_drive_has_begun_takes_over_from_a_tool(rig):
    base, noise = Base(rig, kind=None), itertools.cycle((0.0, 1e-4))

    def noisy(message):  # frozen odometry would end the drive within a second
        message.pose.pose.position.x += next(noise)
        return message

    base.spoil = noisy
    with Rig(rig.namespace, name="watcher") as tool:
        heard = tool.record(Twist, "cmd_vel")
        started(rig)
        drive(rig, (0, 0), (0.3, 0))
        until(lambda: heard and heard[-1].linear.x > 0.1)
        base.listen(TwistStamped)
        assert rig.outcome() == ("arrived", "")
        assert heard[-1] == Twist()
    assert base.distance_to(0.3, 0) < 0.03


def test_a_moving_base_keeps_its_type_when_a_likelier_one_appears(rig):
    """A filter may send the odometry and listen to commands, while another node has the wheels."""
    base = Base(rig, kind=None)
    with Rig(rig.namespace, name="wheels") as wheels:
        wheels.node.create_subscription(Twist, "cmd_vel", base._on_command, 10)
        started(rig)
        drive(rig, (0, 0), (0.6, 0))
        until(lambda: base.pose[0] > 0.05)
        heard = rig.record(TwistStamped, "cmd_vel")
        assert rig.outcome() == ("arrived", "")
        assert falls_silent(base)
    assert not heard


def test_every_way_of_ending_a_drive_leaves_zero_as_the_last_command(rig):
    base = Base(rig)
    started(rig)

    def nan(message):
        message.pose.pose.position.x = math.nan
        return message

    for spoil, cause in ((lambda message: None, "stale"), (nan, "not a number")):
        under_way(rig, base)
        good, base.spoil = base.spoil, spoil
        state, reason = rig.outcome()
        assert state == "failed"
        assert cause in reason
        base.spoil = good
        assert falls_silent(base)

    under_way(rig, base)
    assert rig.call(Trigger, "cancel").success
    assert rig.outcome()[0] == "cancelled"
    assert falls_silent(base)

    under_way(rig, base)
    drive(rig, (0, 0), (math.inf, 0))
    assert rig.outcome() == ("failed", "the path holds NaN or infinity")
    assert falls_silent(base)

    under_way(rig, base)
    drive(rig)
    rig.status("idle")
    assert falls_silent(base)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGTSTP])
def test_a_signal_stops_the_robot_and_ends_the_node_cleanly(rig, number):
    base, program = Base(rig), started(rig)
    under_way(rig, base)
    assert program.stop(number) == 0
    assert falls_silent(base)


def test_a_callback_that_raises_stops_the_robot_and_the_node_lives_on(rig):
    base, program = Base(rig), started(rig, [sys.executable, "-c", FAULTY_DRIVER])
    program.sound = False
    drive(rig, (0, 0), (1.5, 0))
    state, reason = rig.outcome()
    assert state == "failed"
    assert "on purpose" in reason
    until(lambda: base.velocity == STILL)
    assert program.process.poll() is None


def test_a_path_through_a_wall_is_not_driven(rig):
    base = Base(rig)
    rig.send_map(room((0.5, 0.6, -1.5, 1.5)))
    started(rig)
    drive(rig, (0, 0), (1.5, 0))
    rig.status("blocked")
    assert set(base.commands) <= {STILL}


def test_a_latched_path_from_before_its_start_is_never_driven(rig):
    base = Base(rig)
    rig.send("cell_path", path_through((0, 0), (1, 0)), LATCHED, listeners=0)
    started(rig)
    rig.status("idle")
    assert not base.commands


def test_junk_in_a_scan_is_no_obstacle_and_a_lidar_that_falls_silent_stops_the_robot(rig):
    base = Base(rig)
    rig.send_map(room())
    started(rig)
    ranges = [math.nan, math.inf, 0.0, -math.inf] * 90
    scan = LaserScan(angle_increment=math.tau / 360, range_max=3.5, ranges=ranges)
    rig.send("scan", LaserScan())
    timer = rig.node.create_timer(0.1, lambda: rig.send("scan", scan))
    drive(rig, (0, 0), (0.25, 0))
    assert rig.outcome() == ("arrived", "")
    under_way(rig, base)
    timer.cancel()
    assert rig.outcome() == ("failed", "the lidar has fallen silent")
    assert falls_silent(base)


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ({"max_sped": 1}, "no setting called max_sped; did you mean max_speed?"),
        ({"max_speed": -1}, "max_speed must be from 0"),
        ({"robot": "r2d2"}, "robot r2d2"),
    ],
)
def test_a_bad_setting_is_refused_by_name(rig, setting, complaint):
    program = rig.start("driver_node", **setting)
    assert program.wait() == 2
    assert complaint in program.output


def test_one_parameter_file_serves_two_namespaces_without_cross_talk(rig, tmp_path):
    text = "/**/driver_node:\n  ros__parameters:\n    max_speed: 0.15\n"
    file = own_file(tmp_path, "both.yaml", text)
    with Rig() as other:
        bases = Base(rig), Base(other)
        for each in (rig, other):
            each.start("driver_node", ros=("--params-file", file))
        for each, base in zip((rig, other), bases, strict=True):
            each.status("idle")
            assert not base.commands
            drive(each, (0, 0), (0.2, 0))
            assert each.outcome()[0] == "arrived"
            assert max(base.commands)[0] == pytest.approx(0.15, abs=0.01)


def test_the_command_type_follows_bases_that_come_and_go(rig):
    """The old type may still be held by the executor when the new one is wanted."""
    driver, topic = rig.start("driver_node"), f"{rig.namespace}/cmd_vel"
    until(lambda: rig.node.count_publishers(topic))  # its guess, which is Twist

    def sent():
        return {each.topic_type for each in rig.node.get_publishers_info_by_topic(topic)}

    for kind in [TwistStamped, Twist] * 8:
        with Rig(rig.namespace, "base") as other:
            other.record(kind, "cmd_vel")
            until(lambda kind=kind: sent() == {f"geometry_msgs/msg/{kind.__name__}"}, 10)
    assert "Traceback" not in driver.output
