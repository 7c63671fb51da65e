"""Driving without a map: the BARN worlds, contest mazes, and the cost of a scan.

Usage: python benchmarks/exploring.py DATA_FOLDER [barn] [race] [scans] [--realistic]
    [--runs N] [--seed N] [--every N] [--jobs N]
"""

import argparse
import csv
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count, cycle, islice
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
from gridpilot.sim.settings import ScenarioSettings, SimSettings

UNKNOWN = DriverSettings(unknown=True)


class TimedLoop(Loop):
    """Notes the processor time of each step that has a scan, the simulator's own work apart.

    So are the jobs that the driver node runs on another thread, which go into `job_ms`.
    """

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.costs = []  # rows: explored m2, ms to map and replan, ms with the driver's step too
        self.job_ms, self._began = [0.0], None
        self.navigator.localization.submit = self._timed_job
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

    def _timed_job(self, job):
        began = time.thread_time()
        job()
        seconds = time.thread_time() - began
        self.job_ms.append(1e3 * seconds)
        self._began += seconds

    def _area(self):
        if len(self.costs) % 50:
            return self.costs[-1][0]
        grid = self.navigator.perception.built_map
        return np.count_nonzero(grid.occupancy == 0) * grid.resolution**2


def run_all(pool, function, cases, options):
    """Each case once, or round and round for `--runs`; every run has a seed of its own."""
    runs = zip(islice(cycle(cases), options.runs or len(cases)), count(options.seed))
    chosen = [(case, flaws(options, seed)) for case, seed in runs][:: options.every]
    return list(pool.map(function, *zip(*chosen, strict=True)))


def flaws(options, seed):
    return SimSettings.from_values({"realistic": options.realistic, "seed": seed})


def barn_world(case, sim):
    """By the challenge's rules. Contact is with the cells that hold the cylinders."""
    file, optimal_s = case
    settings = ScenarioSettings(robot="jackal", start="-2.25,3,1.57", goal="-2.25,13")
    scenario = load_scenario(file, settings)
    loop = TimedLoop(scenario, sim, UNKNOWN)
    loop.go(scenario.goal)
    loop.run(110)
    log = np.array(loop.log)
    moved = np.hypot(*(log[:, 1:3] - scenario.start[:2]).T) > 0.1
    there = np.hypot(*(log[:, 1:3] - scenario.goal[:2]).T) < 1
    seconds = log[there.argmax(), 0] - log[moved.argmax(), 0]
    success = there.any() and seconds < 100 and not loop.simulator.contacts
    score = success * optimal_s / np.clip(seconds, 2 * optimal_s, 8 * optimal_s)
    if not success or loop.status.state != "arrived":
        print(f"  {file.stem}, seed {sim.seed}: {loop.simulator.contacts} contacts, {loop.status}")
    return (
        success,
        loop.simulator.contacts,
        score,
        seconds,
        loop.simulator.min_clearance,
        loop.costs,
    )


def barn(options, pool):
    folder = options.data / "barn"
    with (folder / "index.csv").open() as index:
        worlds = [
            (folder / f"world_{row['world']}.yaml", float(row["optimal_time_s"]))
            for row in csv.DictReader(index)
        ]
    runs = run_all(pool, barn_world, worlds, options)
    success, contacts, score, seconds, gap, costs = zip(*runs, strict=True)
    print(
        f"BARN: {sum(success)} of {len(runs)}, {sum(contacts)} contacts, "
        f"mean score {np.mean(score):.3f}, {min(seconds):.1f} to {max(seconds):.1f} s, "
        f"nearest wall {100 * min(gap):.1f} cm; {percentiles(np.vstack(costs))}"
    )


def race_maze(file, sim):
    scenario = load_scenario(file, ScenarioSettings(robot="micromouse"))
    mission = MissionSettings(race=True, pitch=scenario.grid.pitch)
    loop = TimedLoop(scenario, sim, UNKNOWN, mission=mission)
    facts = drive(loop, scenario.goal).as_dict()
    if "separate_known_time_s" in facts:
        facts["known_time_s"] = facts["separate_known_time_s"]
    shortest = drive(Loop(scenario, sim), scenario.goal).as_dict()["time_s"]
    return facts | {"name": file.name, "seed": sim.seed, "shortest_s": shortest}, loop.costs


def race(options, pool):
    results = run_all(pool, race_maze, sorted(options.data.glob("micromouse/classic/*")), options)
    runs = [facts for facts, _ in results]
    raced = [r for r in runs if r["arrived"]]
    for r in runs:
        is_slow = r["arrived"] and r["race_time_s"] > 1.02 * r.get("known_time_s", np.inf)
        if not r["arrived"] or r["contacts"] or (is_slow and not options.realistic):
            print("  missed:", r)
    known = [r["race_time_s"] / r["known_time_s"] for r in raced if "known_time_s" in r]
    short = [r["race_time_s"] / r["shortest_s"] for r in raced]
    print(
        f"Contest mazes: {len(raced)} of {len(runs)}, {sum(r['contacts'] for r in runs)} contacts, "
        f"nearest wall {100 * min(r['min_clearance_m'] for r in runs):.1f} cm, "
        f"worst goal error {100 * max(r['goal_error_m'] for r in raced):.1f} cm\n"
        f"  race / quickest with the map: median {np.median(known):.3f}, worst {max(known):.3f}\n"
        f"  race / shortest with the map: median {np.median(short):.3f}, worst {max(short):.3f}, "
        f"best {min(short):.3f}\n"
        f"  whole run: median {np.median([r['time_s'] for r in raced]):.0f} s; "
        f"{percentiles(np.vstack([costs for _, costs in results]))}"
    )


def scans(options, pool):
    """One long drive through a maze of rooms, while the explored area grows over tenfold."""
    maze = gridpilot.generate_maze(61, 61, seed=5, loops=0.1)
    grid = gridpilot.Grid.from_array(maze.blocked(), 0.6)
    start, goal = (grid.cell_to_world(*cell) for cell in (maze.start, maze.goals[0]))
    scenario = Scenario(grid, load_robot("burger"), Pose(*start), None)
    loop = TimedLoop(scenario, flaws(options, options.seed), UNKNOWN)
    loop.go(Goal(*goal))
    status = loop.run()
    costs = np.array(loop.costs)
    print(
        f"A Burger in a 37 m maze: {status.code or status.state} after "
        f"{loop.simulator.distance:.0f} m, {loop.simulator.pose.distance(Goal(*goal)):.2f} m off; "
        f"the map moved {loop.navigator.perception.map_moves} times, and the longest job for "
        f"another thread took {max(loop.job_ms):.0f} ms"
    )
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 1)):
        low, high = low * costs[-1, 0], high * costs[-1, 0]
        part = costs[(low <= costs[:, 0]) & (costs[:, 0] <= high)]
        print(f"  {low:.0f} to {high:.0f} m2 explored: {percentiles(part)}")


def percentiles(costs):
    plan, whole = (np.percentile(costs[:, column], (50, 99, 100)) for column in (1, 2))
    shown = (" / ".join(f"{ms:.1f}" for ms in each) for each in (plan, whole))
    return "ms a scan, median / 99 % / most: {}; with the driver: {}".format(*shown)


PARTS = {"barn": barn, "race": race, "scans": scans}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--realistic", action="store_true")
    parser.add_argument("--runs", type=int, help="by default one for each world or maze")
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--every", type=int, default=1, help="make only every Nth run")
    parser.add_argument("--jobs", type=int, help="processes")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for part in options.parts or PARTS:
            PARTS[part](options, pool)


if __name__ == "__main__":
    main()
