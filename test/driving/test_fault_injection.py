"""Goals, cancels, maps and bad inputs at random moments. The promises must hold at every step.

GRIDPILOT_FAULT_SEEDS=5000 makes a longer campaign of it.
"""

import math
import os
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from closed_loop import room
from faulty_loop import ODOMETRY_FAULTS, SCAN_FAULTS, FaultyLoop

from gridpilot.geometry import STILL, Goal, Pose, wrap
from gridpilot.planning.path import CellPath
from gridpilot.robot.model import load_robot
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import SimSettings

RIM = (0, 0, 5, 0.05), (0, 3.95, 5, 4), (0, 0, 0.05, 4), (4.95, 0, 5, 4)
WALLS = *RIM, (1.6, 0, 1.7, 2.2), (3.2, 1.8, 3.3, 4)
DOORS = (1.6, 2.2, 1.7, 4), (3.2, 0, 3.3, 1.8), (2.3, 1.7, 2.6, 2.0)
SECONDS = 40


class Run:
    def __init__(self, seed):
        self.rng = rng = random.Random(f"run {seed}")
        self.robot = load_robot(rng.choice(("burger", "burger", "turtlebot4", "omni", "jackal")))
        flaws = {"odom_rate": rng.choice((10, 30, 50)), "delay": rng.choice((0, 0.1))}
        # The slightest drift gives odometry a frame of its own.
        sim = SimSettings(seed=seed, drift=rng.choice((0, 1e-6)), lidar=rng.random() < 0.5, **flaws)
        if seed % 5 == 4:
            sim = SimSettings.from_values({"realistic": True, "seed": seed, **flaws})
        scenario = Scenario(
            room(5, 4, *WALLS), self.robot, Pose(0.8, 0.8, rng.uniform(-3, 3)), None
        )
        self.loop = FaultyLoop(seed, scenario, sim)
        self.goals, self.ended, self.arrivals = {}, Counter(), 0
        self.last, self.standing_at = STILL, 0.0
        self.story = []
        self.hand = random.Random(f"pauses {seed}")

    def act(self):
        """One thing that a user or a fault might do."""
        rng, loop, world = self.rng, self.loop, self.loop.simulator
        quiet = world.time > max(loop.odometry.until, loop.scans.until) + 2.5
        what = rng.choices(
            ("goal", "cancel", "map", "speed", "empty path", "pause", "odometry", "scan"),
            (2 if loop.status.active else 12, 0.7, 1, 0.5, 0.2, 0.5, 6 * quiet, 3 * quiet),
        )[0]
        self.story.append(f"{world.time:.2f} s: {what} while {loop.status.state}")
        loop.navigator.manual.is_paused = self.hand.random() < 0.06
        if what == "goal":
            x = rng.choice((*[0.8, 2.4, 4.1] * 3, 1.65, math.nan, 1e300))
            y = rng.choice((0.8, 1.3, 3.1))
            self.go(Goal(x, y, rng.choice((None, rng.uniform(-3, 3)))))
        elif what == "cancel":
            loop.navigator.cancel()
        elif what == "map":
            x0, y0, x1, y1 = door = rng.choice(DOORS)
            near = math.dist(world.pose[:2], np.clip(world.pose[:2], (x0, y0), (x1, y1)))
            room_to_stop = self.robot.radius + self.robot.max_speed + 0.2
            world.set_map(grid := room(5, 4, *WALLS, *[door] * (near > room_to_stop)))
            loop.send_map(grid)
        elif what == "speed":
            limit = rng.choice((0, 0.5, 0.7)) * self.robot.max_speed
            loop.navigator.settings = replace(loop.navigator.settings, max_speed=limit)
        elif what == "empty path":
            loop.navigator.follow(CellPath(np.empty((0, 2))))
        elif what == "pause":
            assert not any(any(each or STILL) for each in loop.pause(1.0)[10:])
            self.last = None  # the next command takes up the speed that the robot still has
        elif what == "odometry":
            self.spoil_odometry(rng.choice(ODOMETRY_FAULTS))
        elif world.settings.lidar:
            loop.spoil(loop.scans, rng.choice(SCAN_FAULTS))

    def spoil_odometry(self, fault):
        loop = self.loop
        if fault == "replayed" and loop.simulator.velocity.speed < 0.1:
            return  # from a standing robot, it reads exactly like a clock that was set back
        if fault in ("jump", "restart"):
            # Odometry in the map's frame is taken at its word while the robot is idle, and a step
            # that the wheels could have made cannot be told from one that they did make.
            believed = not loop.simulator.drifts and loop.status.state != "driving"
            zero = loop.shift.compose(loop.simulator.odometry()[0]).distance(Pose())
            if believed or (fault == "restart" and zero < 0.5):
                return
        loop.spoil(loop.odometry, fault)

    def go(self, goal):
        self.goals[self.loop.go(goal)] = goal

    def tick(self):
        loop, robot, now = self.loop, self.robot, self.loop.simulator.time
        command = loop.tick() or STILL
        assert all(map(math.isfinite, command))
        assert command.speed + abs(command.turn) * robot.track / 2 <= robot.max_speed + 1e-9
        assert abs(command.turn) <= robot.max_turn_rate + 1e-9
        if command == STILL:
            self.standing_at = now
        else:
            self.check_fresh(now)
            if self.last is not None:
                gain = math.dist(command[:2], self.last[:2])
                assert gain <= robot.max_accel * max(loop.dt, 0.035) + 1e-9
        self.last = None if self.last is None and command == STILL else command
        while loop.navigator.outcomes:
            self.check_outcome(loop.navigator.outcomes.popleft())

    def check_fresh(self, now):
        """A standing robot's readings never change, so fresh stamps hide a fault until it moves."""
        loop = self.loop
        hidden = loop.odometry.fault == "restamped"
        setting_off = now - self.standing_at < 1.5  # 0.8 s of brisk commands, and gentle ones
        assert now - loop.odometry_from < 0.5 or (hidden and setting_off), loop.odometry.fault
        if loop.simulator.settings.lidar and loop.scans.fault != "restamped":
            assert now - loop.scan_from < 1.5, loop.scans.fault

    def check_outcome(self, outcome):
        self.ended[outcome.goal] += 1
        if outcome.state == "arrived":
            self.arrivals += 1
            goal, pose = self.goals[outcome.goal], self.loop.simulator.pose
            assert pose.distance(goal) < (0.1 if self.loop.simulator.settings.posts else 0.05)
            assert goal.yaw is None or abs(wrap(pose.yaw - goal.yaw)) < 0.1
            assert self.loop.simulator.velocity.speed < 0.01
        else:
            assert outcome.code

    def settle(self, seconds):
        for _ in range(round(seconds / self.loop.dt)):
            self.tick()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRIDPILOT_FAULT_SEEDS", 120))))
def test_the_promises_hold_whatever_happens(seed):
    run = Run(seed)
    loop = run.loop
    run.settle(1)
    while loop.simulator.time < SECONDS:
        run.act()
        run.settle(run.rng.choice((0, 0.05, 0.3, 1, 2)))

    # With the faults over and the robot placed, it must be as good as new.
    loop.navigator.manual.is_paused = False
    run.settle(7)
    loop.navigator.cancel()
    run.settle(2)
    loop.simulator.set_map(loop.scenario.grid)
    loop.send_map(loop.scenario.grid)
    loop.navigator.localization.place(loop.simulator.pose)
    run.go(Goal(4.1, 3.1, 1.0))
    run.settle(1)
    while not loop.done:
        run.tick()
        assert loop.simulator.time < SECONDS + 200
    assert loop.status.state == "arrived", loop.status
    assert run.ended == dict.fromkeys(loop.accepted, 1)
    assert loop.simulator.contacts == 0
