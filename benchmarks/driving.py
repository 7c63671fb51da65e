"""Closed-loop driving over real maps and mazes, against two baselines.

Usage: python benchmarks/driving.py DATA_FOLDER [RUNS]
"""

import math
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from driving_cases import Case, cases, scenario
from scipy.spatial import KDTree

from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.navigation.settings import DriverSettings
from gridpilot.planning.polyline import subdivide
from gridpilot.robot.limits import approach, within_limits
from gridpilot.sim.loop import Loop
from gridpilot.sim.settings import SimSettings

DEGRADED = {"delay": 0.1, "slip": 0.05, "noise": 0.005, "odom_rate": 10}
ORDINARY_BASE = {"realistic": True, "lidar": False, "drift": 0.0, "heading_drift": 0.0}
BASES = {"": {}, "degraded": DEGRADED, "ordinary base": ORDINARY_BASE}
FOLLOWERS = ("smooth", "cells", "pure pursuit")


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


def pure_pursuit(loop, goal):
    """Top speed towards a point a fixed distance ahead on the cell path, braking for the goal."""
    world, robot, dt = loop.simulator, loop.simulator.robot, 0.02
    line = subdivide(
        np.vstack((world.pose[:2], loop.planner.plan(world.pose, goal, 0).points)), 0.01
    )
    ahead = max(1.5 * robot.radius, 0.25 * robot.max_speed)
    target, command, there = 0, STILL, False
    for tick in range(int((len(line) * 0.03 / robot.max_speed + 20) / dt)):
        if tick % round(1 / (dt * world.settings.odometry_rate(world.robot))) == 0:
            pose = world.odometry()[0]
        while target < len(line) - 1 and math.dist(line[target], pose[:2]) < ahead:
            target += 1
        x, y, _ = pose.inverse().compose(Pose(*line[target]))
        there |= target == len(line) - 1 and math.hypot(x, y) < 0.015
        angle = wrap(goal.yaw - pose.yaw) if there else math.atan2(y, x)
        if there and abs(angle) < 0.02 and command == STILL:
            return True, line
        if there or abs(angle) > 1:
            wanted = Velocity(turn=0 if abs(angle) < 0.02 else 2 * angle)
        else:
            left = math.hypot(x, y) + 0.01 * (len(line) - 1 - target)
            speed = min(robot.max_speed, approach(left, 0.8 * robot.max_accel, 0.1))
            wanted = Velocity(speed, 0, speed * 2 * y / (x * x + y * y))
        command = within_limits(robot, command, wanted, dt)
        world.command(command)
        loop.log.append((world.time, *world.pose, world.velocity.speed, *command))
        world.advance(dt)
    return False, line


def drive(case, follower="smooth", base=""):
    run, yardstick = scenario(case)
    robot, goal = run.robot, run.goal
    began = time.process_time()
    sim = SimSettings.from_values({"seed": case.seed, **BASES[base]})
    loop = Loop(run, sim, DriverSettings(follow="cells" if follower == "cells" else "smooth"))
    if follower == "pure pursuit":
        arrived, line = pure_pursuit(loop, goal)
    else:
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


def main(data, count=1000):
    chosen = cases(Path(data), int(count))
    print(
        "| Follower | Arrived | Runs with contact | Worst goal error | Dithered | Over a limit "
        "| Burger time / limit | Worst RMS, Burger | Worst RMS, Jackal |\n" + "|---" * 9 + "|"
    )
    with ProcessPoolExecutor() as pool:
        for base in BASES:
            # Our pure pursuit knows nothing of deadbands, so it is no fair baseline on that base.
            for follower in FOLLOWERS[: 2 if base == "ordinary base" else 3]:
                settings = [follower] * len(chosen), [base] * len(chosen)
                runs = list(pool.map(drive, chosen, *settings, chunksize=10))
                print(row(follower + (base and f", {base}"), runs), flush=True)
                if follower == "smooth" and not base:
                    pace = [r.seconds / r.cpu_seconds for r in runs]
    print(
        f"\nTimes real time, set-up included: median {np.median(pace):.0f}, least {min(pace):.0f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
