"""The seeded runs of the driving benchmark: a map, a robot that fits, a start and a goal."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import gridpilot
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.inflation import inflate
from gridpilot.grid.scale import at_scale
from gridpilot.robot.model import load_robot, presets
from gridpilot.sim.scenario import Scenario, scenario_on
from gridpilot.sim.settings import ScenarioSettings

MASKS = ("keepout", "speed", "limit", "virtual", "invalid", "testmap", "nan_origin")
MARGIN = 0.05  # m added to the radius for the yardstick route
ROUTE_M = 2, 40  # the shortest and longest yardstick route drawn on a real map


class Case(NamedTuple):
    kind: str
    name: str
    robot: str
    seed: int


def cases(data: Path, count: int) -> list[Case]:
    """Half on real maps, the rest on mazes; every map with every preset in turn."""
    real = [p for p in sorted(data.glob("ros/*/*.yaml")) if not any(m in str(p) for m in MASKS)]
    text = sorted(data.glob("text/*.txt"))
    mouse = sorted(data.glob("micromouse/*/*.*"))
    kinds = ("real", real, 0.5), ("text", text, 0.1), ("micromouse", mouse, 0.25)
    robots, chosen = [name for name in presets() if name != "half-size"], []  # see racing.py
    for kind, files, share in (*kinds, ("generated", [""], 0.15)):
        for seed in range(round(count * share)):
            robot = robots[(seed + seed // math.lcm(len(files), len(robots))) % len(robots)]
            chosen.append(Case(kind, str(files[seed % len(files)]), robot, seed))
    return sorted(chosen)


def scenario(case: Case) -> tuple[Scenario, float]:
    """The run, and on a real map the length of the yardstick route in metres."""
    rng, robot = np.random.default_rng(case.seed), load_robot(case.robot)
    first_yaw, last_yaw = rng.uniform(-math.pi, math.pi, 2).tolist()
    if case.kind != "real":
        if case.name:
            maze = gridpilot.load_map(case.name)
        else:
            maze = gridpilot.generate_maze(
                *rng.integers(5, 12, 2) * 2 + 1, case.seed, case.seed % 2 / 5
            )
        grid, _, start, goal, *_ = scenario_on(
            at_scale(maze, robot.radius), robot, ScenarioSettings()
        )
        return Scenario(grid, robot, start._replace(yaw=first_yaw), goal._replace(yaw=last_yaw)), 0
    grid, planner, free = _yardstick(case.name, robot.radius + MARGIN)
    while True:
        ends = np.array(np.unravel_index(rng.choice(free, 2), grid.shape)).T
        try:
            length = planner.plan(*ends).length * grid.resolution
        except gridpilot.NoPath:
            continue
        if ROUTE_M[0] < length < ROUTE_M[1]:
            start, goal = (grid.cells_to_world(ends) + rng.uniform(-0.02, 0.02, (2, 2))).tolist()
            return Scenario(grid, robot, Pose(*start, first_yaw), Goal(*goal, last_yaw)), length


@cache
def _grid(file: str) -> gridpilot.Grid:
    return gridpilot.load_map(file)


def _yardstick(file: str, radius: float):
    grid = _grid(file)
    free = np.flatnonzero(~inflate(grid.blocked(), radius / grid.resolution))
    return grid, gridpilot.Planner(grid, "jps", 8, radius), free
