"""Drives with bad odometry and a misplaced start, with scan matching and without.

Usage: python benchmarks/localisation.py DATA_FOLDER [--runs 100]
"""

import argparse
import math
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import gridpilot
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.scale import at_scale
from gridpilot.localization.localization import Localization
from gridpilot.robot.model import load_robot
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings

DISTANCE = 30.0  # m
WHEEL_ERROR, HEADING_DRIFT = 0.03, 0.02  # a share of each metre; radians a metre
MISPLACED, ASKEW = 0.10, math.radians(10)
RANGE_NOISE = 0.01  # m
CASES = (
    ("generated maze", "burger"),
    ("generated maze", "omni"),
    ("micromouse/classic", "micromouse"),
    ("ros/aws_small_house/map.yaml", "burger"),
    ("ros/willow_garage/willow-2010-02-18-0.10.yaml", "burger"),
    ("ros/fetch_office/3_1_16_localization.yaml", "waffle"),
    ("ros/mir_maze/maze.yaml", "waffle"),
    ("ros/turtlebot4_maze/maze.yaml", "turtlebot4"),
    ("ros/nav2_depot/depot.yaml", "turtlebot4"),
    ("ros/nav2_warehouse/warehouse.yaml", "jackal"),
)


class Run(NamedTuple):
    clean: bool  # reached every goal, within 5 cm, and touched nothing
    touched: bool
    distance: float
    error: float  # RMS between the believed and the true position
    reason: str


def load(data, name, robot, random):
    if name == "generated maze":
        grid = gridpilot.generate_maze(12, 12, seed=int(random.integers(10**6)))
    elif (data / name).is_dir():
        grid = gridpilot.load_map(random.choice(sorted((data / name).iterdir())))
    else:
        grid = gridpilot.load_map(data / name)
    return at_scale(grid, robot.radius)


def tour(grid, robot, random):
    """Random places, joined by routes that add up to well over DISTANCE."""
    room = 1.4 * robot.radius if grid.pitch else robot.radius + 0.1
    planner = gridpilot.Planner(grid, "jps", moves=8, radius=room)
    free = np.argwhere(~grid.blocked())
    free = free[planner.passable(free)]
    while True:
        stops, total = [tuple(random.choice(free))], 0.0
        for cell in map(tuple, random.choice(free, 50)):
            try:
                length = planner.plan(stops[-1], cell).length * grid.resolution
            except gridpilot.NoPath:
                continue
            if 2 < length < DISTANCE / 2:
                stops.append(cell)
                total += length
            if total > 1.5 * DISTANCE:
                return grid.cells_to_world(stops).tolist()


def drive(grid, robot, stops, seed, lidar):
    """Visit the stops in turn, until DISTANCE has been covered or something goes wrong."""
    random = np.random.default_rng(seed)
    wheels, veer, askew = random.choice([-1.0, 1.0], 3).tolist()
    heading, bearing = random.uniform(-math.pi, math.pi, 2).tolist()
    settings = SimSettings(
        seed=seed,
        drift=wheels * WHEEL_ERROR,
        heading_drift=veer * HEADING_DRIFT,
        lidar=lidar,
        lidar_noise=RANGE_NOISE,
    )
    start = Pose(*stops[0], heading)
    loop = Loop(Scenario(grid, robot, start, None), settings)
    truth, localization = loop.simulator, loop.navigator.localization
    localization.place(
        start.compose(Pose(0, 0, bearing)).compose(Pose(MISPLACED, 0, askew * ASKEW - bearing))
    )
    errors = []
    for goal in (Goal(*stop) for stop in stops[1:]):
        loop.go(goal)
        while True:
            loop.run(0.3)
            believed = localization.own.map_to_odom.compose(truth.odometry()[0])
            errors.append(believed.distance(truth.pose))
            if not loop.status.active or truth.contacts:
                break
        miss = truth.pose.distance(goal)
        clean = loop.status.state == "arrived" and miss < 0.05 and not truth.contacts
        if not clean or truth.distance >= DISTANCE:
            break
    reason = f"{loop.status.state} {miss:.2f} m from the goal; {loop.status.reason}"
    error = math.sqrt(np.mean(np.square(errors)))
    return Run(clean, truth.contacts > 0, truth.distance, error, reason)


def time_matches():
    """The list to which each scan from now on adds its processor time, in milliseconds."""
    times, match = [], Localization.on_scan

    def timed(*arguments):
        began = time.thread_time()
        try:
            return match(*arguments)
        finally:
            times.append(1000 * (time.thread_time() - began))

    Localization.on_scan = timed
    return times


def row(title, pairs):
    matched, alone = zip(*pairs, strict=True)
    errors = [100 * run.error for run in matched]
    cells = (
        title,
        f"{sum(run.clean for run in matched)} of {len(pairs)}",
        f"{np.mean([run.distance for run in matched]):.0f}",
        f"{np.median(errors):.2f}",
        f"{max(errors):.2f}",
        f"{sum(run.clean for run in alone)} of {len(pairs)}",
        f"{sum(run.touched for run in alone)}",
    )
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    times, everything = time_matches(), {}
    print(
        "| Map, robot | Arrived untouched | Mean length, m | RMS error, cm: median run | worst run "
        "| Odometry alone: arrived untouched | hit a wall |\n|---|---|---|---|---|---|---|"
    )
    for number, (name, preset) in enumerate(CASES[: options.runs]):
        robot, pairs = load_robot(preset), {}
        for seed in range(number, options.runs, len(CASES)):
            random = np.random.default_rng(seed)
            grid = load(options.data, name, robot, random)
            stops = tour(grid, robot, random)
            pairs[seed] = [drive(grid, robot, stops, seed, lidar) for lidar in (True, False)]
        row(f"{name.removeprefix('ros/').split('/')[0]}, {preset}", pairs.values())
        everything |= pairs
    row("**All**", everything.values())
    print("\n| Matches | Median, ms | 99th percentile | 99.9th | Longest |\n|---|---|---|---|---|")
    figures = " | ".join(f"{ms:.2f}" for ms in np.percentile(times, [50, 99, 99.9, 100]))
    print(f"| {len(times)} | {figures} |\n")
    for seed, (run, _) in everything.items():
        if not run.clean:
            print(f"- Seed {seed} failed with scan matching: {run}")


if __name__ == "__main__":
    main()
