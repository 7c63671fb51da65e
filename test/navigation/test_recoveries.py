"""The ordinary robot in a home that differs from its map: people, doors, glass and getting lost."""

from collections import deque

import numpy as np
import pytest
from closed_loop import ROOMS, commands, go, home_loop, loop_on, room, track

import gridpilot
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import load_robot
from gridpilot.sim.loop import Loop
from gridpilot.sim.people import Person
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings

RIM = (0, 0, 6, 0.05), (0, 3.95, 6, 4), (0, 0, 0.05, 4), (5.95, 0, 6, 4)
# Two rooms with two doors between them, and a cupboard that tells the rooms apart.
TWO_DOORS = *RIM, (3, 0, 3.1, 0.6), (3, 1.4, 3.1, 2.8), (3, 3.6, 3.1, 4), (0, 3, 1, 4)
NEAR_DOOR, FAR_DOOR = (3, 0.6, 3.1, 1.4), (3, 2.8, 3.1, 3.6)
ORDINARY = {"realistic": True}


def assert_there(loop, x, y, contacts=0):
    assert loop.status.state == "arrived", loop.status
    assert loop.simulator.pose.distance(Goal(x, y)) < 0.15
    assert loop.simulator.contacts == contacts


def two_rooms(*shut, glass=(), sim=ORDINARY, **driver):
    grid, world = room(6, 4, *TWO_DOORS), room(6, 4, *TWO_DOORS, *shut)
    scenario = Scenario(grid, load_robot(), Pose(1.5, 1), None, world, room(6, 4, *glass))
    return Loop(scenario, SimSettings.from_values(sim), DriverSettings(**driver))


@pytest.mark.parametrize("world", ["walls_off", "furniture_moved", "lived_in", "sofa_gone"])
def test_a_tour_of_a_changed_flat_among_people(world):
    loop = home_loop((*ROOMS["living"], 1.0), world, sim={"people": 2})
    for name in ("bath", "kitchen", "living"):
        go(loop, *ROOMS[name], seconds=300)
        assert_there(loop, *ROOMS[name])


@pytest.mark.parametrize("robot", ["burger", "turtlebot4", "waffle"])
@pytest.mark.parametrize("is_mapped", [True, False])
def test_it_keeps_15_cm_from_things_where_there_is_room(robot, is_mapped):
    world = room(6, 4, *RIM, (2, 0, 2.1, 2), (3.8, 2.2, 4.2, 2.6))
    loop = loop_on(world if is_mapped else room(6, 4, *RIM), (1, 1, 0), robot, ORDINARY)
    loop.simulator.set_map(world)
    go(loop, 5.2, 2.4)
    assert_there(loop, 5.2, 2.4)
    assert loop.simulator.min_clearance > 0.15


def test_a_narrow_gap_is_taken_only_if_the_way_round_is_long():
    for wall_ends, goes_round in ((2.6, True), (3.3, False)):
        grid = room(6, 4, *RIM, (3, 0, 3.1, 1.8), (3, 2.2, 3.1, wall_ends))
        loop = loop_on(grid, (1, 2, 0))
        go(loop, 5, 2)
        assert (loop.simulator.min_clearance > 0.15) == goes_round


@pytest.mark.parametrize("speed", [0.4, 0.8, 1.3])
@pytest.mark.parametrize("meets_after", [3.0, 3.3, 3.6, 4.2])
def test_it_gives_way_to_someone_who_crosses_and_keeps_no_ghost_of_them(speed, meets_after):
    loop = loop_on(room(6, 4, *RIM), (1, 2, 0), "turtlebot4", {**ORDINARY, "people": 1})
    walker = Person(2.2 + 0.4j, deque([2.2 + 3.6j]), speed, pause=max(meets_after - 1.6 / speed, 0))
    loop.simulator.crowd.people, codes = [walker], set()
    loop.go(Goal(5, 2))
    while not loop.done:
        codes.add(loop.run(0.1).code)
        if not walker.way:
            loop.simulator.crowd.people = []
    assert_there(loop, 5, 2)
    assert "giving_way" in codes
    assert not len(loop.navigator.perception.obstacles.points)


def test_nothing_that_stands_still_is_given_way_to():
    loop = home_loop((*ROOMS["living"], 3.0), "lived_in")
    loop.go(Goal(8.4, 2.3))
    while not loop.done:
        assert loop.run(0.1).code != "giving_way"
    assert_there(loop, 8.4, 2.3)


def test_it_creeps_past_something_that_never_stops_moving():
    loop = loop_on(room(6, 4, *RIM), (1, 2, 0), "turtlebot4", {**ORDINARY, "people": 1})
    loop.simulator.crowd.people = [Person(3 + 2.7j, deque([3.6 + 2.7j, 2.4 + 2.7j] * 200), 1.0)]
    go(loop, 5, 2, seconds=120)
    assert_there(loop, 5, 2)


