"""An ordinary robot explores a home, saves its map, restarts anywhere, and makes ten trips on it.

Usage: python benchmarks/explored_homes.py DATA_FOLDER [--runs N] [--seed N] [--jobs N]
"""

import argparse
import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from homes import LIDARS
from scipy import ndimage

import gridpilot
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import FREE, UNKNOWN
from gridpilot.grid.resample import for_saving
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import load_robot
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings

HOMES = (
    ("homes/lived_in.yaml", "homes/robot.yaml"),
    ("homes/as_mapped.yaml", "burger"),
    ("ros/aws_small_house/map.yaml", "turtlebot4"),
    ("homes/furniture_moved.yaml", "turtlebot4"),
    ("ros/nav2_tb3_sandbox/tb3_sandbox.yaml", "burger"),
    ("homes/walls_off.yaml", "waffle"),
    ("homes/sofa_gone.yaml", "homes/robot.yaml"),
    ("ros/arena_map1_small/map.yaml", "waffle"),
    ("homes/door_shut.yaml", "homes/robot.yaml"),
    ("homes/lived_in.yaml", "burger"),
)
CELL = 0.05  # m, in the saved map
MARGIN = 0.05  # m beside the body that a way must have to count as one
END_MARGIN = 0.15  # m, the same for a start or a goal
ARRIVED = 0.15  # m from the true goal
LONGEST_EXPLORING, LONGEST_TRIP = 3600, 600  # s


class Run(NamedTuple):
    seed: int
    home: str
    end: str  # of the exploring
    seconds: float
    mapped: float  # share of the floor
    back: float  # m from the start
    trips: list  # how each ended, and how far from the goal
    contacts: int


class Home:
    """The true world, measured with SciPy alone. The floor is all that the body can sweep."""

    def __init__(self, world, radius):
        self.world = world
        self.room = self._distances(np.pad(~world.blocked(), 1))[1:-1, 1:-1] - world.resolution / 2
        labels, _ = ndimage.label(self.room > radius + MARGIN)
        reachable = labels == np.bincount(labels.ravel())[1:].argmax() + 1
        self.floor = self._distances(~reachable) <= radius + MARGIN
        self._places = np.argwhere(reachable & (self.room > radius + END_MARGIN))

    def random_pose(self, rng):
        x, y = self.world.cell_to_world(*rng.choice(self._places))
        return Pose(float(x), float(y), rng.uniform(-math.pi, math.pi))

    def share_mapped(self, grid):
        """Floor must be free on the map. Within a cell of a wall it may also be that wall."""
        cells = grid.world_to_cells(self.world.cells_to_world(np.argwhere(self.floor))) + 1
        rows, cols = cells.clip(0, np.add(grid.shape, 1)).T
        seen = np.pad(grid.occupancy, 1, constant_values=UNKNOWN)[rows, cols]
        return np.mean((seen == FREE) | ((seen != UNKNOWN) & (self.room[self.floor] < CELL)))

    def _distances(self, cells):
        return ndimage.distance_transform_edt(cells) * self.world.resolution


def prepare(data, seed, people=0):
    """The home, a loop that is about to explore it, and the source of all later choices."""
    file, name = HOMES[seed % len(HOMES)]
    robot = load_robot(data / name if "/" in name else name)
    home, rng = Home(gridpilot.load_map(data / file), robot.radius), np.random.default_rng(seed)
    lidar = LIDARS[seed // len(HOMES) % len(LIDARS)]
    flaws = SimSettings.from_values({"realistic": True, "seed": seed, "people": people, **lidar})
    start = home.random_pose(rng)
    loop = Loop(
        Scenario(home.world, robot, start, None),
        flaws,
        DriverSettings(unknown=True),
        mission=MissionSettings(explore=True),
    )
    loop.go(Goal(*start))
    return home, loop, rng


def run(data, seed, trips=10, people=0, keep=None):
    """The robot is told where exploring starts, so a bent map counts against every trip."""
    home, explorer, rng = prepare(data, seed, people)
    status, first = explorer.run(LONGEST_EXPLORING), explorer.simulator
    with tempfile.TemporaryDirectory() as folder:
        file = Path(keep or folder) / f"home_{seed}.yaml"
        built = explorer.navigator.perception.built_map
        gridpilot.save_map(for_saving(built, CELL), file, overwrite=True)
        saved = gridpilot.load_map(file)
    restart = Scenario(saved, first.robot, home.random_pose(rng), None, home.world, told=False)
    loop, ends = Loop(restart, first.settings), []
    for _ in range(trips):
        loop.go(goal := Goal(*home.random_pose(rng)))
        end = loop.run(LONGEST_TRIP)
        ends.append((str(end.code or end.state), loop.simulator.pose.distance(goal)))
    file, name = HOMES[seed % len(HOMES)]
    return Run(
        seed,
        f"{Path(file).parent.name.replace('homes', 'flat')}, {Path(name).stem}",
        str(status.code or status.state),
        first.time,
        home.share_mapped(saved),
        first.pose.distance(explorer.scenario.start),
        ends,
        first.contacts + loop.simulator.contacts,
    )


def missed(run):
    return [(end, round(off, 2)) for end, off in run.trips if end != "arrived" or off > ARRIVED]


def row(title, runs):
    mapped, back = [100 * each.mapped for each in runs], [100 * each.back for each in runs]
    errors = [100 * off for each in runs for end, off in each.trips if end == "arrived"] or [0]
    trips = sum(len(each.trips) for each in runs)
    cells = (
        title,
        f"{sum(each.end == 'arrived' for each in runs)} of {len(runs)}",
        f"{np.median([each.seconds for each in runs]):.0f}",
        f"{np.median(mapped):.1f}, {min(mapped):.1f}",
        f"{np.median(back):.1f}, {max(back):.1f}",
        f"{trips - sum(len(missed(each)) for each in runs)} of {trips}",
        f"{np.median(errors):.1f}, {max(errors):.1f}",
        sum(each.contacts for each in runs),
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--trips", type=int, default=10, help="on each map")
    parser.add_argument("--people", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the maps")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    one = partial(run, options.data, trips=options.trips, people=options.people, keep=options.keep)
    with ProcessPoolExecutor(options.jobs) as pool:
        runs = list(pool.map(one, range(options.seed, options.seed + options.runs)))
    print(
        "| Home, robot | Explored | Median time, s | Floor mapped, %: median, least "
        "| Back within, cm: median, worst | Trips arrived | Their error, cm: median, worst "
        "| Contacts |\n" + "|---" * 8 + "|"
    )
    for home in sorted({each.home for each in runs}):
        print(row(home, [each for each in runs if each.home == home]))
    print(row("**All**", runs))
    for each in runs:
        is_good = each.end == "arrived" and each.mapped >= 0.98 and each.back <= 0.05
        if not is_good or each.contacts or missed(each):
            print(
                f"  seed {each.seed}, {each.home}: {each.end}, {each.mapped:.1%} mapped, "
                f"{each.back:.2f} m off, {each.contacts} contacts, trips missed: {missed(each)}"
            )


if __name__ == "__main__":
    main()
