import math

import pytest

from gridpilot.failures import NavigationError
from gridpilot.geometry import STILL, Pose
from gridpilot.localization.localization import Localization
from gridpilot.robot.model import load_robot


def hearing(frame):
    localization = Localization(load_robot())
    localization.odom_frame, localization.base_frame = frame, "base_link"
    stand(localization, Pose(1, 0, 0), 0)
    return localization


def stand(localization, pose, start):
    """Half a second of odometry at one pose."""
    for step in range(11):
        localization.on_odometry(0.0, pose, STILL, start + step / 20)


def complaint(localization, now):
    with pytest.raises(NavigationError) as error:
        localization.pose(now)
    return error.value.code


def test_odometry_in_the_maps_frame_is_taken_as_it_stands():
    localization = hearing("map")
    localization.place(Pose(5, 5, 0))
    assert localization.pose(0.5) == (1, 0, 0)


def test_with_no_link_to_the_map_it_does_not_guess():
    with pytest.raises(NavigationError, match="nothing links map to odom"):
        hearing("odom").pose(0.5)


def test_a_placed_robot_moves_on_from_there_whatever_the_start_mark_says():
    localization = hearing("odom")
    localization.place(Pose(5, 5, math.pi / 2))
    localization.mark_start(Pose())
    stand(localization, Pose(1.02, 0, 0), 0.6)
    assert localization.pose(1.1) == pytest.approx((5, 5.02, math.pi / 2))
    assert localization.frame_pose("odom", 1.1) == pytest.approx((5, 4, math.pi / 2))


def test_a_robot_may_be_placed_before_its_odometry_comes():
    localization = Localization(load_robot())
    localization.place(Pose(5, 5, 1))
    localization.odom_frame = "odom"
    localization.on_odometry(0.0, Pose(math.nan), STILL, 0)
    stand(localization, Pose(7, 8, 2), 0)
    assert localization.pose(0.5) == pytest.approx((5, 5, 1))


def test_an_outside_localiser_wins_and_is_not_replaced_when_it_goes_stale():
    localization = hearing("odom")
    localization.place(Pose(5, 5, 0))
    localization.on_transform(Pose(0, 2, 0), 0.5)
    assert localization.pose(0.5) == (1, 2, 0)
    stand(localization, Pose(1, 0, 0), 3)
    assert complaint(localization, 3.5) == "transform_stale"


@pytest.mark.parametrize("placed_when_stale", [True, False])
def test_placing_the_robot_takes_over_from_a_dead_localiser_until_it_returns(placed_when_stale):
    localization = hearing("odom")
    localization.on_transform(Pose(0, 2, 0), 0.5)
    if placed_when_stale:
        stand(localization, Pose(1, 0, 0), 2.5)
    localization.place(Pose(5, 5, 0))
    stand(localization, Pose(1, 0, 0), 3)
    assert localization.pose(3.5) == pytest.approx((5, 5, 0))
    localization.on_transform(Pose(0, 3, 0), 3.5)
    assert localization.pose(3.5) == (1, 3, 0)


@pytest.mark.parametrize("after", [Pose(), Pose(1.5, 0, 0), Pose(1, 0, 2)])
def test_our_own_localiser_bridges_a_jump(after):
    localization = hearing("odom")
    localization.place(Pose(5, 5, 1))
    stand(localization, after, 0.55)
    assert localization.pose(1.05) == pytest.approx((5, 5, 1))


@pytest.mark.parametrize("frame", ["map", "odom"])
def test_any_other_is_in_doubt_after_a_jump_in_mid_drive_until_the_robot_is_placed(frame):
    localization = hearing(frame)
    localization.on_transform(Pose(), 0.5)
    localization.is_driving = True
    stand(localization, Pose(), 0.55)
    assert complaint(localization, 1.05) == "odometry_jumped"
    localization.place(Pose(1, 0, 0))
    localization.on_transform(Pose(1, 0, 0), 1.05)
    assert localization.pose(1.05) == pytest.approx((1, 0, 0))


def test_an_idle_robot_with_odometry_in_the_maps_frame_may_be_carried():
    localization = hearing("map")
    stand(localization, Pose(3, 3, 0), 0.55)
    assert localization.pose(1.05) == (3, 3, 0)
