"""Whole drives on bases that ignore, delay, weaken or exaggerate their commands."""

import random
from collections import deque

import numpy as np
import pytest
from closed_loop import (
    DEGRADED,
    assert_arrived,
    assert_within_limits,
    commands,
    go,
    loop_on,
    maze_loop,
    room,
    stops,
    track,
)

from gridpilot import generate_maze
from gridpilot.geometry import Pose, Velocity
from gridpilot.robot.model import presets

ORDINARY = {"realistic": True, "lidar": False, "drift": 0.0, "heading_drift": 0.0}
STICKY = {**ORDINARY, "deadband": 0.05, "turn_deadband": 0.4}
BEND = room(4, 3, (1.5, 0, 1.7, 1.8))


def through_a_maze(robot, seed, **options):
    loop, goal = maze_loop(generate_maze(9, 9, seed), robot, **options)
    go(loop, goal.x, goal.y, 2.0)
    return loop, goal


def round_the_bend(loop, yaw=2.0):
    """It must arrive without turning back for the goal, or to and fro."""
    go(loop, 3, 0.8, yaw)
    assert_arrived(loop, 3, 0.8, yaw)
    assert_within_limits(loop)
    sent = commands(loop)
    last_turn = sent[np.flatnonzero(sent[:, :2].any(axis=1))[-1] + 1 :, 2]
    assert last_turn.min() > -0.2 or last_turn.max() < 0.2
    assert stops(loop) == 1


@pytest.mark.parametrize("robot", presets())
@pytest.mark.parametrize("rate", [10.0, 50.0])
def test_a_base_with_a_wide_deadband_arrives_at_a_heading(robot, rate):
    round_the_bend(loop_on(BEND, (0.6, 0.8, -2), robot, {**STICKY, "odom_rate": rate}))


@pytest.mark.parametrize("angle", [0.02, 0.045, 0.07, -0.1, 0.3])
def test_it_makes_a_small_turn_on_the_spot(angle):
    loop = loop_on(BEND, (3, 0.8, 0), "waffle", STICKY)
    go(loop, 3, 0.8, angle)
    assert_arrived(loop, 3, 0.8, angle)


@pytest.mark.parametrize("robot", ["burger", "omni"])
def test_it_stops_and_starts_at_every_corner(robot):
    loop, goal = through_a_maze(robot, 1, sim=STICKY, driver={"follow": "cells"})
    assert_arrived(loop, goal.x, goal.y, 2.0)


def test_it_crawls_through_a_gap_that_it_barely_fits():
    gap = room(2, 1, (0.9, 0, 1.1, 0.37), (0.9, 0.64, 1.1, 1), size=0.01)
    loop = loop_on(gap, (0.3, 0.3, 0), sim=STICKY)
    go(loop, 1.7, 0.7)
    assert_arrived(loop, 1.7, 0.7)


def on_each_wheel(command, half_track):
    wheels = (command.forward + side * half_track * command.turn for side in (-1, 1))
    left, right = (wheel if abs(wheel) >= 0.05 else 0.0 for wheel in wheels)
    return Velocity((left + right) / 2, 0, (right - left) / (2 * half_track))


def on_each_axis(command, half_track):
    forward, _, turn = command
    return Velocity(forward * (abs(forward) >= 0.05), 0, turn * (abs(turn) >= 0.4))


@pytest.mark.parametrize("deadband", [on_each_wheel, on_each_axis])
@pytest.mark.parametrize("robot", ["burger", "waffle", "micromouse"])
def test_the_deadband_may_be_of_another_kind(deadband, robot):
    loop = loop_on(BEND, (0.6, 0.8, -2), robot, ORDINARY)
    send, half_track = loop.simulator.command, loop.simulator.robot.track / 2
    loop.simulator.command = lambda command: send(deadband(command, half_track))
    round_the_bend(loop)


