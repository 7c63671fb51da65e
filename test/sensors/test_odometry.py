import math
import random

import pytest

from gridpilot.failures import NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.robot.model import load_robot, presets
from gridpilot.sensors.odometry import Odometry

CRUISE = Velocity(0.2)


def cruising(robot="burger"):
    """Odometry that has heard of two seconds at 0.2 m/s, from x = 1."""
    odometry = Odometry(load_robot(robot))
    for step in range(41):
        hear(odometry, step / 20)
    return odometry


def hear(odometry, now, shift=0.0, twist=CRUISE):
    return odometry.update(100 + now, Pose(1 + 0.2 * now + shift), twist, now)


def complaint(odometry, now):
    with pytest.raises(NavigationError) as error:
        odometry.check(now)
    return error.value.code


def test_it_is_known_between_and_just_after_its_messages():
    odometry = cruising()
    assert odometry.pose_at(1.025) == pytest.approx((1.205, 0, 0))
    assert odometry.pose_at(2.1) == pytest.approx((1.42, 0, 0))


def test_silence_lateness_and_nan_each_have_their_code():
    assert complaint(Odometry(load_robot()), 0) == "no_odometry"
    odometry = cruising()
    odometry.check(2.39)
    assert complaint(odometry, 2.41) == "odometry_stale"
    odometry.update(102.05, Pose(1.41), CRUISE, 3.05)
    assert complaint(odometry, 3.05) == "odometry_late"
    odometry.update(103.1, Pose(math.nan), CRUISE, 3.1)
    assert complaint(odometry, 3.1) == "odometry_invalid"


@pytest.mark.parametrize("stamp", [lambda now: 102, lambda now: 100 + now, lambda now: 0])
def test_one_message_over_and_over_is_stale_whatever_its_stamp(stamp):
    odometry = cruising()
    for now in (2.1, 2.2, 2.3, 2.45):
        odometry.update(stamp(now), Pose(1.4), CRUISE, now)
    assert complaint(odometry, 2.45) == "odometry_stale"


def test_a_standing_robot_may_say_the_same_for_ever():
    odometry = Odometry(load_robot())
    for now in range(100):
        odometry.update(0.0, Pose(1), STILL, now / 10)
    odometry.check(10)
    assert odometry.time == 9.9


@pytest.mark.parametrize("twist", [Velocity(1e300), Velocity(0.2, 0, 125), Velocity(0, -1e9)])
def test_an_absurd_twist_is_ignored_and_its_pose_is_kept(twist):
    odometry = cruising()
    hear(odometry, 2.05, twist=twist)
    assert (odometry.velocity, odometry.pose.x) == (CRUISE, pytest.approx(1.41))


@pytest.mark.parametrize("shift", [0.5, -0.5, 1e7, 1e300])
def test_a_lone_outlier_is_dropped(shift):
    odometry = cruising()
    assert hear(odometry, 2.05, shift) is None
    assert odometry.pose.x == pytest.approx(1.4)
    assert [hear(odometry, 2 + step / 20) for step in range(2, 9)] == [None] * 7
    assert odometry.pose.x == pytest.approx(1.48)


@pytest.mark.parametrize("robot", presets())
@pytest.mark.parametrize("shift", [0.5, -0.5, -1.41])
def test_a_step_that_lasts_is_reported_once_with_its_size(robot, shift):
    odometry = cruising(robot)
    (jump,) = filter(None, [hear(odometry, 2 + step / 20, shift) for step in range(1, 9)])
    assert jump.after.x - jump.before.x == pytest.approx(shift)
    assert jump.heading_error == 0
    assert odometry.pose_at(1.0).x == pytest.approx(1.2 + shift)


def test_odometry_that_freezes_and_catches_up_with_the_commands_has_not_jumped():
    odometry = Odometry(load_robot())
    for step in range(20):
        odometry.update(0.0, Pose(1), STILL, step / 20)
        odometry.on_command(CRUISE, 0.05)
    assert odometry.update(0.0, Pose(1.2), CRUISE, 1.0) is None
    assert odometry.pose.x == 1.2


def test_a_base_that_comes_back_at_zero_has_jumped_by_an_unknown_amount():
    odometry = cruising()
    jumps = [odometry.update(0.0, Pose(), STILL, 30 + step / 20) for step in range(5)]
    assert [jump.heading_error for jump in jumps if jump] == [math.inf]


@pytest.mark.parametrize("robot", presets())
@pytest.mark.parametrize("has_twist", [True, False])
def test_top_speed_with_noise_and_no_stamps_is_never_a_jump(robot, has_twist):
    model, rng = load_robot(robot), random.Random(0)
    odometry, x, speed = Odometry(model), 0.0, 0.0
    for step in range(600):
        speed = min(speed + model.max_accel / 20, model.max_speed) * (step % 200 != 199)
        x += speed / 20
        pose = Pose(rng.gauss(x, 0.005), rng.gauss(0, 0.005), rng.gauss(0, 0.01))
        now = step / 20 + rng.uniform(0, 0.04)
        assert odometry.update(0.0, pose, Velocity(speed * has_twist), now) is None
        odometry.check(now)
