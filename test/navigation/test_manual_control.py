"""A pause and a joystick outrank the goal, which is kept. The joystick cannot cause a collision."""

import math

import numpy as np
import pytest
from closed_loop import (
    ROOMS,
    assert_arrived,
    commands,
    home_loop,
    loop_on,
    room,
    track,
    visits_in_order,
)

from gridpilot.errors import BadInput
from gridpilot.failures import NavigationError
from gridpilot.geometry import Goal, Pose, Velocity
from gridpilot.planning.path import CellPath
from gridpilot.robot.model import load_robot
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings

RIM = (0, 0, 6, 0.05), (0, 3.95, 6, 4), (0, 0, 0.05, 4), (5.95, 0, 6, 4), (0, 3, 1, 4)


def wait(loop, seconds):
    for _ in range(round(seconds / loop.dt)):
        loop.tick()


def steer(loop, seconds, forward=0.0, turn=0.0, left=0.0):
    """Hold the stick, which sends at every third step."""
    for step in range(round(seconds / loop.dt)):
        if step % 3 == 0:
            loop.navigator.manual.on_joystick(Velocity(forward, left, turn), loop.simulator.time)
        loop.tick()


def pause(loop, seconds):
    loop.navigator.manual.is_paused = True
    wait(loop, seconds)
    loop.navigator.manual.is_paused = False


@pytest.mark.parametrize("after", [0, 0.3, 6])
def test_a_pause_outlasts_patience_and_keeps_the_goal(after):
    loop = loop_on(room(6, 4, *RIM), (1, 1), driver={"patience": 2})
    goal = loop.go(Goal(4, 2, 1.0))
    wait(loop, after)
    pause(loop, 0.3)
    since = len(loop.log)
    pause(loop, 30)
    status = loop.status
    assert (status.state, status.code, status.goal) == ("blocked", "paused", goal)
    assert not commands(loop)[since:].any()
    loop.run()
    assert_arrived(loop, 4, 2, 1.0)
    assert [each.goal for each in loop.navigator.outcomes] == [goal]


def test_a_pause_holds_the_next_goal_too_and_a_cancel_ends_a_paused_one():
    loop = loop_on(room(6, 4, *RIM), (1, 1))
    loop.go(Goal(4, 2))
    pause(loop, 1)
    loop.navigator.manual.is_paused = True
    loop.navigator.cancel()
    assert loop.run(1).state == "cancelled"
    loop.go(Goal(2, 2))
    pause(loop, 3)
    assert loop.status.code == "paused"
    assert not commands(loop).any()
    loop.run()
    assert_arrived(loop, 2, 2)


def test_a_paused_goal_survives_a_robot_that_is_switched_off_for_a_while():
    loop = loop_on(room(6, 4, *RIM), (1, 1))
    loop.go(Goal(4, 1))
    wait(loop, 3)
    pause(loop, 1)
    loop.send_odometry = lambda *message: None
    pause(loop, 10)
    del loop.send_odometry
    loop.run()
    assert_arrived(loop, 4, 1)


def test_a_foreign_path_that_crosses_itself_goes_on_from_where_it_was_paused():
    loop = loop_on(room(6, 4, *RIM), (1, 1))
    corners = [(1, 1), (3, 1), (3, 2), (2, 2), (2, 0.5), (4, 0.5)]
    loop.navigator.follow(CellPath(np.array(corners, float)))
    while not (visits_in_order(loop, corners[:4], 0.2) if loop.log else False):
        wait(loop, 1)
    while loop.simulator.pose.y > 1.03:
        loop.tick()
    pause(loop, 2)
    since = len(loop.log)
    loop.run()
    assert_arrived(loop, 4, 0.5)
    assert track(loop)[since:, 1].max() < 1.1


@pytest.mark.parametrize("robot", ["burger", "jackal", "micromouse"])
@pytest.mark.parametrize("seed", range(3))
def test_pauses_at_any_moment_of_a_twisting_drive_touch_nothing(robot, seed):
    size = load_robot(robot).radius / 0.3
    walls = [[size * v for v in wall] for wall in ((2, 0, 2.1, 3), (3.1, 1, 3.2, 4))]
    loop = loop_on(room(6 * size, 4 * size, *walls, size=0.05 * size), (size, size), robot)
    random = np.random.default_rng(seed)
    loop.go(Goal(5 * size, size))
    while loop.run(random.uniform(0.1, 2)).active:
        pause(loop, random.uniform(0.03, 1))
    loop.run()
    assert_arrived(loop, 5 * size, size)


