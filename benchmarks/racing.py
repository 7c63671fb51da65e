"""Micromice in the contest mazes, against the least time that their limits allow on their line.

Usage: python benchmarks/racing.py DATA_FOLDER [drive] [race] [--robot NAME_OR_FILE]
    [--mazes classic|halfsize] [--realistic] [--drift SHARE] [--seed N] [--every N] [--jobs N]
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings
from gridpilot.sim.drive import drive
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings, SimSettings

sys.path.append(str(Path(__file__).parents[1] / "test"))
from fastest_time import fastest_time


def run(options, race, case):
    seed, file = case
    scenario = load_scenario(file, ScenarioSettings(robot=options.robot))
    flaws = {"realistic": options.realistic, "seed": seed}
    flaws |= {"drift": options.drift} if options.drift else {}
    mission = MissionSettings(race=race, pitch=scenario.grid.pitch)
    driver = DriverSettings(unknown=race)
    report = drive(
        Loop(scenario, SimSettings.from_values(flaws), driver, mission=mission), scenario.goal
    )
    log, robot = np.array(report.log)[report.race_from :], scenario.robot
    seconds, facts = log[-1, 0] - log[0, 0], report.as_dict()
    bound = fastest_time(log[:, 1:3], robot.max_speed, robot.max_accel)
    known = facts.get("separate_known_time_s", facts.get("known_time_s", np.nan))
    print(
        f"  {file.stem:28} {seconds:6.2f} s, {seconds / bound:.3f} of the bound, "
        f"peak {log[:, 4].max():.2f} m/s, nearest wall {1e3 * report.min_clearance:.1f} mm"
        + (f", {known:.2f} s with the map" if race else "")
        + (f"; {report.contacts} CONTACTS" if report.contacts else "")
        + ("" if report.arrived else f"; FAILED: {report.reason}"),
        flush=True,
    )
    return report.arrived, report.contacts, report.min_clearance, seconds, bound, known


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="drive, with the map; race, for the timed run")
    parser.add_argument("--robot", help="by default DATA_FOLDER/course/fast_mouse.yaml")
    parser.add_argument("--mazes", default="classic", help="a folder in DATA_FOLDER/micromouse")
    parser.add_argument("--realistic", action="store_true")
    parser.add_argument("--drift", type=float, default=0.0)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--every", type=int, default=1, help="make only every Nth run")
    parser.add_argument("--jobs", type=int, help="processes")
    options = parser.parse_args()
    options.robot = options.robot or str(options.data / "course/fast_mouse.yaml")
    files = sorted((options.data / "micromouse" / options.mazes).iterdir())
    cases = list(enumerate(files, options.seed))[:: options.every]
    with ProcessPoolExecutor(options.jobs) as pool:
        for part in options.parts or ("drive", "race"):
            runs = np.array(list(pool.map(partial(run, options, part == "race"), cases)))
            arrived, contacts, gap = runs[:, :3].T
            seconds, bound, known = runs[arrived > 0, 3:].T
            print(
                f"{part}: {arrived.sum():.0f} of {len(runs)}, {contacts.sum():.0f} contacts, "
                f"nearest wall {1e3 * gap.min():.1f} mm; median {np.median(seconds):.2f} s; over "
                f"the bound: median {np.median(seconds / bound):.3f}, "
                f"worst {max(seconds / bound):.3f}"
            )
            if part == "race":
                print(f"  with the map / the race: worst {np.nanmax(known / seconds):.3f}")


if __name__ == "__main__":
    main()
