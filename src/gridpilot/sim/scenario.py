"""A map at scale, a robot, a start and a goal: what every simulated run begins with."""

from __future__ import annotations

from typing import Any, NamedTuple

from gridpilot.errors import BadInput
from gridpilot.formats.maps import load_map
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Grid
from gridpilot.grid.scale import at_scale
from gridpilot.robot.model import Robot, load_robot
from gridpilot.sim.ends import goal_of, is_in_wall, parse_pose, start_of
from gridpilot.sim.settings import ScenarioSettings, WorldSettings


class Scenario(NamedTuple):
    """`grid` is the robot's map. `start` is the truth, and `told` says what the robot hears of it.

    Attributes:
        world: the true walls, if they differ from the map's.
        glass: more true walls, which a lidar does not see.
        told: the start that the robot is told, or whether it is told the true one.
    """

    grid: Grid
    robot: Robot
    start: Pose
    goal: Goal | None
    world: Grid | None = None
    glass: Grid | None = None
    told: Pose | bool = True

    @property
    def initial_pose(self) -> Pose | None:
        return self.start if self.told is True else self.told or None


def load_scenario(maze: Any, settings: ScenarioSettings) -> Scenario:
    """Raises BadInput for a file, a robot or a start that cannot be used."""
    robot = load_robot(settings.robot)
    return scenario_on(load_scaled(maze, robot, settings), robot, settings)


def load_scaled(maze: Any, robot: Robot, settings: ScenarioSettings) -> Grid:
    """A Grid, or anything that `load_map` reads, in metres."""
    grid = maze if isinstance(maze, Grid) else load_map(maze, settings.legend or None)
    if grid.costs is not None:
        raise BadInput("a robot's map has only walls and floor, so terrain costs cannot be driven")
    return at_scale(grid, robot.radius, settings.cell_size or None)


def with_world(scenario: Scenario, settings: WorldSettings, chosen: ScenarioSettings) -> Scenario:
    """The scenario with the truth that `settings` ask for. Raises BadInput."""
    grid, robot, start, goal, *_ = scenario

    def load(file: str) -> Grid:
        return at_scale(load_map(file, chosen.legend or None), robot.radius, grid.pitch or None)

    world = load(settings.world) if settings.world else None
    glass = load(settings.glass) if settings.glass else None
    if settings.disturb:
        from gridpilot.sim.disturb import disturb  # SciPy is slow to import

        places = [start, goal[:2]] if goal else [start]
        world = disturb(world or grid, settings.seed, places, 2 * robot.radius + 0.1)
    for truth, name in ((world, "the true world"), (glass, "the glass")):
        if truth and is_in_wall(truth, start.x, start.y):
            raise BadInput(f"the start ({start.x:g}, {start.y:g}) is in a wall of {name}")
    told: Pose | bool = settings.initial_pose.lower() != "none"
    if told and settings.initial_pose:
        told = parse_pose(settings.initial_pose)
    return Scenario(grid, robot, start, goal, world, glass, told)


def scenario_on(grid: Grid, robot: Robot, settings: ScenarioSettings) -> Scenario:
    """The start and goal on a map at scale: those given, or else its marks."""
    start = start_of(grid, robot, settings)
    return Scenario(grid, robot, start, goal_of(grid, start, settings))