@pytest.mark.parametrize("size", [0.02, 0.05, 0.1])
@pytest.mark.parametrize("away", [0.6, 2.2])
def test_a_box_that_has_passed_by_leaves_no_ghost(size, away):
    loop, most = loop_on(room(6, 4, size=size), (1, 2, 0), "turtlebot4", ORDINARY), 0

    def show(*walls):
        loop.simulator.set_map(room(6, 4, *walls, size=size))
        for _ in range(40):
            loop.tick()
        return len(loop.navigator.perception.obstacles.points)

    loop.navigator.localization.is_driving = True  # so that nothing is forgotten for its age
    for y in np.arange(1, 3, 0.1):
        most = max(most, show((1 + away, y, 1.4 + away, y + 0.4)))
    assert (most > 3, show()) == (True, 0)


def test_it_waits_at_the_only_door_until_that_opens():
    loop = two_rooms(NEAR_DOOR, FAR_DOOR)
    loop.send_map(room(6, 4, *TWO_DOORS, FAR_DOOR))
    assert go(loop, 5, 1, seconds=10)[::3] == ("blocked", "obstacle")
    loop.run(20)
    assert loop.status[::3] == ("blocked", "obstacle")
    assert not commands(loop)[-900:].any()
    loop.simulator.set_map(room(6, 4, *TWO_DOORS, FAR_DOOR))
    loop.run(30)
    assert_there(loop, 5, 1)


def test_it_looks_again_at_a_door_that_has_opened_out_of_its_sight():
    screen = (1.2, 2, 3, 2.1)
    loop = two_rooms(NEAR_DOOR, FAR_DOOR, screen)
    loop.send_map(room(6, 4, *TWO_DOORS, screen))
    loop.go(Goal(5, 1))
    while loop.simulator.pose.y < 2.5:
        assert loop.run(0.5).active
    loop.simulator.set_map(room(6, 4, *TWO_DOORS, FAR_DOOR, screen))
    loop.run(120)
    assert_there(loop, 5, 1)


def test_with_every_door_shut_it_fails_in_the_end_and_says_why():
    loop = two_rooms(NEAR_DOOR, FAR_DOOR, patience=15)
    assert go(loop, 5, 1, seconds=200)[::3] == ("failed", "obstacle")
    assert loop.simulator.contacts == 0


@pytest.mark.parametrize(
    "sim",
    [{**ORDINARY, "bumper": True}, {"bumper": True}, ORDINARY],
    ids=["both", "bumper", "lidar"],
)
def test_after_running_into_glass_it_backs_off_and_takes_another_way(sim):
    loop = two_rooms(glass=[NEAR_DOOR], sim=sim)
    go(loop, 5, 1, seconds=200)
    assert 1 <= loop.simulator.contacts <= 2
    assert_there(loop, 5, 1, loop.simulator.contacts)
    assert commands(loop)[:, 0].min() < 0
    assert track(loop)[:, 1].max() > 2.8
    before = loop.simulator.contacts
    go(loop, 1.5, 1, seconds=200)
    assert_there(loop, 1.5, 1, before)


def test_a_bumper_that_stays_pressed_fails_the_goal_and_never_lets_the_robot_forwards():
    loop = loop_on(room(6, 4, *RIM), (3, 2, 0))
    loop.navigator.on_bumper(True)
    assert go(loop, 5, 2, seconds=100)[::3] == ("failed", "bumped")
    assert commands(loop)[:, 0].max() == 0
    assert loop.simulator.distance < 0.3


@pytest.mark.parametrize("off", [0.05, 0.08, 0.12])
def test_echoes_stop_a_robot_whose_map_is_wrong_about_a_tight_gap(off):
    def gap(shift):
        return room(6, 4, *RIM, (3, 0, 3.1, 1.84 + shift), (3, 2.16 + shift, 3.1, 4), size=0.01)

    loop = loop_on(gap(0), (1, 2, 0), sim=ORDINARY, driver={"patience": 10})
    loop.simulator.set_map(gap(off))
    assert not go(loop, 5, 2, seconds=200).active
    assert loop.simulator.contacts == 0


@pytest.mark.parametrize("told", [False, Pose(3.2, 2.05, 0.52), Pose(8, 5.5, 2)])
def test_a_robot_that_is_not_told_where_it_is_or_is_told_wrongly_arrives(told):
    loop = home_loop((*ROOMS["living"], 0.0), "furniture_moved", told)
    go(loop, *ROOMS["bath"], seconds=200)
    assert_there(loop, *ROOMS["bath"])


