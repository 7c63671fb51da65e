"""Driving without a map: the BARN worlds, contest mazes, and the cost of a scan.

Usage: python benchmarks/exploring.py DATA_FOLDER [barn] [race] [scans]
"""

import csv
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import gridpilot
from gridpilot.geometry import Goal, Pose
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings
from gridpilot.robot.model import load_robot
from gridpilot.sim.drive import drive
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import Scenario, load_scenario
from gridpilot.sim.settings import ScenarioSettings

UNKNOWN = DriverSettings(unknown=True)


class TimedLoop(Loop):
    """Notes the processor time of each step that has a scan, the simulator's own work apart."""

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.costs = []  # rows: explored m2, ms to map and replan, ms with the driver's step too
        self._began = None
        step = self.navigator.step

        def timed_step(*times):
            planned, command, stepped = time.thread_time(), step(*times), time.thread_time()
            if began := self._began:
                self.costs.append((self._area(), 1e3 * (planned - began), 1e3 * (stepped - began)))
            self._began = None
            return command

        self.navigator.step = timed_step

    def send_scan(self, scan):
        self._began = time.thread_time()
        super().send_scan(scan)

    def _area(self):
        if len(self.costs) % 50:
            return self.costs[-1][0]
        grid = self.navigator.perception.built_map
        return np.count_nonzero(grid.occupancy == 0) * grid.resolution**2


def barn_world(folder, world, optimal_s):
    """By the challenge's rules. Contact is with the cells that hold the cylinders."""
    settings = ScenarioSettings(robot="jackal", start="-2.25,3,1.57", goal="-2.25,13")
    scenario = load_scenario(folder / f"world_{world}.yaml", settings)
    loop = TimedLoop(scenario, driver=UNKNOWN)
    loop.go(scenario.goal)
    loop.run(110)
    log = np.array(loop.log)
    moved = np.hypot(*(log[:, 1:3] - scenario.start[:2]).T) > 0.1
    there = np.hypot(*(log[:, 1:3] - scenario.goal[:2]).T) < 1
    seconds = log[there.argmax(), 0] - log[moved.argmax(), 0]
    success = there.any() and seconds < 100 and not loop.simulator.contacts
    score = success * optimal_s / np.clip(seconds, 2 * optimal_s, 8 * optimal_s)
    return (
        success,
        loop.simulator.contacts,
        score,
        seconds,
        loop.simulator.min_clearance,
        loop.costs,
    )


def barn(data, pool):
    with (data / "barn/index.csv").open() as index:
        worlds = [
            (data / "barn", r["world"], float(r["optimal_time_s"])) for r in csv.DictReader(index)
        ]
    runs = list(pool.map(barn_world, *zip(*worlds, strict=True)))
    success, contacts, score, seconds, gap, costs = zip(*runs, strict=True)
    print(
        f"BARN: {sum(success)} of {len(runs)}, {sum(contacts)} contacts, "
        f"mean score {np.mean(score):.3f}, {min(seconds):.1f} to {max(seconds):.1f} s, "
        f"nearest wall {100 * min(gap):.1f} cm; {percentiles(np.vstack(costs))}"
    )


def race_maze(file):
    scenario = load_scenario(file, ScenarioSettings(robot="micromouse"))
    loop = TimedLoop(
        scenario, driver=UNKNOWN, mission=MissionSettings(race=True, pitch=scenario.grid.pitch)
    )
    facts = drive(loop, scenario.goal).as_dict()
    shortest = drive(Loop(scenario), scenario.goal).as_dict()["time_s"]
    return facts | {"name": file.name, "shortest_s": shortest}, loop.costs


def race(data, pool):
    results = list(pool.map(race_maze, sorted(data.glob("micromouse/classic/*"))))
    runs = [facts for facts, _ in results]
    raced = [r for r in runs if r["arrived"]]
    for r in runs:
        if not r["arrived"] or r["contacts"] or r["race_time_s"] > 1.02 * r["known_time_s"]:
            print("  missed:", r)
    known = [r["race_time_s"] / r["known_time_s"] for r in raced]
    short = [r["race_time_s"] / r["shortest_s"] for r in raced]
    print(
        f"Contest mazes: {len(raced)} of {len(runs)}, {sum(r['contacts'] for r in runs)} contacts, "
        f"nearest wall {100 * min(r['min_clearance_m'] for r in runs):.1f} cm\n"
        f"  race / quickest with the map: median {np.median(known):.3f}, worst {max(known):.3f}\n"
        f"  race / shortest with the map: median {np.median(short):.3f}, worst {max(short):.3f}, "
        f"best {min(short):.3f}\n"
        f"  whole run: median {np.median([r['time_s'] for r in raced]):.0f} s; "
        f"{percentiles(np.vstack([costs for _, costs in results]))}"
    )


def scans(data, pool):
    """One long drive through a maze of rooms, while the explored area grows over tenfold."""
    maze = gridpilot.generate_maze(61, 61, seed=5, loops=0.1)
    grid = gridpilot.Grid.from_array(maze.blocked(), 0.6)
    start, goal = (grid.cell_to_world(*cell) for cell in (maze.start, maze.goals[0]))
    loop = TimedLoop(Scenario(grid, load_robot("burger"), Pose(*start), None), driver=UNKNOWN)
    loop.go(Goal(*goal))
    status = loop.run()
    costs = np.array(loop.costs)
    print(f"A Burger in a 37 m maze: {status.state} after {loop.simulator.distance:.0f} m")
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 1)):
        low, high = low * costs[-1, 0], high * costs[-1, 0]
        part = costs[(low <= costs[:, 0]) & (costs[:, 0] <= high)]
        print(f"  {low:.0f} to {high:.0f} m2 explored: {percentiles(part)}")


def percentiles(costs):
    plan, whole = (np.percentile(costs[:, column], (50, 99, 100)) for column in (1, 2))
    shown = (" / ".join(f"{ms:.1f}" for ms in each) for each in (plan, whole))
    return "ms a scan, median / 99 % / most: {}; with the driver: {}".format(*shown)


if __name__ == "__main__":
    with ProcessPoolExecutor() as workers:
        for part in sys.argv[2:] or ("barn", "race", "scans"):
            {"barn": barn, "race": race, "scans": scans}[part](Path(sys.argv[1]), workers)
