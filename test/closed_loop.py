"""Builders for closed-loop tests, and a judge with geometry of its own."""

from pathlib import Path

import numpy as np

from gridpilot import Grid, load_map
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.scale import at_scale
from gridpilot.navigation.settings import DriverSettings
from gridpilot.planning.path import CellPath
from gridpilot.robot.model import load_robot
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import Scenario, scenario_on
from gridpilot.sim.settings import ScenarioSettings, SimSettings

HOMES = Path(__file__).with_name("homes")
ROOMS = {
    "living": (2.6, 1.7),
    "kitchen": (7.6, 1.6),
    "study": (8.0, 5.5),
    "bath": (4.8, 5.4),
    "bedroom": (2.5, 5.2),
}
DEGRADED = {"delay": 0.1, "slip": 0.05, "noise": 0.005, "odom_rate": 10}


def room(width, height, *walls, size=0.05):
    """A floor from (0, 0), with walls given as (x0, y0, x1, y1) in metres."""
    blocked = np.zeros((round(height / size), round(width / size)), bool)
    for wall in walls:
        x0, y0, x1, y1 = (round(value / size) for value in wall)
        blocked[y0:y1, x0:x1] = True
    return Grid.from_array(blocked[::-1], size)


def loop_on(grid, start, robot="burger", sim=None, driver=None, **parts):
    robot = load_robot(robot) if isinstance(robot, str) else robot
    scenario = Scenario(grid, robot, Pose(*start), None)
    flaws = SimSettings(**SimSettings.implied(sim or {}))
    return Loop(scenario, flaws, DriverSettings(**driver or {}), **parts)


def home_loop(start, world="as_mapped", told=True, sim=None, **parts):
    """An ordinary robot with the flat's map, in one of the true worlds of test/homes."""
    grid, truth = (load_map(HOMES / f"{name}.yaml") for name in ("map", world))
    robot = load_robot(HOMES / "robot.yaml")
    scenario = Scenario(grid, robot, Pose(*start), None, truth, told=told)
    return Loop(scenario, SimSettings.from_values({"realistic": True, **(sim or {})}), **parts)


def maze_loop(maze, robot, **options):
    """A loop at a maze's start mark, and the maze's goal."""
    robot = load_robot(robot)
    grid, _, start, goal, *_ = scenario_on(at_scale(maze, robot.radius), robot, ScenarioSettings())
    return loop_on(grid, start, robot, **options), goal


def go(loop, *goal, seconds=2000):
    loop.go(Goal(*goal))
    return loop.run(seconds)


def follow(loop, points, yaw=None, seconds=2000):
    loop.navigator.follow(CellPath(np.array(points, float), yaw))
    return loop.run(seconds)


def track(loop):
    return np.array(loop.log)[:, 1:3]


def commands(loop):
    return np.array(loop.log)[:, 5:]


def least_gap(loop):
    """The smallest gap between the body and a wall, from the log and the map alone."""
    grid = loop.simulator.grid
    walls = grid.cells_to_world(np.argwhere(np.pad(grid.blocked(), 1, constant_values=True)) - 1)
    gaps = [
        np.hypot(*(np.abs(walls - point) - grid.resolution / 2).clip(min=0).T).min()
        for point in track(loop)[::4]
    ]
    return min(gaps) - loop.simulator.robot.radius


def assert_within_limits(loop):
    robot, sent, slack = loop.simulator.robot, commands(loop), 1 + 1e-6
    speed, turn = np.hypot(sent[:, 0], sent[:, 1]), np.abs(sent[:, 2])
    assert (speed + turn * robot.track / 2).max() <= robot.max_speed * slack
    assert turn.max() <= robot.max_turn_rate * slack
    change = np.diff(sent, axis=0) / loop.dt
    assert np.hypot(change[:, 0], change[:, 1]).max() <= robot.max_accel * slack
    assert np.abs(change[:, 2]).max() <= robot.max_turn_accel * slack


def assert_arrived(loop, x, y, yaw=None):
    world = loop.simulator
    assert loop.status.state == "arrived", loop.status
    assert world.contacts == 0
    assert world.pose.distance(Goal(x, y)) < 0.02
    assert yaw is None or abs(np.angle(np.exp(1j * (world.pose.yaw - yaw)))) < 0.05


def visits_in_order(loop, places, within):
    remaining = track(loop)
    for place in places:
        near = np.flatnonzero(np.hypot(*(remaining - place).T) < within)
        if not near.size:
            return False
        remaining = remaining[near[0] :]
    return True


def stops(loop):
    """How often the robot came to rest after having moved."""
    moving = np.array(loop.log)[:, 4] > 0.002
    return int((moving[:-1] & ~moving[1:]).sum())
