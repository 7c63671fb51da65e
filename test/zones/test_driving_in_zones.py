"""Zones bind every way in which the robot moves. The judge knows only the zones' rectangles."""

import math

import numpy as np
import pytest
from closed_loop import ROOMS, assert_arrived, follow, go, home_loop, loop_on, room, track
from zone_shapes import Sheet, distance_in, gaps, keep_out, random_zones, slow_down, speeds_in

from gridpilot.control.safety_monitor import Demand
from gridpilot.failures import NavigationError
from gridpilot.geometry import Goal, Pose, Velocity
from gridpilot.missions.settings import MissionSettings
from gridpilot.planning.settings import PlannerSettings
from gridpilot.sim.loop import Loop
from gridpilot.sim.settings import SimSettings

BLOCK = 2, 0, 3, 2  # in a room of 5 x 3 m, it leaves a way round its north end
REALISTIC = {"realistic": True}


def plain_loop(start=(1, 1), *walls, **options):
    return loop_on(room(5, 3, *walls), start, **options)


@pytest.mark.parametrize("seed", range(14))
def test_random_zones_are_never_entered_nor_driven_too_fast(seed):
    rng = np.random.default_rng(seed)
    robot = ["burger", "jackal", "omni", "turtlebot4"][seed % 4]
    (sheet, boxes), (slow_sheet, slow) = random_zones(rng, 7, 7, 5), random_zones(rng, 9, 7, 5)
    loop = loop_on(room(7, 5), (0.4, 0.4, 2), robot, REALISTIC if seed >= 11 else {})
    slow_down(keep_out(loop, *boxes, sheet=sheet), 30, *slow, sheet=slow_sheet)
    assert go(loop, 6.6, 4.6).state == "arrived"
    assert gaps(loop, *boxes, sheet=sheet).min() > 0
    fastest = speeds_in(loop, *slow, sheet=slow_sheet).max(initial=0)
    assert fastest <= 0.3 * loop.simulator.robot.max_speed * 1.001


def test_an_ordinary_robot_among_people_keeps_out_and_takes_no_zone_for_a_wall():
    rug = 3.2, 1.2, 4.2, 2.6
    loop = keep_out(home_loop(ROOMS["living"], "lived_in", sim={"people": 2}), rug)
    assert go(loop, *ROOMS["kitchen"]).state == "arrived"
    assert gaps(loop, rug).min() > 0 and loop.simulator.contacts == 0
    assert loop.simulator.pose.distance(Goal(*ROOMS["kitchen"])) < 0.15


def test_zones_all_round_do_not_make_a_lidar_with_no_echo_blind():
    ring = (9, 9, 14, 9.2), (9, 11, 14, 11.2), (9, 9, 9.2, 11), (13.8, 9, 14, 11)
    loop = loop_on(room(24, 20), (10, 10), sim={"lidar": True, "no_echo": "zero"})
    go(keep_out(loop, *ring, sheet=Sheet(24, 20)), 13, 10)
    assert_arrived(loop, 13, 10)


@pytest.mark.parametrize("size", [0.05, 0.5])
def test_a_line_of_one_fine_cell_is_a_wall_on_any_map(size):
    loop = loop_on(room(5, 3, size=size), (1, 1))
    status = go(keep_out(loop, (2.21, 0, 2.22, 3), sheet=Sheet(5, 3, 0.01)), 4, 1)
    assert status.code == "no_path" and "keep-out" in status.reason


def test_a_zone_takes_no_whole_cell_of_a_coarse_map():
    loop = keep_out(loop_on(room(5, 1, size=1.0), (0.5, 0.5)), (2, 0, 3, 0.5))
    assert go(loop, 4.5, 0.5).state == "arrived" and gaps(loop, (2, 0, 3, 0.5)).min() > 0


@pytest.mark.parametrize("goal", [(2.5, 1), (3.05, 1)])
def test_a_goal_in_a_zone_is_refused_or_moved(goal):
    loop = keep_out(plain_loop(), BLOCK)
    status = go(loop, *goal)
    assert status.code == "invalid_goal" and "a keep-out zone" in status.reason
    with pytest.raises(NavigationError, match="a keep-out zone"):
        loop.planner.plan(Pose(1, 1), Goal(*goal), 0.0)
    loop = keep_out(plain_loop(planner=PlannerSettings(goal_tolerance=1)), BLOCK)
    assert go(loop, *goal).state == "arrived" and gaps(loop, BLOCK).min() > 0


@pytest.mark.parametrize("has_map", [True, False])
def test_another_planners_path_through_a_zone_is_refused(has_map):
    loop = keep_out(plain_loop(), BLOCK)
    if not has_map:
        loop.navigator.perception.costmap = None
    status = follow(loop, [(1, 1), (4, 1)])
    assert status.code == "path_blocked" and "keep-out zone" in status.reason
    assert follow(loop, [(1, 1), (1.8, 2.2), (3.2, 2.2), (4, 1)]).state == "arrived"
    assert gaps(loop, BLOCK).min() > 0


