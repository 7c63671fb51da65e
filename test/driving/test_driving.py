from dataclasses import replace

import numpy as np
import pytest
from closed_loop import (
    DEGRADED,
    assert_arrived,
    assert_within_limits,
    commands,
    follow,
    go,
    least_gap,
    loop_on,
    maze_loop,
    room,
    stops,
    track,
    visits_in_order,
)

import gridpilot
from gridpilot.geometry import Goal, Pose
from gridpilot.planning.settings import PlannerSettings
from gridpilot.robot.model import load_robot, presets
from gridpilot.search.settings import SearchSettings


@pytest.mark.parametrize("robot", presets())
@pytest.mark.parametrize("follower", ["smooth", "cells"])
@pytest.mark.parametrize("sim", [{}, DEGRADED, {"lag": 0.08}], ids=["clean", "degraded", "lag"])
def test_every_preset_crosses_a_maze_untouched_and_within_its_limits(robot, follower, sim):
    seed = len(robot) + len(sim)
    maze = gridpilot.generate_maze(7, 9, seed, loops=0.2)
    loop, goal = maze_loop(maze, robot, sim={"seed": seed, **sim}, driver={"follow": follower})
    go(loop, goal.x, goal.y, 2.0)
    assert_arrived(loop, goal.x, goal.y, 2.0)
    assert_within_limits(loop)
    assert least_gap(loop) > 0


@pytest.mark.parametrize("seed", range(6))
def test_a_cluttered_floor_is_crossed_without_stopping(seed):
    rng = np.random.default_rng(seed)
    posts = [(x, y, x + 0.2, y + 0.2) for x, y in rng.uniform((1.2, 0), (5.6, 3.8), (10, 2))]
    loop = loop_on(room(7, 4, *posts), (0.5, 0.5, 0.3), ["burger", "jackal", "omni"][seed % 3])
    go(loop, 6.5, 3.5)
    assert_arrived(loop, 6.5, 3.5)
    assert stops(loop) == 1
    assert least_gap(loop) == pytest.approx(loop.simulator.min_clearance, abs=0.01)


def test_a_shortcut_does_not_graze_the_corner_of_an_l_shaped_corridor():
    loop = loop_on(room(2, 2, (0, 0.3, 1.7, 2), size=0.1), (0.15, 0.15, 0))
    go(loop, 1.85, 1.85)
    assert_arrived(loop, 1.85, 1.85)
    assert least_gap(loop) > 0.01


def test_a_corridor_is_driven_down_its_middle():
    loop = loop_on(room(5, 0.45), (0.2, 0.16, 0))
    go(loop, 4.8, 0.16)
    middle = track(loop)[np.abs(track(loop)[:, 0] - 2.5) < 1]
    assert np.abs(middle[:, 1] - 0.225).max() < 0.01


@pytest.mark.parametrize("follower", ["smooth", "cells"])
def test_an_off_centre_goal_on_a_coarse_grid_is_reached_exactly(follower):
    loop = loop_on(room(3, 3, size=1.0), (0.5, 0.5, 0), driver={"follow": follower})
    go(loop, 2.21, 2.73, -1.0)
    assert_arrived(loop, 2.21, 2.73, -1.0)


@pytest.mark.parametrize("goal", [(1, 1, None), (1, 1, 3.0), (1.001, 1, 0), (0.97, 1.02, 1)])
@pytest.mark.parametrize("robot", ["burger", "omni"])
def test_a_goal_where_the_robot_stands_is_reached(goal, robot):
    loop = loop_on(room(2, 2), (1, 1, 0), robot)
    go(loop, *goal)
    assert_arrived(loop, *goal)
    assert loop.simulator.distance < 0.06


def test_drift_during_the_final_turn_does_not_start_another_approach():
    loop = loop_on(room(2, 1), (0.5, 0.5, 0))
    loop.go(Goal(1.5, 0.5, 3.0))
    while loop.simulator.pose.yaw < 1:
        loop.tick()
    loop.simulator.pose = loop.simulator.pose._replace(y=0.53)
    pushed = len(loop.log)
    assert loop.run(20).state == "arrived"
    assert not commands(loop)[pushed:, 0].any()


