from dataclasses import replace

import numpy as np
import pytest
from closed_loop import (
    DEGRADED,
    assert_arrived,
    assert_within_limits,
    go,
    loop_on,
    maze_loop,
    room,
    stops,
    track,
    visits_in_order,
)

import gridpilot
from gridpilot.geometry import Goal
from gridpilot.grid.clearance import Clearance
from gridpilot.missions.settings import MissionSettings
from gridpilot.robot.model import load_robot
from gridpilot.search.settings import SearchSettings
from gridpilot.sim.drive import drive

UNKNOWN = {"unknown": True}
ORDINARY = {"realistic": True, "drift": 0.0, "heading_drift": 0.0}  # nothing here corrects drift
ROOMS = (2, 0, 2.1, 1.4), (2, 2, 2.1, 3), (4, 0.6, 4.1, 3)


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni", "micromouse"])
def test_a_maze_is_crossed_from_scans_alone(robot):
    loop, goal = maze_loop(gridpilot.generate_maze(9, 9, len(robot), 0.1), robot, driver=UNKNOWN)
    go(loop, *goal)
    assert_arrived(loop, *goal)
    assert_within_limits(loop)


@pytest.mark.parametrize("sim", [{"lidar_noise": 0.01}, {"lidar_noise": 0.01, **DEGRADED}])
def test_noise_does_not_shut_open_corridors(sim):
    loop, goal = maze_loop(gridpilot.load_map("demo"), "burger", driver=UNKNOWN, sim=sim)
    go(loop, *goal)
    assert_arrived(loop, *goal)
    assert loop.simulator.distance < 17  # 15 with the map


@pytest.mark.parametrize("sim", [{"lidar_noise": 0.03, "seed": 1}, {"lidar_noise": 0.03}, ORDINARY])
def test_a_very_noisy_or_ordinary_lidar_finds_the_way(sim):
    loop, goal = maze_loop(gridpilot.load_map("demo"), "burger", driver=UNKNOWN, sim=sim)
    go(loop, *goal)
    assert_arrived(loop, *goal)
    assert loop.simulator.distance < 17


def test_an_ordinary_robot_crosses_a_room_that_is_longer_than_its_range():
    loop = loop_on(room(12, 5), (1, 2.5, 0), driver=UNKNOWN, sim=ORDINARY)
    go(loop, 11, 2.5)
    assert_arrived(loop, 11, 2.5)
    assert stops(loop) == 1


def test_walls_are_gone_round_as_they_appear_without_stopping():
    loop = loop_on(room(14, 3, (5, 0, 5.1, 2), (9, 1, 9.1, 3)), (0.5, 1, 0), driver=UNKNOWN)
    go(loop, 13, 2)
    assert_arrived(loop, 13, 2)
    assert stops(loop) == 1


def test_the_robot_can_always_brake_within_what_it_has_seen():
    robot = replace(load_robot("jackal"), lidar_range=0.8)
    loop = loop_on(room(12, 3, (6, 0, 6.1, 2)), (0.5, 1, 0), robot, driver=UNKNOWN)
    go(loop, 11, 1)
    assert_arrived(loop, 11, 1)
    assert robot.braking_distance(np.array(loop.log)[:, 4].max()) < 0.8 - robot.radius


def test_an_unreachable_goal_is_given_up_only_after_every_room_was_tried():
    loop = loop_on(room(7, 3, *ROOMS, (6, 0, 6.1, 3)), (0.5, 0.5, 0), driver=UNKNOWN)
    status = go(loop, 6.6, 1.5)
    assert (status.state, loop.simulator.contacts) == ("failed", 0)
    assert "no path" in status.reason
    assert track(loop)[:, 0].max() > 4


