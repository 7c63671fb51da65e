"""Driving without a map on odometry that drifts, judged by the simulator's true pose."""

from dataclasses import replace

import numpy as np
import pytest
from closed_loop import commands, go, home_loop, loop_on, maze_loop, room

import gridpilot
from gridpilot.geometry import Goal, Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.missions.explorer import Explorer, optimistic_planner
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings
from gridpilot.planning.polyline import resample
from gridpilot.robot.model import load_robot
from gridpilot.search.settings import SearchSettings
from gridpilot.sim.drive import drive

UNKNOWN = {"unknown": True}
DRIFT = {"drift": 0.05, "heading_drift": 0.03}
# A corridor round a block. Its south side is bare, so only odometry can tell how long that is.
BOXES = (3, 3.8, 3.3, 4), (5, 2.8, 5.4, 3), (7, 3.7, 7.2, 4), (9, 2.8, 9.3, 3.1)
RING = room(12, 4, (1.2, 1.2, 10.8, 2.8), *BOXES)
HOME = 0.6, 0.6
SHORT_SIGHTED = replace(load_robot("turtlebot4"), lidar_range=2.0, lidar_rate=5, max_speed=0.6)


def assert_truly_arrived(loop, x, y, within):
    assert loop.status.state == "arrived", loop.status
    assert loop.simulator.contacts == 0
    assert loop.simulator.pose.distance(Goal(x, y)) < within


def wall_error(loop):
    """How far from the true walls nearly all of the mapped ones are, m."""
    built = loop.navigator.perception.built_map
    walls = built.cells_to_world(np.argwhere(built.occupancy == 100))
    return np.percentile(Clearance(loop.simulator.grid).along(walls, 1), 99)


def most_of_the_ring():
    """The robot has come nearly round, and is 30 cm further west than it believes."""
    flaws = {"drift": 0.1, "heading_drift": 0.01, "lidar_noise": 0.005}
    loop = loop_on(RING, (*HOME, 0), SHORT_SIGHTED, flaws, UNKNOWN)
    for corner in (11, 0.6), (11.4, 3), (4, 3.3):
        assert go(loop, *corner).code == "pose_uncertain"
    assert loop.robot_pose().distance(loop.simulator.pose) > 0.15
    return loop


def run_late(loop, ticks):
    """Run until the goal ends, with each job for another thread done so many ticks later."""
    jobs = []
    loop.navigator.localization.submit = lambda job: jobs.append((len(loop.log) + ticks, job))
    loop.tick()
    while not loop.done:
        loop.tick()
        while jobs and jobs[0][0] <= len(loop.log):
            jobs.pop(0)[1]()


def test_an_ordinary_robot_explores_a_flat_and_comes_back():
    start = 2.6, 1.7, 1.0
    explore = {"driver": DriverSettings(unknown=True), "mission": MissionSettings(explore=True)}
    loop = home_loop(start, "lived_in", **explore)
    go(loop, *start)
    assert_truly_arrived(loop, *start[:2], within=0.05)
    assert wall_error(loop) < 0.06
    true, built = loop.simulator.grid, loop.navigator.perception.built_map
    centres = true.cells_to_world(np.argwhere(true.occupancy[::5, ::5] == 0) * 5)
    floor = centres[Clearance(true).along(centres, 1) > 0.25]
    assert (built.occupancy[tuple(built.world_to_cells(floor).T)] == 0).mean() > 0.98


@pytest.mark.parametrize(
    "flaws", [{"drift": 0.01}, {"heading_drift": 0.1}, {"realistic": True}], ids=str
)
def test_a_mouse_with_flawed_odometry_races(flaws):
    maze, mission = gridpilot.generate_maze(11, 11, 2, 0.1), MissionSettings(race=True, pitch=0.15)
    loop, goal = maze_loop(maze, "micromouse", sim=flaws, driver=UNKNOWN, mission=mission)
    report = drive(loop, goal).as_dict()
    assert_truly_arrived(loop, *goal[:2], within=0.03)
    most = 1.25 if "realistic" in flaws else 1.1  # noisy scans give from 1.0 to 1.2, by the seed
    assert report["race_time_s"] < most * report["known_time_s"]


def test_a_search_is_driven_on_drifting_odometry():
    parts = {"search": SearchSettings(algorithm="dfs"), "mission": MissionSettings(pitch=0.2)}
    maze = gridpilot.load_map("dead_end")
    loop, goal = maze_loop(maze, "omni", sim=DRIFT, driver=UNKNOWN, **parts)
    go(loop, *goal)
    assert_truly_arrived(loop, *goal[:2], within=0.03)


