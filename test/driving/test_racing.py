"""Micromice: flat out where that is safe, carefully where it is not, and a report on which."""

import math
from dataclasses import replace

import numpy as np
import pytest
from closed_loop import assert_arrived, assert_within_limits, go, stops
from fastest_time import fastest_time

import gridpilot
from gridpilot.control.base_model import BaseModel
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Grid
from gridpilot.grid.scale import at_scale
from gridpilot.localization.localizers import FixedAnchor
from gridpilot.missions.explorer import Explorer, optimistic_planner
from gridpilot.missions.race import race
from gridpilot.missions.settings import MissionSettings
from gridpilot.missions.start_cell import StartCell
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import Robot, load_robot, presets
from gridpilot.sim.drive import drive
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import scenario_on
from gridpilot.sim.settings import ScenarioSettings, SimSettings

FAST = Robot(0.045, 4.0, 25.0, 15.0, 400.0, track=0.07, lidar_range=1.5, lidar_rate=25.0)
HALF_SIZE = load_robot("half-size")


def contest_maze(rooms, seed):
    maze = gridpilot.generate_maze(2 * rooms + 1, 2 * rooms + 1, seed=seed, loops=0.15)
    walls = maze.blocked().copy()
    walls[::2, ::2] = True
    return marked(walls, maze.start, maze.goals[0])


def corridor(moves):
    """A maze with one way from the bottom left: N is a room to the north, and E to the east."""
    walls = np.ones((2 * moves.count("N") + 3, 2 * moves.count("E") + 3), bool)
    row, col = start = len(walls) - 2, 1
    walls[start] = False
    for move in moves:
        for _ in range(2):
            row, col = row - (move == "N"), col + (move == "E")
            walls[row, col] = False
    return marked(walls, start, (row, col))


def marked(walls, start, goal):
    return replace(
        Grid.from_array(walls), start=start, goals=(goal,), thin_walls=True, scaled=False
    )


def run(maze, robot=FAST, pitch=0.18, races=False, **flaws):
    scenario = scenario_on(at_scale(maze, robot.radius, pitch), robot, ScenarioSettings())
    mission, driver = MissionSettings(race=races, pitch=pitch), DriverSettings(unknown=races)
    loop = Loop(scenario, SimSettings.from_values(flaws), driver, mission=mission)
    report = drive(loop, scenario.goal)
    assert_arrived(loop, *scenario.goal[:2])
    return loop, report


def over_the_bound(report):
    log = np.array(report.log)[report.race_from :]
    return (log[-1, 0] - log[0, 0]) / fastest_time(log[:, 1:3], FAST.max_speed, FAST.max_accel)


def test_the_bound_is_the_textbook_time_on_a_straight_and_on_a_circle():
    along = np.linspace(0, 1, 1001)
    assert fastest_time(np.c_[10 * along, 0 * along], 4, 16) == pytest.approx(2.75, rel=0.002)
    circle = np.c_[np.cos(math.tau * along), np.sin(math.tau * along)]
    assert fastest_time(circle, 9, 16) == pytest.approx(math.tau / 4 + 0.25, rel=0.002)


@pytest.mark.parametrize("seed", range(8))
def test_a_fast_mouse_is_within_15_percent_of_what_its_limits_allow(seed):
    loop, report = run(contest_maze(16, seed))
    assert 1 < over_the_bound(report) < 1.15
    assert report.min_clearance > 0.004
    assert_within_limits(loop)


def test_a_straight_is_driven_at_the_limit():
    facts = run(corridor("N" * 15))[1].as_dict()
    assert facts["peak_speed_mps"] > 3.98
    assert facts["time_s"] < 1.15 * (2.7 / 4 + 4 / 15)
    assert next(iter(facts["speed_caps"])) == "top_speed"
    assert sum(facts["speed_caps"].values()) == pytest.approx(1, abs=0.01)
    assert facts["careful_because"] is None


def test_a_diagonal_is_straight_and_fast():
    log = np.array(run(corridor("NE" * 12))[1].log)
    middle = log[(log[:, 1] > 0.6) & (log[:, 1] < 1.6)]
    assert np.ptp(middle[:, 1] - middle[:, 2]) < 0.002
    assert middle[:, 4].min() > 3.5


@pytest.mark.parametrize(
    ("flaws", "cap", "cause"),
    [
        ({"realistic": True}, "near_walls", "s late, its pose is only an estimate"),
        ({"delay": 0.05}, "near_walls", "late"),
        ({"slip": 0.02}, "near_walls", "does not match its commands"),
        ({"noise": 0.001}, "near_walls", "does not match its commands"),
        ({"drift": 0.01, "lidar": True}, "near_walls", "estimate"),
        ({"odom_rate": 50}, "control_rate", "only 50 times a second"),
        ({"odom_rate": 10}, "control_rate", "only 10 times a second"),
    ],
)
def test_a_flawed_mouse_keeps_its_distance_and_says_why(flaws, cap, cause):
    _, report = run(corridor("NNNNENENENEEEEE"), **flaws)
    assert report.min_clearance > 0.01
    assert report.extra["speed_caps"][cap] > 0.2
    assert cause in report.extra["careful_because"]
    assert cause in report.summary()


