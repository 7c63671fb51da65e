"""Closed-loop driving over real maps and mazes, with each `--follow` and three bases.

Usage: python benchmarks/driving.py DATA_FOLDER [RUNS]
"""

import math
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from driving_cases import Case, cases, scenario
from scipy.spatial import KDTree

from gridpilot.geometry import wrap
from gridpilot.navigation.settings import DriverSettings
from gridpilot.planning.polyline import subdivide
from gridpilot.sim.loop import Loop
from gridpilot.sim.settings import SimSettings

DEGRADED = {"delay": 0.1, "slip": 0.05, "noise": 0.005, "odom_rate": 10}
ORDINARY_BASE = {"realistic": True, "lidar": False, "drift": 0.0, "heading_drift": 0.0}
BASES = {"": {}, "degraded": DEGRADED, "ordinary base": ORDINARY_BASE}


class Outcome(NamedTuple):
    case: Case
    arrived: bool
    contacts: int
    clearance: float
    position_error: float
    heading_error: float
    dithered: bool
    over_limit: bool
    seconds: float
    yardstick_m: float
    time_ratio: float
    tracking: float
    cpu_seconds: float


def drive(case, follow="smooth", base=""):
    run, yardstick = scenario(case)
    robot, goal = run.robot, run.goal
    began = time.process_time()
    sim = SimSettings.from_values({"seed": case.seed, **BASES[base]})
    loop = Loop(run, sim, DriverSettings(follow=follow))
    loop.go(goal)
    loop.tick()
    trajectory = loop.navigator.trajectory
    line = trajectory.points if trajectory else np.array([run.start[:2]] * 2)
    arrived = loop.run(3600).state == "arrived"
    cpu = time.process_time() - began

    world, log = loop.simulator, np.array(loop.log)
    off, _ = KDTree(subdivide(line, 0.002)).query(log[log[:, 4] > 0][::5, 1:3])
    return Outcome(
        case,
        arrived,
        world.contacts,
        world.min_clearance,
        world.pose.distance(goal),
        abs(wrap(world.pose.yaw - goal.yaw)),
        dithered(log, goal),
        over_limit(log, robot),
        world.time,
        yardstick,
        world.time * robot.max_speed / yardstick if yardstick else math.nan,
        math.sqrt(np.mean(off**2)) if len(off) else 0.0,
        cpu,
    )


def dithered(log, goal):
    """Whether the robot, having stopped at the goal, set off again or turned to and fro."""
    there = (np.hypot(*(log[:, 1:3] - goal[:2]).T) < 0.03) & (log[:, 5] == 0) & (log[:, 6] == 0)
    after = log[there.argmax() :] if there.any() else log[:0]
    turns = np.sign(after[np.abs(after[:, 7]) > 0.2, 7])
    return bool(after[:, 5:7].any() or np.count_nonzero(np.diff(turns)) > 1)


def over_limit(log, robot):
    """Whether any command, or any change of command, was beyond the robot's limits."""
    speed, turn, dt = np.hypot(log[:, 5], log[:, 6]), np.abs(log[:, 7]), np.diff(log[:, 0])
    shares = (
        (speed + turn * robot.track / 2) / robot.max_speed,
        turn / robot.max_turn_rate,
        np.hypot(*np.diff(log[:, 5:7], axis=0).T) / dt / robot.max_accel,
        np.abs(np.diff(log[:, 7])) / dt / robot.max_turn_accel,
    )
    return max(share.max(initial=0) for share in shares) > 1.0001


def row(label, runs):
    def of(robot, field, kind=None):
        chosen = [r for r in runs if r.case.robot == robot and kind in (None, r.case.kind)]
        return [getattr(r, field) for r in chosen if kind is None or r.yardstick_m > 5]

    arrived = [r for r in runs if r.arrived]
    cells = (
        label,
        f"{len(arrived)} of {len(runs)}",
        sum(r.contacts > 0 for r in runs),
        f"{100 * max(r.position_error for r in arrived):.1f} cm, "
        f"{max(r.heading_error for r in arrived):.3f} rad",
        sum(r.dithered for r in runs),
        sum(r.over_limit for r in runs),
        f"{np.median(of('burger', 'time_ratio', 'real')):.3f}",
        f"{100 * max(of('burger', 'tracking')):.1f} cm",
        f"{100 * max(of('jackal', 'tracking')):.1f} cm",
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def main(data, count=200):
    chosen = cases(Path(data), int(count))
    print(
        "| Follow | Arrived | Runs with contact | Worst goal error | Dithered | Over a limit "
        "| Burger time / limit | Worst RMS, Burger | Worst RMS, Jackal |\n" + "|---" * 9 + "|"
    )
    with ProcessPoolExecutor() as pool:
        for base in BASES:
            for follow in ("smooth", "cells"):
                runs = list(
                    pool.map(partial(drive, follow=follow, base=base), chosen, chunksize=10)
                )
                print(row(follow + (base and f", {base}"), runs), flush=True)
                if follow == "smooth" and not base:
                    pace = [r.seconds / r.cpu_seconds for r in runs]
    print(
        f"\nTimes real time, set-up included: median {np.median(pace):.0f}, least {min(pace):.0f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