@pytest.mark.parametrize("ticks", [0, 60])
def test_the_robot_drives_on_through_a_loop_closure(ticks):
    loop = most_of_the_ring()
    go(loop, 0.6, 3.2)
    first, moves = len(loop.log), loop.navigator.perception.map_moves
    loop.go(Goal(10.5, 0.6))
    run_late(loop, ticks)
    assert loop.navigator.perception.map_moves > moves
    assert loop.status.state == "arrived"
    assert loop.simulator.min_clearance > 0.1
    x, sent = np.array(loop.log)[first:, 1], commands(loop)[first:]
    along_the_south = sent[(x > 1.8) & (x < 9.5)]
    assert along_the_south[:, 0].min() > 0.4
    assert np.abs(along_the_south[:, 2]).max() < 0.3


def test_goals_and_bumps_stay_at_their_real_places_when_the_map_moves():
    loop = most_of_the_ring()
    perception, world = loop.navigator.perception, loop.simulator
    there, believed = world.pose, loop.robot_pose()
    perception.on_bump(believed._replace(yaw=np.pi / 2), world.time)
    marks = perception.obstacles.points.mean(axis=0) - believed[:2]
    loop.go(Goal(*believed[:2]))
    loop.tick()
    remembered = loop.planner._job.ends[1]
    for place in HOME, (3, 0.6):
        go(loop, *place)
    assert remembered.anchor.pose.distance(believed) > 0.1
    assert remembered.anchor.pose.distance(there) < 0.1
    assert np.allclose(perception.obstacles.points.mean(axis=0) - there[:2], marks, atol=0.1)


@pytest.mark.parametrize("ticks", [0, 60])
def test_a_robot_that_comes_home_round_a_loop_closes_it_before_it_has_arrived(ticks):
    loop = most_of_the_ring()
    loop.go(Goal(*HOME))
    run_late(loop, ticks)
    assert_truly_arrived(loop, *HOME, within=0.05)


def test_a_robot_that_is_carried_to_a_strange_room_says_so_and_does_not_arrive():
    two_rooms = room(9, 4, (4, 0, 4.2, 4), (4.2, 0, 6, 1.5), (7.5, 2.5, 8, 4), (1, 2.5, 1.4, 3))
    flaws, driver = {**DRIFT, "lidar_noise": 0.005}, {**UNKNOWN, "patience": 5.0}
    loop = loop_on(two_rooms, (1, 1, 0), sim=flaws, driver=driver)
    go(loop, 3, 1, seconds=4)
    before = loop.navigator.perception.built_map.occupancy.copy()
    loop.simulator.place(Pose(7, 1.8, 2))
    status = loop.run(1.5)
    assert (status.state, status.code) == ("blocked", "lost")
    status = loop.run(100)
    assert (status.state, status.code, loop.simulator.contacts) == ("failed", "lost", 0)
    assert loop.navigator.localization.doubt.reason == status.reason
    after = loop.navigator.perception.built_map.occupancy
    assert np.count_nonzero(after != before) < 0.02 * np.count_nonzero(before == 0)


def test_a_rough_initial_pose_puts_a_carried_robot_back_on_its_map():
    house = room(6, 4, (1, 2.5, 1.4, 3), (3, 0, 3.2, 1.5), (4.5, 3, 6, 4))
    loop = loop_on(house, (1, 1, 0), sim={**DRIFT, "lidar_noise": 0.005}, driver=UNKNOWN)
    go(loop, 5, 1)
    loop.simulator.place(Pose(2, 2, 2))
    for _ in range(250):
        loop.tick()
    loop.navigator.localization.place(Pose(2.15, 1.9, 2.1))
    go(loop, 1, 1)
    assert_truly_arrived(loop, 1, 1, within=0.03)
    assert wall_error(loop) < 0.04


def test_the_map_grows_under_a_joystick_and_no_command_is_sent():
    world = room(9, 2, (3, 0, 3.3, 0.4), (5, 1.6, 5.2, 2), (7, 0, 7.4, 0.3))
    loop = loop_on(world, (0.5, 1, 0), sim={"realistic": True}, driver=UNKNOWN)
    loop.simulator.command(Velocity(0.22))
    assert {loop.tick() for _ in range(1800)} == {None}
    assert loop.simulator.pose.x > 7.5
    assert loop.robot_pose().distance(loop.simulator.pose) < 0.05
    assert wall_error(loop) < 0.05
    built = loop.navigator.perception.built_map
    assert built.occupancy[built.world_to_cell(8.7, 1)] == 0


def test_an_outside_localizer_outranks_slam_and_the_map_begins_again_in_its_frame():
    loop = loop_on(room(4, 3), (1, 1, 0), sim={"drift": 0.001}, driver=UNKNOWN)
    perception, world = loop.navigator.perception, loop.simulator
    for _ in range(50):
        loop.tick()
    for tick in range(1000):
        perception.localization.on_transform(Pose(11, 1), world.time)
        if tick == 20:
            loop.go(Goal(13, 2))
        loop.tick()
    assert_truly_arrived(loop, 3, 2, within=0.03)
    built = perception.built_map
    assert built.cells_to_world(np.argwhere(built.occupancy == 100))[:, 0].min() > 9.9