@pytest.mark.parametrize("seconds", [0.3, 0.6, 0.9, 1.2])
def test_a_base_that_weakens_at_speed_leaves_the_racing_line_untouched(seconds):
    scenario = scenario_on(at_scale(contest_maze(8, 1), FAST.radius), FAST, ScenarioSettings())
    loop = Loop(scenario)
    loop.go(scenario.goal)
    loop.run(seconds)
    assert loop.navigator.controller.tracker.is_flat_out
    loop.simulator._base._settings = SimSettings(gain=0.97)
    loop.run(0.2)
    assert not loop.navigator.controller.tracker.is_flat_out
    loop.run()
    assert_arrived(loop, *scenario.goal[:2])


def test_a_mouse_goes_flat_out_only_where_no_command_can_be_late():
    base = BaseModel(load_robot("micromouse"))
    assert not base.can_race
    base.run_in_lockstep(0.02)
    assert base.can_race


def test_only_micromice_are_racers_and_only_fast_ones_need_more_odometry():
    robots = {name: load_robot(name) for name in presets()}
    assert {name for name in robots if robots[name].is_racer} == {"micromouse", "half-size"}
    rates = {name: SimSettings().odometry_rate(robot) for name, robot in robots.items()}
    assert rates.pop("half-size") == SimSettings().odometry_rate(FAST) == 100
    assert set(rates.values()) == {50}


def test_the_timed_run_is_flat_out_and_exploring_is_not():
    _, report = run(contest_maze(7, 2), races=True)
    facts = report.as_dict()
    assert over_the_bound(report) < 1.15
    assert "near_walls" in facts["speed_caps"]
    assert "near_walls" not in facts["race_speed_caps"]
    assert facts["known_time_s"] <= facts["race_time_s"]
    assert math.hypot(*report.log[report.race_from][1:3]) < 0.02


def test_a_short_lidar_caps_the_speed_in_unseen_space():
    _, report = run(corridor("N" * 8), replace(FAST, lidar_range=0.1, max_accel=3.0), races=True)
    assert report.extra["speed_caps"]["lidar_range"] > 0.2
    assert "lidar_range" not in report.extra["race_speed_caps"]


@pytest.mark.parametrize(("seed", "flaws"), [(0, {}), (1, {}), (2, {"drift": 0.01})])
def test_a_half_size_race_is_never_slower_with_the_map_known(seed, flaws):
    facts = run(contest_maze(6, seed), HALF_SIZE, 0.09, races=True, **flaws)[1].as_dict()
    assert 0.85 * facts["race_time_s"] < facts["known_time_s"] <= facts["race_time_s"]
    assert "separate_known_time_s" not in facts


def explorer_in(maze):
    return Explorer(optimistic_planner(at_scale(maze, FAST.radius), FAST))


@pytest.mark.parametrize("drifted", [(0, -0.032), (-0.048, 0), (0.078, -0.04)])
def test_a_start_that_the_map_has_put_beside_a_wall_moves_to_where_there_is_room(drifted):
    explorer = explorer_in(corridor("NNE"))
    start = StartCell(FixedAnchor(Pose(*drifted, 1.0)), explorer)
    assert max(map(abs, start.pose[:2])) <= 0.084 - FAST.comfortable
    assert start.pose.yaw == 1.0
    assert StartCell(FixedAnchor(Pose(0.01, 0)), explorer).pose == Pose(0.01, 0)


def test_a_race_that_starts_again_on_its_way_back_does_not_look_for_the_finish_again():
    explorer = explorer_in(corridor("NNNN"))
    start, finish = (explorer.remember(Goal(0, y)) for y in (0, 0.72))

    def heads_for(y):
        explorer.pose = Pose(0, y)
        paths = filter(None, race(explorer, start, finish, 0.18))
        return [next(paths).points[-1, 1] for _ in range(1 + (y == 0.72))][-1]

    assert heads_for(0.3) == pytest.approx(0.72)
    assert heads_for(0.72) == pytest.approx(0)
    assert heads_for(0.3) == pytest.approx(0)


@pytest.mark.parametrize("when", [0.4, 0.8])
def test_a_racer_does_not_stop_when_its_map_draws_the_walls_a_little_thicker(when):
    robot = load_robot("micromouse")
    maze = at_scale(contest_maze(4, seed=1), robot.radius, 0.18)
    walls = maze.blocked().repeat(2, axis=0).repeat(2, axis=1)
    thicker = walls | np.roll(walls, 1, axis=0) | np.roll(walls, 1, axis=1)
    before, after = (Grid.from_array(w, maze.resolution / 2, maze.origin) for w in (walls, thicker))
    loop = Loop(scenario_on(maze, robot, ScenarioSettings())._replace(grid=before))
    go(loop, *loop.scenario.goal, seconds=when)
    loop.navigator.perception.set_map(after)
    loop.run(20)
    assert_arrived(loop, *loop.scenario.goal)
    assert stops(loop) == 1
