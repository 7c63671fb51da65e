"""`arrived` is true, or is not said, when the lidar has seen too little to check the odometry."""

from dataclasses import replace

import pytest
from closed_loop import go, loop_on, room

from gridpilot.geometry import Goal
from gridpilot.robot.model import load_robot

PROMISE = 0.12  # m
SHORT_SIGHTED = replace(load_robot("burger"), lidar_range=2.0, max_speed=0.5)


def hall(width, height, *more):
    sides = (0, 0, width, 0.1), (0, height - 0.1, width, height)
    return room(width, height, *sides, (0, 0, 0.1, height), (width - 0.1, 0, width, height), *more)


def corridor(length, *more):
    return hall(length, 1.8, (1, 0, 1.3, 0.4), (length - 1.5, 1.4, length - 1.2, 1.8), *more)


def ordinary(world, start, unknown, robot=SHORT_SIGHTED, **flaws):
    driver = {"unknown": unknown, "patience": 2.0}
    return loop_on(world, start, robot, {"realistic": True, **flaws}, driver)


TRIPS = {
    "hall": (hall(12, 10), (1, 1, 0), (11, 9)),
    "corridor": (corridor(22), (0.5, 0.8, 0), (21.5, 0.8)),
}


@pytest.mark.parametrize("trip", TRIPS)
def test_walls_that_were_drawn_after_a_blind_stretch_do_not_prove_an_arrival(trip):
    world, start, goal = TRIPS[trip]
    loop = ordinary(world, start, unknown=True)
    status, off = go(loop, *goal), loop.simulator.pose.distance(Goal(*goal))
    assert loop.navigator.localization.uncertainty < 0.02  # among the walls that are near it
    assert off > PROMISE
    assert (status.state, status.code) == ("failed", "pose_uncertain")
    assert "on the way" in status.reason
    assert float(status.reason.split()[-3]) > off


@pytest.mark.parametrize("trip", TRIPS)
def test_with_a_map_the_same_trips_truly_arrive(trip):
    world, start, goal = TRIPS[trip]
    loop = ordinary(world, start, unknown=False)
    assert go(loop, *goal).state == "arrived"
    assert loop.simulator.pose.distance(Goal(*goal)) < 0.05


def test_a_half_size_mouse_that_starts_with_no_wall_in_range_does_not_arrive_elsewhere():
    loop = ordinary(hall(5.5, 2), (1, 1, 0), True, load_robot("half-size"), drift=0.05)
    assert go(loop, 5.2, 1.7).code == "pose_uncertain"
    assert loop.simulator.pose.distance(Goal(5.2, 1.7)) > PROMISE


def test_a_corridor_with_something_on_its_walls_is_no_blind_stretch():
    posts = [(x, 0, x + 0.3, 0.4) for x in range(3, 20, 2)]
    loop = ordinary(corridor(22, *posts), (0.5, 0.8, 0), unknown=True)
    assert go(loop, 21.5, 0.8).state == "arrived"
    assert loop.simulator.pose.distance(Goal(21.5, 0.8)) < 0.22  # a hundredth of the way


def test_places_on_either_side_of_a_blind_stretch_are_reached_once_they_are_on_the_map():
    loop = ordinary(corridor(14), (0.5, 0.8, 0), unknown=True, drift=0.05)
    assert go(loop, 13.2, 0.8).code == "pose_uncertain"
    there, on_map = loop.simulator.pose, loop.robot_pose()
    for goal, truth in ((0.5, 0.8), Goal(0.5, 0.8)), (on_map[:2], there):
        assert go(loop, *goal).state == "arrived"
        assert loop.simulator.pose.distance(truth) < PROMISE
