"""A map at scale, a robot, a start and a goal: what every simulated run begins with."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.maps import load_map
from gridpilot.geometry import FARTHEST, Goal, Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Cell, Grid
from gridpilot.grid.inflation import inflate
from gridpilot.grid.scale import at_scale
from gridpilot.robot.model import Robot, load_robot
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


def parse_goal(text: str) -> Goal:
    """A position, perhaps with a heading, from X,Y[,YAW]. Raises BadInput."""
    try:
        values = [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        values = []
    if len(values) not in (2, 3) or not all(abs(value) < FARTHEST for value in values):
        raise BadInput(f"{text!r} is not X,Y or X,Y,YAW in metres and radians, such as 1.5,-2,0")
    return Goal(*values)


def parse_pose(text: str) -> Pose:
    """Like `parse_goal`, with a heading of 0 if none is given."""
    x, y, yaw = parse_goal(text)
    return Pose(x, y, yaw or 0.0)


def load_scenario(map_file: str | Path, settings: ScenarioSettings) -> Scenario:
    """Raises BadInput for a file, a robot or a start that cannot be used."""
    robot = load_robot(settings.robot)
    return scenario_on(load_scaled(map_file, robot, settings), robot, settings)


def load_scaled(map_file: str | Path, robot: Robot, settings: ScenarioSettings) -> Grid:
    """A map or a maze, in metres."""
    grid = load_map(map_file, settings.legend or None)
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
        if truth and Clearance(truth, allow_unknown=True).at(start.x, start.y, robot.radius) == 0:
            raise BadInput(f"the start ({start.x:g}, {start.y:g}) is in a wall of {name}")
    told: Pose | bool = settings.initial_pose.lower() != "none"
    if told and settings.initial_pose:
        told = parse_pose(settings.initial_pose)
    return Scenario(grid, robot, start, goal, world, glass, told)


def scenario_on(grid: Grid, robot: Robot, settings: ScenarioSettings) -> Scenario:
    """The start and goal on a map at scale: those given, or else its marks."""
    if settings.start:
        start = parse_pose(settings.start)
    else:
        start = Pose(*(_mark(grid, grid.start) if grid.start else _room_near_zero(grid, robot)))
    goal = parse_goal(settings.goal) if settings.goal else None
    if goal is None and grid.goals:
        goal = min((Goal(*_mark(grid, cell)) for cell in grid.goals), key=start.distance)
    if Clearance(grid, allow_unknown=True).at(start.x, start.y, robot.radius) == 0:
        raise BadInput(f"the start ({start.x:g}, {start.y:g}) is in a wall or off the map")
    return Scenario(grid, robot, start, goal)


def _mark(grid: Grid, cell: Cell) -> tuple[float, float]:
    """The centre of a marked maze cell, which a finer raster holds only roughly."""
    x, y = grid.cell_to_world(*cell)
    if grid.start and grid.pitch > grid.resolution:
        return round(x / grid.pitch) * grid.pitch, round(y / grid.pitch) * grid.pitch
    return x, y


def _room_near_zero(grid: Grid, robot: Robot) -> tuple[float, float]:
    """(0, 0), where odometry starts, or the nearest place to it where the robot fits."""
    if Clearance(grid).at(0, 0, 2 * robot.comfortable) >= robot.comfortable:
        return 0.0, 0.0
    cells = np.argwhere(~inflate(grid.blocked(), robot.comfortable / grid.resolution))
    if not len(cells):
        raise BadInput(f"the map has no room for a robot {2 * robot.radius:.3g} m across")
    offsets = (cells - grid.world_to_cell(0, 0)).astype(np.float64)
    return grid.cell_to_world(*cells[(offsets * offsets).sum(axis=1).argmin()])