def test_exploring_maps_every_place_where_the_robot_fits(tmp_path):
    true = room(6, 3, *ROOMS)
    loop = loop_on(true, (0.5, 0.5, 0), driver=UNKNOWN, mission=MissionSettings(explore=True))
    assert go(loop, 0.5, 0.5, seconds=2).reason == "exploring"
    assert loop.run(2000).reason == ""
    assert_arrived(loop, 0.5, 0.5)
    gridpilot.save_map(loop.navigator.perception.built_map, tmp_path / "built.yaml")
    built = gridpilot.load_map(tmp_path / "built.yaml")
    centres = true.cells_to_world(np.argwhere(true.occupancy >= 0))
    clearance = Clearance(true).along(centres, 1)
    seen = built.occupancy[tuple(built.world_to_cells(centres).T)]
    assert (seen[clearance > 0.15] == 0).mean() > 0.99
    assert not (seen[clearance == 0] == 0).any()


def test_dfs_is_driven_as_it_happens_dead_ends_and_all():
    search, mission = SearchSettings(algorithm="dfs"), MissionSettings(pitch=0.2)
    maze = gridpilot.load_map("dead_end")
    loop, goal = maze_loop(maze, "omni", driver=UNKNOWN, search=search, mission=mission)
    report = drive(loop, goal).as_dict()
    assert_arrived(loop, 0.8, 0.8)
    dead_end = [(3, 0), (2, 0), (1, 0), (0, 0), (0, 1), (0, 2)]
    cells = [*dead_end, *dead_end[-2::-1], (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)]
    assert visits_in_order(loop, loop.simulator.grid.cells_to_world(cells), within=0.02)
    assert report["distance_m"] == pytest.approx(20 * 0.2, abs=0.05)
    assert report["known_distance_m"] == pytest.approx(8 * 0.2, abs=0.05)


@pytest.mark.parametrize("rule", ["right-hand", "left-hand"])
def test_a_hand_rule_is_driven_as_the_search_walks_it(rule):
    maze = gridpilot.generate_maze(7, 9, 3)
    search, mission = SearchSettings(algorithm=rule), MissionSettings(pitch=0.2)
    loop, goal = maze_loop(maze, "omni", driver=UNKNOWN, search=search, mission=mission)
    go(loop, *goal)
    assert_arrived(loop, *goal)
    walk = gridpilot.Planner(maze, rule).plan(maze.start, maze.goals)
    assert visits_in_order(loop, loop.simulator.grid.cells_to_world(walk.cells), within=0.02)
    assert loop.simulator.distance == pytest.approx(0.2 * walk.moves, rel=0.02)


def test_a_driven_search_that_finds_no_goal_says_so():
    search, mission = SearchSettings(algorithm="dfs"), MissionSettings(pitch=0.2)
    grid = room(1, 0.4, (0.6, 0, 0.8, 0.4))
    loop = loop_on(grid, (0.1, 0.1, 0), "omni", driver=UNKNOWN, search=search, mission=mission)
    assert "no path" in go(loop, 0.9, 0.1).reason


def test_the_race_takes_the_route_with_fewer_turns_though_it_has_more_cells(tmp_path):
    rows = ["." * 19, *["." + "#" * 17 + "."] * 3, ".#...#...#...#...#.", "S..#...#...#...#..G"]
    (tmp_path / "maze.txt").write_text("\n".join(rows))
    maze, mission = (
        gridpilot.load_map(tmp_path / "maze.txt"),
        MissionSettings(race=True, pitch=0.15),
    )
    careful = {"odom_rate": 30}  # flat out, the winding way is the quicker
    loop, goal = maze_loop(maze, "micromouse", sim=careful, driver=UNKNOWN, mission=mission)
    report = drive(loop, Goal(*goal)).as_dict()
    assert_arrived(loop, *goal)
    race = track(loop)[-round(report["race_time_s"] / loop.dt) :]
    assert np.hypot(*race[0]) < 0.02
    assert race[:, 1].max() > 0.5
    assert report["known_time_s"] <= report["race_time_s"] < 1.04 * report["known_time_s"]
