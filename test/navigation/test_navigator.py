"""The life of a goal, in the closed loop."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from closed_loop import (
    assert_arrived,
    assert_within_limits,
    commands,
    follow,
    go,
    loop_on,
    room,
    track,
    visits_in_order,
)

from gridpilot.geometry import STILL, Goal
from gridpilot.navigation.messages import PlanResult
from gridpilot.planning.path import CellPath

SQUARE = [(1, 1), (3, 1), (3, 3), (1, 3), (1, 1)]


def outcomes(loop):
    return [(each.goal, each.state, each.code) for each in loop.navigator.outcomes]


def test_a_goal_goes_through_its_states_in_order():
    loop = loop_on(room(2, 1), (0.5, 0.5, 0))
    states = [loop.status.state]
    loop.go(Goal(1.5, 0.5))
    while not loop.done:
        states.append(loop.status.state)
        loop.tick()
    assert [state for state, _ in groupby(states)] == ["idle", "planning", "driving", "arrived"]


def test_each_goal_ends_once_with_its_own_code():
    loop = loop_on(room(4, 1), (0.5, 0.5, 0))
    go(loop, 3.5, 0.5, seconds=1)
    go(loop, 3.0, 0.5, seconds=1)
    loop.navigator.cancel()
    loop.navigator.cancel()
    go(loop, 9, 9)
    go(loop, 1.5, 0.5)
    assert outcomes(loop) == [
        (1, "cancelled", "replaced"),
        (2, "cancelled", "cancel_requested"),
        (3, "failed", "invalid_goal"),
        (4, "arrived", None),
    ]


def test_word_of_a_goal_that_has_ended_moves_nothing():
    loop = loop_on(room(4, 1), (0.5, 0.5, 0))
    goal = loop.go(Goal(3.5, 0.5))
    loop.navigator.cancel()
    loop.navigator.accept(goal)
    loop.navigator.on_plan(PlanResult(goal, CellPath(np.array([(3.5, 0.5)]))))
    assert [loop.tick() for _ in range(5)] == [None] * 5
    assert outcomes(loop) == [(1, "cancelled", "cancel_requested")]


def test_a_planner_that_never_answers_stops_the_old_drive_and_fails_the_new_goal():
    loop = loop_on(room(9, 1), (0.5, 0.5, 0))
    go(loop, 8.5, 0.5, seconds=1)
    loop.navigator.accept(99)
    assert loop.run(30).code == "planner_silent"
    assert loop.simulator.pose.x < 0.9


@pytest.mark.parametrize("first_has_ended", [True, False])
def test_a_second_goal_that_an_obstacle_blocks_waits_for_it(first_has_ended):
    loop = loop_on(room(5, 0.6), (2, 0.3, 3.14), sim={"lidar": True})
    loop.simulator.set_map(room(5, 0.6, (2.6, 0, 2.8, 0.6)))
    go(loop, 1, 0.3, seconds=20 if first_has_ended else 1)
    status = go(loop, 4.5, 0.3, seconds=20)
    assert (status.goal, status.state, status.code) == (2, "blocked", "obstacle")
    assert not commands(loop)[-500:].any()
    loop.simulator.set_map(room(5, 0.6))
    loop.run(60)
    assert_arrived(loop, 4.5, 0.3)


def test_a_new_goal_waits_for_an_obstacle_no_longer_than_its_patience():
    loop = loop_on(room(5, 0.6), (2, 0.3, 0), sim={"lidar": True}, driver={"patience": 5})
    loop.simulator.set_map(room(5, 0.6, (2.6, 0, 2.8, 0.6)))
    loop.tick()
    assert go(loop, 4.5, 0.3)[::3] == ("failed", "obstacle")
    assert loop.simulator.time == pytest.approx(5, abs=0.2)


def test_a_path_that_is_too_long_fails_its_goal():
    loop = loop_on(room(2, 2), (1, 1, 0))
    status = follow(loop, [(1, 1), (1e6, 1)])
    assert (status.state, status.code, loop.done) == ("failed", "invalid_path", True)


@pytest.mark.parametrize("tour", [SQUARE, SQUARE[:3], [(1, 1), (3, 1), (1, 1)]])
def test_a_path_that_is_sent_again_and_again_is_driven_once(tour):
    loop, length = loop_on(room(4, 4), (1, 1, 0)), np.hypot(*np.diff(tour, axis=0).T).sum()
    while follow(loop, tour, seconds=1).active:
        assert loop.simulator.distance < length
    assert_arrived(loop, *tour[-1])
    assert visits_in_order(loop, tour, within=0.12)


@pytest.mark.parametrize("cancelled", [True, False])
def test_a_path_that_is_planned_again_from_its_old_start_is_carried_on(cancelled):
    loop = loop_on(room(4, 4), (1, 1, 0))
    follow(loop, SQUARE[:4], seconds=13)
    if cancelled:
        loop.navigator.cancel()
        loop.run(2)
    half_way = len(loop.log)
    follow(loop, [(1, 1), (2, 1), *SQUARE[1:4]])
    assert_arrived(loop, 1, 3)
    assert track(loop)[half_way:, 1].min() > 1.5


def test_a_tour_that_ends_where_the_robot_stands_is_driven_each_time():
    loop = loop_on(room(4, 4), (1, 1, 0))
    for laps in (1, 2):
        follow(loop, SQUARE[1:])
        assert loop.simulator.distance == pytest.approx(8 * laps, rel=0.05)


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
def test_max_speed_takes_effect_in_mid_drive_both_ways(robot):
    loop = loop_on(room(30, 1), (0.5, 0.5, 0), robot)
    top, navigator = loop.simulator.robot.max_speed, loop.navigator
    go(loop, 29, 0.5, seconds=2)
    for limit in (top / 2, top):
        navigator.settings = replace(navigator.settings, max_speed=limit)
        loop.run(0.7)
        assert commands(loop)[-1, 0] == pytest.approx(limit)
    assert_within_limits(loop)


def test_a_stopped_clock_gets_zero_and_the_drive_goes_on_at_speed_afterwards():
    loop = loop_on(room(9, 1), (0.5, 0.5, 0), "jackal")
    go(loop, 8.5, 0.5, seconds=2)
    now, step = loop.simulator.time, loop.navigator.step
    assert step(now, now).speed > 1.9
    assert step(now, now + 0.4) == STILL
    assert (loop.status.state, loop.status.code) == ("blocked", "clock_stopped")
    loop.navigator.step = lambda now, wall_time: step(now, wall_time + 100)
    loop.run(0.1)
    assert commands(loop)[-1, 0] > 1.9
    loop.run(20)
    assert_arrived(loop, 8.5, 0.5)


def test_a_path_that_is_lost_on_its_way_is_asked_for_again():
    loop = loop_on(room(4, 1), (0.5, 0.5, 0))
    loop.send_result = lambda result: None
    assert go(loop, 3.5, 0.5, seconds=1).state == "planning"
    del loop.send_result
    loop.run(30)
    assert_arrived(loop, 3.5, 0.5)