def test_a_noisy_and_averaged_twist_does_no_harm():
    loop = loop_on(BEND, (0.6, 0.8, -2), sim=STICKY)
    send, twists, rng = loop.send_odometry, deque(maxlen=10), random.Random(1)

    def spoil(stamp, pose, twist):
        twists.append(twist)
        forward, _, turn = np.mean(twists, axis=0).tolist()
        send(stamp, pose, Velocity(rng.gauss(forward, 0.02), 0, rng.gauss(turn, 0.1)))

    loop.send_odometry = spoil
    round_the_bend(loop)


@pytest.mark.parametrize("seed", range(3))
def test_a_pose_that_is_corrected_at_every_scan_neither_shakes_nor_dithers(seed):
    loop = loop_on(BEND, (0.6, 0.8, -2), sim=ORDINARY)
    localization, true_pose = loop.navigator.localization, loop.navigator.localization.pose
    errors = np.random.default_rng(seed).normal(0, 0.01, (1000, 3)).tolist()
    localization.pose = lambda now: Pose(*np.add(true_pose(now), errors[int(5 * now)]).tolist())
    round_the_bend(loop)
    sent = commands(loop)
    assert np.abs(np.diff(sent[sent[:, 0] > 0.1, 2])).mean() / loop.dt < 1.0  # rad/s2, of 6


@pytest.mark.parametrize("robot", presets())
@pytest.mark.parametrize(
    "flaws",
    [{"delay": 0.4}, {"lag": 0.3}, {"gain": 0.5}, {"gain": 1.5}, {"gain": 1.5, "delay": 0.4}],
    ids=str,
)
def test_every_robot_gets_through_a_maze_at_the_end_of_each_range(robot, flaws):
    loop, goal = through_a_maze(robot, 2, sim=flaws)
    assert_arrived(loop, goal.x, goal.y, 2.0)
    assert_within_limits(loop)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("robot", "flaws"),
    [("micromouse", {"lag": 0.2}), ("jackal", {"slip": 0.3}), ("burger", {"slip": 0.5})],
    ids=str,
)
def test_a_robot_that_tracks_badly_touches_nothing(robot, flaws, seed):
    loop, goal = through_a_maze(robot, seed, sim={**flaws, "seed": seed})
    assert (loop.status.state, loop.simulator.contacts) == ("arrived", 0)
    assert loop.simulator.pose.distance(goal) < 0.11


def test_a_base_that_is_faster_than_commanded_is_held_to_the_top_speed():
    loop = loop_on(room(20, 2), (1, 1, 0), "jackal", {"gain": 1.5})
    go(loop, 19, 1)
    assert_arrived(loop, 19, 1)
    assert 1.9 < np.array(loop.log)[150:, 4].max() < 2.1


def test_the_ordinary_base_loses_little_more_time_than_its_gain_costs():
    seconds = []
    for flaws in ({}, ORDINARY):
        round_the_bend(loop := loop_on(BEND, (0.6, 0.8, -2), sim=flaws))
        seconds.append(loop.simulator.time)
    assert seconds[1] < seconds[0] / 0.95 + 0.8


def test_noise_in_a_first_short_move_is_not_taken_for_a_weak_motor():
    """A gain that is learnt too low makes the next commands too strong, and the robot shoots on."""
    overshoots = []
    for seed in range(40):
        loop = loop_on(room(2, 1), (0.5, 0.5, seed), "micromouse", {**DEGRADED, "seed": seed})
        go(loop, 0.53, 0.5)
        overshoots.append(track(loop)[:, 0].max() - 0.53)
    assert max(overshoots) < 0.02


@pytest.mark.parametrize("seed", [3, 11, 20])
def test_slipping_wheels_are_found_out_before_the_robot_is_fast(seed):
    flaws = {"realistic": True, "slip": 0.3, "seed": seed}
    loop, goal = maze_loop(generate_maze(9, 9, seed), "jackal", sim=flaws)
    loop.place(loop.simulator.pose)
    go(loop, *goal, seconds=3)
    assert loop.simulator.distance > 0.3
    assert loop.simulator.min_clearance > 0.05
