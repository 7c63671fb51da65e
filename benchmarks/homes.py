"""An ordinary robot (`--realistic`) in homes and real maps that differ from their true worlds.

Usage: python benchmarks/homes.py DATA_FOLDER [trips] [true] [switch-ons] [no-map] [OPTIONS]
"""

import argparse
import math
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from home_cases import TRIPS_PER_WORLD, Case, cases, scenario

from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.settings import DriverSettings
from gridpilot.sim.loop import Loop
from gridpilot.sim.settings import SimSettings

WRONG_PLACE = 0.5  # m
LONGEST_TRIP = 900  # s
LIDARS = [
    {"sweep": sweep, "stamp": stamp, "no_echo": no_echo}
    for no_echo in ("zero", "inf", "nan")
    for sweep in ("forward", "backward")
    for stamp in ("start", "end")
]


class Trip(NamedTuple):
    case: Case
    arrived: bool
    code: str
    contacts: int
    clearance: float
    error: float
    time_ratio: float
    sure_and_wrong: bool
    scan_ms: list


def prepare(case, people, told, unknown):
    trip, length = scenario(case)
    lidar = LIDARS[case.seed % len(LIDARS)]
    flaws = SimSettings.from_values(
        {"realistic": True, "seed": case.seed, "people": people, **lidar}
    )
    driver, mission = DriverSettings(unknown=unknown), MissionSettings(unknown=unknown)
    return Loop(trip._replace(told=told), flaws, driver, mission=mission), length


def drive(case, people=0, told=True, unknown=False):
    loop, length = prepare(case, people, told, unknown)
    world, navigator, goal = loop.simulator, loop.navigator, loop.scenario.goal
    scan_ms, on_scan, wrong = [], navigator.on_scan, False

    def timed(*arguments):
        is_tracking, began = not navigator.localization.is_searching, time.thread_time()
        box = on_scan(*arguments)
        if is_tracking and not navigator.localization.is_searching and world.time > 0:
            scan_ms.append(1000 * (time.thread_time() - began))
        return box

    navigator.on_scan = timed
    loop.go(goal)
    while not loop.done and world.time < LONGEST_TRIP:
        loop.run(0.2)
        estimate = navigator.localization.estimate(world.time)
        wrong |= bool(
            estimate and estimate.sure and estimate.pose.distance(world.pose) > WRONG_PLACE
        )
    return Trip(
        case,
        loop.status.state == "arrived",
        str(loop.status.code or loop.status.state),
        world.contacts,
        world.min_clearance,
        world.pose.distance(goal),
        world.time * world.robot.max_speed / length if length > 5 else 0,
        wrong,
        scan_ms,
    )


def row(title, trips):
    errors = [100 * each.error for each in trips if each.arrived] or [math.nan]
    ratios = [each.time_ratio for each in trips if each.time_ratio]
    cells = (
        title,
        f"{sum(each.arrived for each in trips)} of {len(trips)}",
        sum(each.contacts > 0 for each in trips),
        sum(each.sure_and_wrong for each in trips),
        f"{np.median(errors):.1f}, {max(errors):.1f}",
        f"{100 * np.median([each.clearance for each in trips]):.0f}",
        f"{np.median(ratios):.2f}" if ratios else "",
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def report(title, trips):
    print(
        f"\n| {title} | Arrived | Contact | Sure of a wrong place | Goal error, cm: median, worst "
        "| Nearest wall, cm | Time / limit |\n" + "|---" * 7 + "|"
    )
    for group in sorted({each.case.group for each in trips}):
        print(row(group, [each for each in trips if each.case.group == group]))
    print(row("**All**", trips))
    median, worst = np.percentile(np.concatenate([each.scan_ms for each in trips]), (50, 99))
    print(f"\nA scan while tracking: median {median:.2f} ms, 99th percentile {worst:.2f} ms")
    for each in trips:
        if not each.arrived or each.contacts or each.sure_and_wrong or each.error > 0.15:
            print(
                f"  seed {each.case.seed}, {each.case.group}: {each.code}, {each.error:.2f} m off, "
                f"{each.contacts} contacts{', sure of a wrong place' * each.sure_and_wrong}"
            )


PARTS = {
    "trips": ("Changed world, two people", 1000, True, {"people": 2}),
    "true": ("True map, nobody about", 200, False, {}),
    "switch-ons": ("Changed world, no initial pose", 200, True, {"told": False}),
    "no-map": ("No map", 200, False, {"unknown": True}),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--every", type=int, default=1, help="make only every Nth run")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for part in options.parts or PARTS:
            title, count, changed, how = PARTS[part]
            chosen = cases(options.data, options.runs or count, options.seed, changed)
            trips = pool.map(
                partial(drive, **how), chosen[:: options.every], chunksize=TRIPS_PER_WORLD
            )
            report(title, list(trips))


if __name__ == "__main__":
    main()
