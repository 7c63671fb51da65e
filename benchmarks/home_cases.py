"""The seeded trips of the homes benchmark: a map, a true world, a robot, a start and a goal."""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

import gridpilot
from gridpilot.geometry import Goal, Pose
from gridpilot.robot.model import load_robot
from gridpilot.sim.disturb import disturb
from gridpilot.sim.scenario import Scenario

WORLDS = "lived_in", "furniture_moved", "walls_off", "sofa_gone", "door_shut", "as_mapped"
REAL = (
    ("aws_small_house/map.yaml", "burger"),
    ("aws_small_house/map.yaml", "turtlebot4"),
    ("willow_garage/willow-2010-02-18-0.10.yaml", "turtlebot4"),
    ("fetch_office/3_1_16_localization.yaml", "waffle"),
    ("fetch_office/3_1_16_localization.yaml", "turtlebot4"),
    ("turtlebot4_maze/maze.yaml", "turtlebot4"),
    ("nav2_depot/depot.yaml", "turtlebot4"),
    ("nav2_tb3_sandbox/tb3_sandbox.yaml", "burger"),
    ("arena_map1_small/map.yaml", "burger"),
    ("f1tenth_stata_basement/stata_basement.yaml", "turtlebot4"),
)
TRIPS_PER_WORLD = 10
MARGIN = 0.05  # m beside the body that the way must have, on the map and in the world at once
END_MARGIN = 0.15  # m, the same for the start and the goal
ROUTE_M = 2, 25


class Case(NamedTuple):
    map: Path
    robot: str
    world: str  # a file, "disturbed", or "" for the map itself
    seed: int

    @property
    def group(self):
        return (
            f"flat, {Path(self.world).stem}"
            if self.world.endswith(".yaml")
            else self.map.parent.name
        )


def cases(data, count, first_seed=0, changed=True):
    """Half in the flat and half on real maps. Neighbours share a world, which is made once."""
    homes, chosen = data / "homes", []
    for seed in range(first_seed, first_seed + count):
        block = seed // TRIPS_PER_WORLD
        if block % 2:
            name, robot = REAL[block // 2 % len(REAL)]
            chosen.append(Case(data / "ros" / name, robot, "disturbed" * changed, seed))
        else:
            world = homes / f"{WORLDS[block // 2 % len(WORLDS) if changed else -1]}.yaml"
            chosen.append(Case(homes / "map.yaml", str(homes / "robot.yaml"), str(world), seed))
    return chosen


def scenario(case):
    """The trip, and the length in metres of the best 8-move route with MARGIN to spare."""
    grid, world, robot, planner, places = _setting(*case[:3], case.seed // TRIPS_PER_WORLD)
    rng = np.random.default_rng(case.seed)
    first_yaw, last_yaw = rng.uniform(-math.pi, math.pi, 2).tolist()
    while True:
        ends = rng.choice(places, 2)
        try:
            length = planner.plan(*ends).length * planner.grid.resolution
        except gridpilot.NoPath:
            continue
        if ROUTE_M[0] < length < ROUTE_M[1]:
            start, goal = planner.grid.cells_to_world(ends).tolist()
            trip = Scenario(grid, robot, Pose(*start, first_yaw), Goal(*goal, last_yaw), world)
            return trip, length


@lru_cache(maxsize=1)
def _setting(file, preset, truth, seed):
    grid, robot = gridpilot.load_map(file), load_robot(preset)
    if truth == "disturbed":
        world = disturb(grid, seed, [], 0)
    else:
        world = gridpilot.load_map(truth) if truth else grid
    both = _walls_of_both(grid, world)
    roomy = gridpilot.Planner(both, radius=robot.radius + END_MARGIN)
    floor = np.argwhere(~both.blocked())
    planner = gridpilot.Planner(both, "jps", 8, robot.radius + MARGIN)
    places = floor[roomy.passable(floor)]
    return grid, world, robot, planner, _in_the_building(both, places)


def _walls_of_both(grid, world):
    """In the world's cells. The two have the same heading, so rows and columns map separately."""
    height, width = world.shape
    down = np.column_stack((np.arange(height), np.zeros(height)))
    across = np.column_stack((np.zeros(width), np.arange(width)))
    rows = grid.world_to_cells(world.cells_to_world(down))[:, 0].clip(0, grid.shape[0] - 1)
    cols = grid.world_to_cells(world.cells_to_world(across))[:, 1].clip(0, grid.shape[1] - 1)
    blocked = world.blocked() | grid.blocked()[np.ix_(rows, cols)]
    return gridpilot.Grid.from_array(blocked, world.resolution, world.origin)


def _in_the_building(both, places):
    """Those in the largest connected floor; some maps also show the ground outside as free."""
    labels, _ = ndimage.label(~both.blocked())
    labels = labels[tuple(places.T)]
    return places[labels == np.bincount(labels).argmax()]