def test_the_joystick_takes_over_at_once_and_the_drive_resumes_when_it_lets_go():
    loop = home_loop((*ROOMS["living"], 0.0), "lived_in")
    goal = loop.go(Goal(*ROOMS["kitchen"]))
    wait(loop, 4)
    before, since = loop.simulator.pose, len(loop.log)
    steer(loop, 3, forward=-0.1)
    assert (loop.status.state, loop.status.code, loop.status.goal) == ("blocked", "teleop", goal)
    assert commands(loop)[since + 30 :, 0] == pytest.approx(-0.1)
    assert before.inverse().compose(loop.simulator.pose).x < -0.1
    wait(loop, 0.35)
    assert not commands(loop)[-1].any()
    assert loop.run().state == "arrived"
    assert loop.simulator.pose.distance(Goal(*ROOMS["kitchen"])) < 0.15
    assert loop.simulator.contacts == 0


def test_a_joystick_at_rest_holds_the_robot_for_as_long_as_it_sends():
    loop = loop_on(room(6, 4, *RIM), (1, 1))
    loop.go(Goal(4, 1))
    steer(loop, 5)
    assert not commands(loop).any()
    loop.run()
    assert_arrived(loop, 4, 1)


def test_the_joystick_works_during_a_pause_and_keeps_to_the_robots_limits():
    loop = loop_on(room(6, 4, *RIM), (1, 1))
    loop.go(Goal(1, 2))
    loop.navigator.manual.is_paused = True
    steer(loop, 3, forward=50, left=50)
    assert commands(loop).max(axis=0) == pytest.approx([0.22, 0, 0])
    wait(loop, 3)
    assert (loop.status.code, loop.tick()) == ("paused", None)


def test_the_joystick_moves_a_robot_that_does_not_know_where_it_is():
    loop = home_loop((*ROOMS["living"], 0.0), told=False, sim={"lidar": False})
    steer(loop, 2, forward=0.1)
    assert loop.simulator.pose.distance(Goal(*ROOMS["living"])) > 0.15
    assert loop.status.state == "idle"


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e300])
def test_an_absurd_joystick_stops_the_robot(value):
    loop = loop_on(room(6, 4, *RIM), (1, 1))
    steer(loop, 1, forward=0.2)
    with pytest.raises(BadInput, match="NaN or an absurd"):
        steer(loop, 1, forward=0.2, turn=value)
    assert not any(loop.tick())


def test_a_joystick_stops_with_the_lidar_and_is_told_why():
    loop = loop_on(room(6, 4, *RIM), (1, 1), sim={"lidar": True})
    steer(loop, 1, forward=0.2)
    loop.send_scan = lambda scan: None
    with pytest.raises(NavigationError, match="lidar has fallen silent"):
        steer(loop, 2, forward=0.2)
    assert not commands(loop)[-1].any()


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
@pytest.mark.parametrize("sim", [{}, {"realistic": True}], ids=["by the map", "by the lidar"])
def test_full_throttle_at_a_wall_stops_close_to_it_and_can_back_away(robot, sim):
    grid, world = room(6, 4, *RIM), room(6, 4, *RIM, (4, 0.5, 4.2, 2.5))
    robot = load_robot(robot)
    scenario = Scenario(grid if sim else world, robot, Pose(2, 1.5), None, world)
    loop = Loop(scenario, SimSettings.from_values(sim))
    steer(loop, 15, forward=20)
    assert 0.005 < 4 - loop.simulator.pose.x - robot.radius < 0.15
    steer(loop, 2, forward=-0.2)
    assert 4 - loop.simulator.pose.x - robot.radius > 0.3
    assert loop.simulator.contacts == 0


def reckless_drive(robot, sim, seed, seconds):
    """Random stick, with a goal that takes over in the gaps, among boxes that the map may lack."""
    random, robot = np.random.default_rng(seed), load_robot(robot)
    corners = random.uniform((2.2, 0.3), (5.3, 3.3), (4, 2))
    world = room(6, 4, *RIM, *((x, y, x + 0.3, y + 0.3) for x, y in corners))
    grid = room(6, 4, *RIM) if sim else world
    loop = Loop(Scenario(grid, robot, Pose(1.5, 1.5), None, world), SimSettings.from_values(sim))
    while loop.simulator.time < seconds:
        forward, left, turn = random.choice([-1, 0, 0.3, 1, 1], 3) * random.choice([0.3, 3], 3)
        steer(loop, random.uniform(0.1, 4), forward, turn * random.choice([-1, 1]), left)
        if random.random() < 0.2:
            loop.go(Goal(1, 1))
            wait(loop, random.uniform(1, 4))
    return loop


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
@pytest.mark.parametrize("sim", [{}, {"realistic": True}], ids=["by the map", "by the lidar"])
def test_a_reckless_joystick_touches_nothing(robot, sim):
    loop = reckless_drive(robot, sim, seed=0, seconds=60)
    assert loop.simulator.contacts == 0
    assert np.hypot(*np.diff(track(loop), axis=0).T).sum() > 2