def test_a_zone_that_is_drawn_and_erased_in_mid_drive():
    loop = plain_loop(robot="turtlebot4")
    go(loop, 4, 1, seconds=2)
    assert keep_out(loop, BLOCK).run().state == "arrived" and gaps(loop, BLOCK).min() > 0
    before = loop.simulator.distance
    assert go(keep_out(loop), 1, 1).state == "arrived"
    assert loop.simulator.distance - before < 3.1


@pytest.mark.parametrize("sim", [{}, REALISTIC])
@pytest.mark.parametrize(("x", "shortest"), [(2.2, 0.33), (1.95, 0.08), (2.9, 0.23)])
def test_a_robot_in_a_zone_leaves_by_the_nearest_edge_and_goes_on(sim, x, shortest):
    loop = keep_out(plain_loop((x, 1), sim=sim), BLOCK)
    assert go(loop, 4, 1).state == "arrived"
    assert distance_in(loop, BLOCK) < shortest + 0.03


def test_a_zone_that_is_drawn_over_a_moving_robot_is_left():
    loop = plain_loop()
    go(loop, 4, 1, seconds=5.5)
    assert keep_out(loop, BLOCK).run().state == "arrived"
    assert distance_in(loop, BLOCK) < 0.9 and track(loop)[:, 1].max() > 2.1


def test_the_way_out_goes_round_walls():
    walls, zone = [(2, 0, 2.1, 2.2), (2.8, 0.8, 2.9, 3)], (0, 0, 3.5, 3)
    loop = keep_out(plain_loop((1, 1), *walls), zone)
    go(loop, 4.5, 2)
    assert_arrived(loop, 4.5, 2)


def test_the_way_out_is_not_through_another_zone():
    other = 1.7, 0, 1.9, 2
    loop = keep_out(plain_loop((2.05, 1.3)), BLOCK, other)
    assert go(loop, 4, 1).state == "arrived"
    assert Sheet().distances(track(loop), other).min() > 0.1


def test_a_zone_that_is_drawn_across_the_way_out_changes_it():
    other, loop = (1.3, 0, 1.97, 2), keep_out(plain_loop((2.45, 1, math.pi)), BLOCK)
    go(loop, 4, 1, seconds=0.5)
    assert keep_out(loop, BLOCK, other).run().state == "arrived"
    assert gaps(loop, other).min() > 0


def test_a_band_is_left_on_the_side_of_the_goal_only_from_near_its_middle():
    band = 2, 0, 3, 3
    assert go(keep_out(plain_loop((2.4, 1)), band), 4, 1).state == "arrived"
    assert go(keep_out(plain_loop((2.1, 1)), band), 4, 1).code == "no_path"
    assert go(keep_out(plain_loop((1.99, 1)), (2, 0, 2.05, 3)), 4, 1).code == "no_path"


def test_a_robot_with_no_way_out_says_so():
    status = go(keep_out(plain_loop((1, 1), (3, 0, 3.1, 3)), (0, 0, 3, 3)), 4, 1)
    assert status.code == "invalid_start" and "is in a keep-out zone" in status.reason


def test_another_planners_path_may_lead_out_of_a_zone_but_not_through_it():
    loop = keep_out(plain_loop((2.2, 1)), BLOCK)
    assert follow(loop, [(2.2, 1), (1, 1)]).state == "arrived"
    loop = keep_out(plain_loop((2.2, 1)), BLOCK)
    assert follow(loop, [(2.2, 1), (4, 1)]).code == "path_blocked"
    assert track(loop)[:, 0].max() < 2.21


@pytest.mark.parametrize("start", [(1, 1), (2.2, 1)])
def test_a_robot_with_no_map_keeps_out(start):
    loop = keep_out(plain_loop(start, driver={"unknown": True}), BLOCK)
    assert (
        go(loop, 4, 1).state == "arrived" and distance_in(loop, BLOCK) < 0.4 * (start[0] > 2) + 1e-9
    )
    assert "keep-out zone" in go(loop, 2.5, 1).reason


def test_an_explorer_sees_the_rest():
    zone, explore = (0, 0, 1.2, 3), MissionSettings(unknown=True, explore=True)
    loop = plain_loop((1, 1), (3, 0, 3.1, 2.2), driver={"unknown": True}, mission=explore)
    assert go(keep_out(loop, zone), 2, 1).state == "arrived"
    assert distance_in(loop, zone) < 0.4 and track(loop)[:, 0].max() > 2.5


