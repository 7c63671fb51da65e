import math

import numpy as np
import pytest
from closed_loop import assert_arrived, commands, go, loop_on, maze_loop, room, stops, track

import gridpilot
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.planning.path import CellPath

LIDAR = {"lidar": True}


def under_way(robot="burger", width=2, **options):
    loop = loop_on(room(14, width), (0.5, width / 2, 0), robot, **options)
    go(loop, 13, width / 2, seconds=2)
    assert loop.navigator.base.last.speed > 0.2
    return loop


def test_an_idle_driver_is_silent():
    loop = loop_on(room(2, 2), (1, 1, 0))
    assert [loop.tick() for _ in range(5)] == [None] * 5


@pytest.mark.parametrize("state", ["cancelled", "failed", "idle"])
def test_an_ended_drive_sends_zero_at_once_and_then_falls_silent(state):
    loop = under_way()
    {
        "cancelled": loop.navigator.cancel,
        "failed": lambda: loop.navigator.end(NavigationError(Failure.INTERNAL_ERROR, "a fault")),
        "idle": lambda: loop.navigator.follow(CellPath(np.empty((0, 2)))),
    }[state]()
    sent = [loop.tick() for _ in range(10)]
    assert (sent[0], sent[-1], set(sent)) == (STILL, None, {STILL, None})
    assert loop.status.state == state


@pytest.mark.parametrize("robot", ["jackal", "micromouse"])
def test_a_cancel_at_any_moment_touches_no_wall(robot):
    maze = gridpilot.generate_maze(7, 7, 1)
    for moment in np.arange(0.8, 4, 0.23):
        loop, goal = maze_loop(maze, robot)
        go(loop, *goal, seconds=moment)
        loop.navigator.cancel()
        loop.run(2)
        assert (loop.done, loop.simulator.contacts) == (True, 0)


def test_stale_odometry_stops_the_robot():
    navigator = under_way().navigator
    assert navigator.step(2.3, 2.3).speed > 0
    assert navigator.step(2.45, 2.45) == STILL
    assert navigator.snapshot.state == "failed"
    assert "stale" in navigator.snapshot.reason


def test_odometry_that_is_not_a_number_stops_the_robot():
    navigator = under_way().navigator
    navigator.localization.on_odometry(2.0, Pose(math.nan, 1, 0), Velocity(), 2.0)
    assert navigator.step(2.0, 2.0) == STILL
    assert "not a number" in navigator.snapshot.reason


def test_a_lidar_that_falls_silent_stops_the_robot():
    navigator = under_way(sim=LIDAR).navigator
    for now in np.arange(2, 3, 0.02):
        navigator.localization.on_odometry(
            now, Pose(0.9 + 0.22 * (now - 2), 1, 0), Velocity(0.22), now
        )
        navigator.step(now, now)
    assert navigator.snapshot[:2] == ("failed", "the lidar has fallen silent")
    assert navigator.base.last == STILL


@pytest.mark.parametrize("robot", ["burger", "jackal", "omni"])
@pytest.mark.parametrize("sim", [{}, {"lidar_noise": 0.01, "delay": 0.1}])
def test_an_obstacle_that_is_not_on_the_map_is_driven_round(robot, sim):
    loop = under_way(robot, width=3, sim={**LIDAR, **sim})
    loop.simulator.set_map(room(14, 3, (8, 1.2, 8.4, 1.8)))
    loop.run(200)
    assert_arrived(loop, 13, 1.5)


@pytest.mark.parametrize(("robot", "gap"), [("burger", 0.12), ("jackal", 1.0)])
def test_the_first_command_after_a_scan_brakes_for_a_sudden_obstacle(robot, gap):
    loop = under_way(robot, sim=LIDAR)
    world, navigator = loop.simulator, loop.navigator
    front = world.pose.x + world.robot.radius + gap
    world.set_map(room(14, 2, (front, 0, front + 0.2, 2)))
    before = navigator.base.last.speed
    navigator.on_scan(world.scan(), world.time)
    assert navigator.step(world.time, world.time).speed < before
    assert loop.run(5).state == "blocked"
    assert world.contacts == 0


def test_a_blocked_robot_goes_on_when_the_way_clears_and_forgets_the_obstacle():
    loop = under_way(width=0.6, sim=LIDAR)
    loop.simulator.set_map(room(14, 0.6, (2, 0, 2.2, 0.6)))
    assert loop.run(15).state == "blocked"
    assert not commands(loop)[-1].any()
    loop.simulator.set_map(room(14, 0.6))
    loop.run(100)
    assert_arrived(loop, 13, 0.3)
    assert len(loop.navigator.perception.obstacles.points) == 0


def test_a_robot_gives_up_on_an_obstacle_that_stays():
    loop = under_way(width=0.6, sim=LIDAR, driver={"patience": 5})
    loop.simulator.set_map(room(14, 0.6, (2, 0, 2.2, 0.6)))
    assert loop.run(30).state == "failed"
    assert loop.simulator.contacts == 0


def test_a_box_in_a_coarse_maze_is_avoided_by_another_corridor():
    ring = room(2.5, 1.5, (0.5, 0.5, 2, 1), size=0.5)
    loop = loop_on(ring, (0.25, 0.25, 0), sim=LIDAR)
    loop.simulator.set_map(room(2.5, 1.5, (0.5, 0.5, 2, 1), (1.5, 0.15, 1.6, 0.35)))
    go(loop, 2.25, 0.25)
    assert_arrived(loop, 2.25, 0.25)
    assert track(loop)[:, 1].max() > 1.1


def test_nan_infinity_and_zero_in_a_scan_are_no_obstacles():
    loop = under_way(sim=LIDAR)
    scan = loop.simulator.scan()
    for first, value in enumerate((math.nan, math.inf, -math.inf, 0, -1)):
        scan.ranges[first::6] = value
    loop.navigator.on_scan(scan, loop.simulator.time)
    assert len(loop.navigator.perception.obstacles.points) == 0
    assert loop.tick().speed > 0.2


def test_a_map_that_grows_and_shifts_does_not_disturb_a_drive():
    loop = under_way(sim=LIDAR)
    for more in range(1, 20):
        cells = np.pad(loop.scenario.grid.blocked(), more, constant_values=True)
        grown = gridpilot.Grid.from_array(cells, 0.05, (-0.05 * more, 0.01 - 0.05 * more, 0))
        loop.send_map(grown)
        assert loop.run(1).state == "driving"
    loop.run(100)
    assert_arrived(loop, 13, 1)
    assert stops(loop) == 1
