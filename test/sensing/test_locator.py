import math

import pytest

from gridpilot.errors import NotLocated
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.sensing.locator import Locator


def hearing(frame):
    locator = Locator()
    locator.on_odometry(0.0, frame, Pose(1, 0, 0), STILL)
    return locator


def test_odometry_in_the_maps_frame_is_taken_as_it_stands():
    locator = hearing("map")
    locator.place(Pose(5, 5, 0))
    assert locator.pose(0.1) == (1, 0, 0)


def test_with_no_link_to_the_map_it_does_not_guess():
    with pytest.raises(NotLocated, match="nothing links map to odom"):
        hearing("odom").pose(0.1)


def test_a_placed_robot_moves_on_from_there_whatever_the_start_mark_says():
    locator = hearing("odom")
    locator.place(Pose(5, 5, math.pi / 2))
    locator.mark_start(Pose())
    locator.on_odometry(0.1, "odom", Pose(2, 0, 0), STILL)
    assert locator.pose(0.1) == pytest.approx((5, 6, math.pi / 2))


def test_an_outside_localiser_wins_and_is_not_replaced_when_it_goes_stale():
    locator = hearing("odom")
    locator.place(Pose(5, 5, 0))
    locator.on_transform(0.0, Pose(0, 2, 0))
    assert locator.pose(0.1) == (1, 2, 0)
    locator.on_odometry(3.0, "odom", Pose(1, 0, 0), STILL)
    with pytest.raises(NotLocated, match="transform"):
        locator.pose(3.0)


def test_odometry_is_known_between_and_just_after_its_messages():
    locator = hearing("odom")
    locator.on_odometry(0.1, "odom", Pose(2, 0, 0), Velocity(10))
    assert locator.odometry_at(0.025) == pytest.approx((1.25, 0, 0))
    assert locator.odometry_at(0.15) == pytest.approx((2.5, 0, 0))