def test_weak_brakes_and_a_delay_stop_in_tolerance_without_reversing():
    robot = replace(load_robot("turtlebot4"), max_speed=1.0, max_accel=0.3)
    loop = loop_on(room(9, 1), (0.5, 0.5, 0), robot, sim={"delay": 0.1})
    go(loop, 8.5, 0.5, 0.0)
    assert_arrived(loop, 8.5, 0.5, 0.0)
    assert commands(loop)[:, 0].max() > 0.99
    assert commands(loop)[:, 0].min() >= 0
    assert stops(loop) == 1


@pytest.mark.parametrize("place", [(4.6, 1, 0), (2, 1.7, 2), (0.3, 1, 3), (3, 2.6, 0)])
@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
def test_a_robot_that_is_pushed_away_recovers(place, robot):
    loop = loop_on(room(5, 3, (1.5, 2.1, 4, 2.2)), (0.5, 1, 0), robot)
    go(loop, 4, 1, seconds=1.2)
    loop.place(Pose(*place))
    loop.run(90)
    assert_arrived(loop, 4, 1)


def test_a_robot_that_cannot_move_fails_in_bounded_time():
    loop = loop_on(room(5, 2), (0.5, 1, 0))
    loop.simulator.set_map(room(5, 2, (2, 0, 2.1, 2)))  # a wall that nothing tells the driver of
    status = go(loop, 4, 1, seconds=30)
    assert status.state == "failed"
    assert "not moving" in status.reason
    assert loop.simulator.contacts > 0
    assert not commands(loop)[-1].any()


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
def test_a_figure_of_eight_is_followed_in_order(robot):
    angle = np.linspace(0, 2 * np.pi, 80)
    eight = np.column_stack((3 + 2 * np.sin(angle), 2 + np.sin(2 * angle)))
    loop = loop_on(room(6, 4), (3, 2, 0.7), robot)
    follow(loop, eight)
    assert_arrived(loop, 3, 2)
    assert visits_in_order(loop, eight, within=0.08)


@pytest.mark.parametrize(
    "tour",
    [
        [(1, 1), (3, 1), (1, 1)],
        [(1, 1), (3, 1), (3, 3)],
        [(1, 1), (3, 1), (3, 3), (2, 3), (2, 0.5), (3.5, 0.5)],
        [(1, 1), (3, 1), (3, 3), (1, 3), (1, 1)],
    ],
)
def test_a_foreign_path_is_not_cut_short(tour):
    loop = loop_on(room(4, 4), (1, 1, 0))
    follow(loop, tour)
    assert_arrived(loop, *tour[-1])
    assert visits_in_order(loop, tour, within=0.12)


def test_a_hairpin_goes_round_its_thin_wall():
    loop = loop_on(room(3, 0.75, (0, 0.35, 2.5, 0.4)), (0.2, 0.17, 0))
    go(loop, 0.2, 0.57)
    assert_arrived(loop, 0.2, 0.57)
    assert track(loop)[:, 0].max() > 2.6


def test_following_cells_visits_every_centre_of_a_dfs_route_without_turning():
    maze, search = gridpilot.load_map("dead_end"), SearchSettings(algorithm="dfs")
    loop, goal = maze_loop(maze, "omni", driver={"follow": "cells"}, search=search)
    go(loop, *goal)
    assert_arrived(loop, 0.8, 0.8)
    cells = gridpilot.Planner(maze, "dfs").plan(maze.start, maze.goals).cells
    assert visits_in_order(loop, loop.simulator.grid.cells_to_world(cells), within=0.01)
    assert not commands(loop)[:, 2].any()


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni", "micromouse"])
def test_a_new_route_is_taken_over_without_a_stop_or_a_jerk(robot):
    loop = loop_on(room(12, 6), (0.5, 3, 0), robot)
    go(loop, 11, 3, seconds=2)
    changed = len(loop.log)
    go(loop, 10, 5.5)
    assert_arrived(loop, 10, 5.5)
    assert_within_limits(loop)
    speeds = np.array(loop.log)[changed : changed + 100, 4]
    assert speeds.min() > 0.6 * speeds[0]


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
@pytest.mark.parametrize("follower", ["smooth", "cells"])
def test_a_new_goal_behind_a_moving_robot_is_reached_within_limits(robot, follower):
    loop = loop_on(room(12, 0.8), (0.5, 0.4, 0), robot, driver={"follow": follower})
    go(loop, 11, 0.4, seconds=2.5)
    go(loop, 0.6, 0.4)
    assert_arrived(loop, 0.6, 0.4)
    assert_within_limits(loop)


