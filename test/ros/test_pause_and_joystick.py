"""`pause`, `resume`, `cmd_vel_teleop` and `amcl_pose`, on a base that has no command timeout."""

import math
import time

import pytest
from rig import BEST_EFFORT, LATCHED, STILL, Base, room, until, value_of

# isort: split
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist, TwistStamped
from std_srvs.srv import Trigger

WALL = -0.7, -0.6, -1.5, 1.5


def drive(rig, **base):
    base = Base(rig, **base)
    rig.start("run")
    rig.send_map(room(WALL))
    rig.ready()
    return base


def hold_stick(rig, kind, forward, condition):
    message = kind()
    getattr(message, "twist", message).linear.x = forward

    def send():
        rig.send("cmd_vel_teleop", message, BEST_EFFORT, listeners=0)
        time.sleep(0.05)
        return condition()

    until(send)


def test_a_paused_goal_stands_and_arrives_after_resume(rig):
    base = drive(rig)
    rig.goal(0.8, 0)
    until(lambda: base.velocity[0] > 0.2)
    assert rig.call(Trigger, "pause").success
    assert value_of(rig.status("blocked"), "code") == "paused"
    until(lambda: base.velocity == STILL, 1)
    stood = base.pose
    time.sleep(1)
    assert base.pose == stood
    assert rig.call(Trigger, "resume").success
    assert rig.outcome() == ("arrived", "")
    assert base.distance_to(0.8, 0) < 0.03


@pytest.mark.parametrize("kind", [Twist, TwistStamped])
def test_a_joystick_outranks_the_goal_stops_at_a_wall_and_hands_back(rig, kind):
    base = drive(rig)
    rig.goal(1.5, 0)
    until(lambda: base.velocity[0] > 0.2)
    hold_stick(rig, kind, -5.0, lambda: base.velocity[0] < -0.2)
    assert value_of(rig.status("blocked"), "code") == "teleop"
    hold_stick(rig, kind, -5.0, lambda: base.velocity == STILL and base.pose[0] < -0.3)
    assert min(x for x, _, _ in base.trail) > WALL[1] + 0.124
    until(lambda: base.pose[0] > 0)
    assert min(forward for forward, _, _ in base.commands) >= -0.22


def test_a_joystick_that_falls_silent_leaves_the_robot_standing(rig):
    base = drive(rig)
    hold_stick(rig, Twist, 0.2, lambda: base.velocity[0] > 0.19)
    since = len(base.commands)
    until(lambda: base.velocity == STILL)
    assert sum(command != STILL for command in base.commands[since:]) <= 0.4 * 30


def test_amcl_pose_follows_the_robot_on_the_map_and_answers_every_initial_pose(rig):
    heard = rig.record(PoseWithCovarianceStamped, "amcl_pose", LATCHED)
    base = drive(rig, frame="odom")
    time.sleep(0.3)
    assert not heard
    for count in 1, 2:
        rig.place(1, 1, -math.pi / 2)
        until(lambda count=count: len(heard) == count)
    rig.goal(1, 0.5)
    assert rig.outcome() == ("arrived", "")
    until(lambda: abs(heard[-1].pose.pose.position.y - 0.5) < 0.03)
    assert (heard[-1].header.frame_id, base.pose[0]) == ("map", pytest.approx(0.5, abs=0.03))
    assert heard[-1].pose.pose.position.x == pytest.approx(1, abs=0.02)