def test_the_goal_may_lie_past_the_edge_of_an_outside_slams_map():
    loop = loop_on(room(8, 3, (5, 0, 5.1, 2)), (1, 1, 0), driver=UNKNOWN)
    loop.navigator.perception.stop_mapping()
    loop.send_map(room(3, 3))
    assert go(loop, 7, 1, seconds=6).state == "driving"
    loop.send_map(room(6, 3, (5, 0, 5.1, 2)))
    assert loop.run(14).state == "driving"
    loop.send_map(loop.simulator.grid)
    loop.run()
    assert_truly_arrived(loop, 7, 1, within=0.03)
    assert loop.navigator.perception.built_map is None


def test_a_wall_past_the_edge_of_a_young_map_is_an_obstacle():
    flaws, driver = {"lidar": True}, {"allow_unknown": True}
    loop = loop_on(room(6, 3, (4, 0, 4.1, 2)), (1, 1, 0), sim=flaws, driver=driver)
    loop.planner.may_leave_map = True
    loop.send_map(room(3, 3))
    go(loop, 5, 1)
    assert_truly_arrived(loop, 5, 1, within=0.03)
    assert loop.simulator.min_clearance > 0.05


@pytest.mark.parametrize("end", ["arrived", "obstacle"])
def test_an_explorer_that_is_shut_in_waits_at_the_door(end):
    walls = (2, 0, 2.1, 1), (2, 1.6, 2.1, 3), (3.5, 0, 3.6, 2.2)
    house, shut = room(6, 3, *walls), room(6, 3, *walls, (2, 1, 2.1, 1.6))
    explore, driver = MissionSettings(explore=True), {**UNKNOWN, "patience": 20.0}
    loop = loop_on(house, (0.5, 1.3, 0), driver=driver, mission=explore)
    loop.go(Goal(0.5, 1.3))
    while loop.simulator.pose.x < 2.6:
        loop.tick()
    loop.simulator.set_map(shut)
    while not (loop.status.code == "obstacle" and "drove before" in loop.status.reason):
        assert loop.run(0.1).active
    assert loop.simulator.pose.distance(Goal(2.1, 1.3)) < 0.8
    assert loop.run(15).state == "blocked"
    if end == "arrived":
        loop.simulator.set_map(house)
    status = loop.run(100)
    assert (status.code or status.state, loop.simulator.contacts) == (end, 0)


def test_no_goal_arrives_on_the_mirror_image_that_an_upturned_lidar_maps():
    loop = loop_on(room(4, 3, (3, 0, 4, 0.8)), (1.5, 1.2, 0), sim=DRIFT, driver=UNKNOWN)
    send = loop.send_scan
    loop.send_scan = lambda scan: send(replace(scan, ranges=scan.ranges[::-1].copy()))
    while loop.simulator.time < 15:
        loop.simulator.command(Velocity(turn=0.4))
        loop.tick()
    loop.simulator.command(Velocity())
    for _ in range(60):
        loop.tick()
    status = go(loop, *loop.robot_pose()[:2], seconds=30)
    assert (status.state, status.code) == ("failed", "map_unreliable")
    assert "upside down" in status.reason


def test_a_wall_that_is_only_glimpsed_does_not_turn_the_robot_back_for_ever():
    """It shuts the short way while the robot is 1 to 2 m from it, and the other way is long."""
    block = 1, 1, 11, 7
    clear, shut = room(12, 8, block), room(12, 8, block, (9, 0, 9.1, 1))
    robot, goal = load_robot("burger"), Goal(11.5, 0.5)
    explorer = Explorer(optimistic_planner(clear, robot), Pose(0.5, 0.5))
    mission, ahead = explorer.go(explorer.remember(goal)), []
    for _ in range(400):
        is_glimpsed = 7 < explorer.pose.x < 8 and explorer.pose.y < 1
        explorer.planner.set_map(shut if is_glimpsed else clear)
        explorer.path_wanted = not ahead
        if path := next(mission):
            ahead = resample(path.points, 0.1)[1:].tolist()
        explorer.pose = Pose(*ahead.pop(0)) if ahead else explorer.pose
    assert explorer.pose.distance(goal) < 0.05


def test_an_explorer_that_a_mapped_wall_has_grown_into_asks_to_be_led_out():
    explorer = Explorer(optimistic_planner(room(3, 3, (0, 0, 0.5, 3)), load_robot("burger")))
    explorer.pose = Pose(0.61, 1.5)
    assert next(explorer.wait_while(lambda: True)).code == "invalid_start"


def test_a_drive_goes_on_past_what_we_had_seen_when_an_outside_slam_takes_over():
    grid = room(12, 3)
    loop = loop_on(grid, (1, 1.5), driver=UNKNOWN)
    loop.go(Goal(6, 1.5))
    loop.run(2)
    loop.navigator.perception.stop_mapping()
    loop.navigator.perception.set_map(grid)
    assert loop.run(60).state == "arrived"
    assert loop.simulator.time < 28  # 5 m at 0.22 m/s, with no stop to recover