def test_a_new_wall_across_the_route_leads_to_another_route():
    loop = loop_on(room(6, 3), (0.5, 1, 0))
    go(loop, 5.5, 1, seconds=3)
    loop.simulator.set_map(walled := room(6, 3, (3, 0, 3.1, 2)))
    loop.send_map(walled)
    loop.run(100)
    assert_arrived(loop, 5.5, 1)
    assert stops(loop) == 1


@pytest.mark.parametrize("points", [[(0.5, 1), (3.5, 1)], [(0.5, 1), (1.95, 1), (1.95, 1.8)]])
def test_a_foreign_path_that_would_touch_a_wall_is_not_driven(points):
    loop = loop_on(room(4, 2, (2, 0, 2.1, 2)), (0.5, 1, 0))
    status = follow(loop, points, seconds=10)
    assert status.state == "failed"
    assert "too near a wall" in status.reason
    assert not commands(loop).any()


def test_a_gap_that_the_robot_cannot_fit_is_refused_with_its_size():
    loop = loop_on(room(3, 2, (1.5, 0, 1.6, 0.9), (1.5, 1.1, 1.6, 2)), (0.5, 1, 0))
    status = go(loop, 2.5, 1)
    assert (status.state, loop.simulator.distance) == ("failed", 0)
    assert "no path" in status.reason
    assert "0.248 m" in status.reason


def test_a_gap_whose_middle_lies_between_cell_centres_is_found():
    loop = loop_on(room(3, 2, (1.5, 0, 1.65, 0.9), (1.5, 1.2, 1.65, 2), size=0.15), (0.5, 0.5, 0))
    go(loop, 2.5, 0.5)
    assert_arrived(loop, 2.5, 0.5)


@pytest.mark.parametrize("y", [0.03, 0.125, 0.14])
def test_a_start_inside_the_margin_is_left_without_nearing_the_wall(y):
    loop = loop_on(room(3, 2), (0.5, y, -0.4))
    go(loop, 2.5, 0.3)
    assert loop.status.state == "arrived"
    assert track(loop)[:, 1].min() >= min(y, 0.126) - 0.001


@pytest.mark.parametrize(
    ("goal", "cause"),
    [((2.05, 1), "in a wall"), ((1.9, 1), "too near"), ((-0.005, 1), "off the map")],
)
def test_an_obstructed_goal_is_refused_with_the_cause_or_moved_within_the_tolerance(goal, cause):
    grid = room(4, 2, (2, 0.5, 2.1, 1.5))
    loop = loop_on(grid, (0.5, 1, 0))
    assert cause in go(loop, *goal).reason
    assert not commands(loop).any()
    lenient = loop_on(grid, (0.5, 1, 0), planner=PlannerSettings(goal_tolerance=0.3))
    status = go(lenient, *goal)
    assert status.state == "arrived"
    assert "moved" in status.reason
    assert 0 < lenient.simulator.pose.distance(Goal(*goal)) <= 0.3


def test_max_speed_caps_the_robot():
    loop = loop_on(room(4, 1), (0.5, 0.5, 0), "jackal", driver={"max_speed": 0.5})
    go(loop, 3.5, 0.5)
    assert commands(loop)[:, 0].max() == pytest.approx(0.5)