def push(loop, velocity, seconds):
    """Send one demand to the safety monitor over and over, as a joystick would."""
    navigator = loop.navigator

    def step(now, _):
        pose = navigator.base.predict(loop.robot_pose(), navigator.localization.odometry, now)
        walls = navigator.perception.costmap.clearance
        return navigator._monitor.command(Demand(velocity), pose, walls, now)

    navigator.step = step
    loop.run(seconds)


@pytest.mark.parametrize(
    ("robot", "sim", "yaw", "velocity"),
    [
        ("burger", REALISTIC, 0, Velocity(1)),
        ("burger", {}, math.pi, Velocity(-1)),
        ("jackal", {"delay": 0.1}, -0.2, Velocity(2, 0, 0.2)),
        ("omni", {}, -math.pi / 2, Velocity(0, 1)),
    ],
)
def test_the_monitor_holds_any_command_to_the_zones_and_lets_it_draw_back(
    robot, sim, yaw, velocity
):
    wall, slow = (3, 0, 3.05, 3), (2, 0, 2.3, 3)
    loop = slow_down(keep_out(plain_loop((0.5, 1.5, yaw), robot=robot, sim=sim), wall), 40, slow)
    push(loop, velocity, 16)
    assert 0.02 < gaps(loop, wall).min() < 0.12
    assert 0 < speeds_in(loop, slow).max() <= 0.4 * loop.simulator.robot.max_speed * 1.001
    push(loop, Velocity(*np.negative(velocity)), 1.5)
    assert gaps(loop, wall)[-1] > 0.2


def test_a_joystick_can_take_the_robot_out_of_a_zone_but_not_back_in():
    loop = keep_out(plain_loop((2.5, 1)), BLOCK)
    for speed in (0.2, -0.2):
        for _ in range(300):
            loop.navigator.manual.on_joystick(Velocity(speed), loop.simulator.time)
            loop.tick()
    assert track(loop)[:, 0].max() > 3.5 and 0.02 < gaps(loop, BLOCK)[-1] < 0.1


def test_a_robot_does_not_back_into_a_zone_from_what_it_has_bumped():
    zone, glass = (0, 0, 1, 3), room(5, 3, (1.35, 0.9, 1.4, 1.1))
    scenario = plain_loop((1.18, 1)).scenario._replace(glass=glass)
    loop = Loop(scenario, SimSettings(bumper=True, lidar=True))
    go(keep_out(loop, zone), 4, 1, seconds=20)
    assert loop.simulator.contacts and gaps(loop, zone).min() > 0


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
@pytest.mark.parametrize("sim", [{}, {"gain": 1.2, "delay": 0.15, "lag": 0.1}])
def test_it_slows_before_a_zone_and_no_more_than_it_must(robot, sim):
    zone = 5, 0, 6, 3
    loop = slow_down(loop_on(room(8, 3), (0.5, 1.5), robot, sim), 25, zone)
    assert go(loop, 7.5, 1.5).state == "arrived"
    top, speeds = loop.simulator.robot.max_speed, speeds_in(loop, zone)
    assert 0.22 * top < speeds.min() and speeds.max() < 0.25 * top
    assert speeds_in(loop, (2.5, 0, 3.5, 3)).max() > 0.85 * top


@pytest.mark.parametrize(("deadband", "most"), [(0.0, 0.0067), (0.02, 0.03), (0.09, 0.14)])
@pytest.mark.parametrize("start", [0.7, 1.1])
def test_a_limit_that_the_base_ignores_is_raised_no_more_than_it_must_be(deadband, most, start):
    zone = 1, 0, 1.3, 3
    loop = slow_down(plain_loop((start, 1), sim={"deadband": deadband, "delay": 0.07}), 3, zone)
    assert go(loop, 1.6, 1).state == "arrived"
    assert speeds_in(loop, zone).max() < most


@pytest.mark.parametrize(("sim", "code"), [({}, None), (REALISTIC, "no_path")])
def test_a_robot_that_has_to_localise_gives_zones_a_margin_but_not_the_walls_in_a_mask(sim, code):
    jambs = (2, 0, 2.1, 0.85), (2, 1.15, 2.1, 3)  # 5 cm more than the robot needs
    assert go(keep_out(plain_loop(sim=sim), *jambs), 3, 1).code == code
    loop = keep_out(plain_loop((1, 1), *jambs, sim=sim), *jambs)
    assert loop.planner.plan(Pose(1, 1), Goal(3, 1), 0.0).length < 2.1


def test_standing_in_the_margin_of_a_virtual_wall_gives_no_right_to_cross_it():
    loop = keep_out(plain_loop((1.98, 1), sim=REALISTIC), (2, 0, 2.05, 3))
    assert go(loop, 4, 1).code == "no_path" and go(loop, 1, 1).state == "arrived"