def test_a_robot_that_is_carried_off_in_mid_drive_finds_itself_and_arrives():
    loop = home_loop((*ROOMS["living"], 0.0), "lived_in")
    go(loop, *ROOMS["study"], seconds=5)
    loop.simulator.place(Pose(*ROOMS["bedroom"], 2.0))
    loop.run(200)
    assert_there(loop, *ROOMS["study"])


def test_where_places_look_alike_it_creeps_about_untouched_and_then_says_that_it_is_unsure():
    scenario = Scenario(room(6, 4, *RIM), load_robot(), Pose(1.5, 1), None, told=False)
    loop = Loop(scenario, SimSettings.from_values(ORDINARY), DriverSettings(patience=30))
    assert go(loop, 5, 3, seconds=10).state == "blocked"
    assert loop.run(30).state == "failed"
    assert loop.status.code in ("lost", "not_localized")
    assert loop.simulator.distance > 2
    assert loop.simulator.min_clearance > 0.1


def test_a_robot_that_starts_where_the_map_has_a_sofa_drives_out():
    loop = home_loop((1.2, 0.55, 1.0), "sofa_gone")
    go(loop, *ROOMS["kitchen"], seconds=200)
    assert_there(loop, *ROOMS["kitchen"])


@pytest.mark.parametrize("goal", [(5, 1), (8, 1)], ids=["unknown", "past the edge"])
def test_a_goal_beyond_a_young_map_is_driven_to_as_the_map_grows(goal):
    world = room(9, 4, (3, 0, 3.1, 2.5), (6.5, 0, 6.6, 2))

    def seen_from(x):
        cells = world.occupancy[:, : max(round((x + 2) / 0.05), 120)].copy()
        cells[:, round((x + 1.5) / 0.05) :] = -1
        return gridpilot.Grid(cells, 0.05)

    scenario = Scenario(seen_from(1), load_robot(), Pose(1, 1), None, world)
    assert go(Loop(scenario), *goal).code == "invalid_goal"
    loop = Loop(scenario, driver=DriverSettings(allow_unknown=True))
    loop.go(Goal(*goal))
    while not loop.done:
        loop.run(1)
        loop.send_map(seen_from(loop.simulator.pose.x))
    assert_there(loop, *goal)


def test_in_an_open_hall_it_does_not_say_arrived_far_from_the_goal():
    hall = room(30, 30, (0, 0, 30, 0.1), (12, 0, 12.5, 1))
    outcomes = set()
    for seed, told in enumerate((Pose(4.15, 2), Pose(3.85, 2))):
        scenario = Scenario(hall, load_robot(), Pose(4, 2), None, told=told)
        loop = Loop(scenario, SimSettings.from_values({**ORDINARY, "seed": seed}))
        status = go(loop, 6, 2, seconds=400)
        outcomes.add(status.code)
        assert status.code or loop.simulator.pose.distance(Goal(6, 2)) < 0.1
    assert outcomes <= {None, "pose_uncertain"}


@pytest.mark.parametrize("off", [-0.15, 0.15])
def test_echoes_are_not_matched_to_the_inner_face_of_a_hollow_wall(off):
    grid = room(12, 12, (0, 0, 12, 0.1), (3, 0, 3.2, 12))
    grid.occupancy[:-2, 61] = -1
    scenario = Scenario(grid, load_robot(), Pose(5, 2), None, told=Pose(5 + off, 2))
    loop = Loop(scenario, SimSettings(drift=0.01, lidar=True))
    go(loop, 5.5, 2)
    assert loop.simulator.pose.distance(Goal(5.5, 2)) < 0.03


def test_a_tight_way_past_an_obstacle_beats_a_far_longer_one():
    walls = (3, 0, 3.1, 0.6), (3, 1.4, 3.1, 11)
    loop = loop_on(room(6, 12, *walls), (2, 1, 0), sim={"lidar": True})
    loop.simulator.set_map(room(6, 12, *walls, (3, 0.9, 3.1, 1.4)))
    go(loop, 4, 1)
    assert_there(loop, 4, 1)
    assert loop.simulator.distance < 3


def test_a_goal_that_a_built_map_shuts_is_given_up_only_after_a_look_for_a_loop():
    loop = loop_on(room(4, 3), (1, 1, 0), sim={"drift": 0.02}, driver={"unknown": True})
    loop.go(Goal(3, 1))
    loop.run(4)
    recovery, localization = loop.navigator._goal.recovery, loop.navigator.localization
    shut = NavigationError(Failure.NO_PATH, "shut")
    assert recovery.begin(shut)
    loop.run(1)
    assert localization.settle()
    assert not recovery.begin(shut)
