"""The closed loop with seeded faults on every channel, and a record of the truth to judge it by."""

import heapq
import itertools
import math
import random
from dataclasses import replace

import numpy as np

from gridpilot.geometry import Pose, Velocity
from gridpilot.sim.loop import Loop

ODOMETRY_FAULTS = (
    "absent",
    "late",
    "replayed",
    "repeated",
    "restamped",
    "reordered",
    "lossy",
    "jump",
    "restart",
    "spike",
    "absurd twist",
    "absurd stamp",
    "nan",
    "clock step",
)
SCAN_FAULTS = "absent", "late", "repeated", "restamped", "reordered", "blind", "junk", "malformed"
ABSURD = 1e300, -1e300, 125.0, 1e9


class Channel:
    """Delivers each message at the time that it is given."""

    def __init__(self):
        self._queue, self._order = [], itertools.count()
        self.fault, self.until, self.size = None, 0.0, 0.0
        self.sent = []

    def put(self, time, *message):
        heapq.heappush(self._queue, (time, next(self._order), message))

    def due(self, now):
        while self._queue and self._queue[0][0] <= now + 1e-9:
            yield heapq.heappop(self._queue)[2]

    def active(self, now):
        return self.fault if now < self.until else None


class FaultyLoop(Loop):
    """A loop whose messages pass through channels that can be spoilt.

    Attributes:
        odometry_from, scan_from: the true time of the newest real measurement that was delivered.
        paused_for: wall time that has passed while the clock stood still.
    """

    def __init__(self, seed, *args, **options):
        self.rng = rng = random.Random(seed)
        self.odometry, self.scans, self.results, self.requests = (Channel() for _ in range(4))
        self.skew, self.latency = rng.choice((0, 0.4, 3600, 1.8e9)), rng.choice((0, 0, 0.05, 0.3))
        self.shift = Pose()
        self.odometry_from = self.scan_from = self.paused_for = 0.0
        self.accepted = []
        super().__init__(*args, **options)
        self.navigator.localization.odometry.clock.forget()
        step = self.navigator.step
        self.navigator.step = lambda now, wall: self._deliver() or step(now, wall + self.paused_for)

    def spoil(self, channel, fault):
        rng, now = self.rng, self.simulator.time
        channel.fault, channel.until = fault, now + rng.choice((0.05, 0.2, 0.6, 2.0, 4.0))
        channel.size = rng.choice((0.1, 0.3, 1.0, 2.0))
        if channel is self.odometry and fault == "jump":
            angle = rng.uniform(0, math.tau)
            jump = Pose(0.5 * math.cos(angle), 0.5 * math.sin(angle))
            self.shift = jump.compose(self.shift)
        elif channel is self.odometry and fault == "restart":
            self.shift = self.simulator.odometry()[0].inverse()
        elif fault == "clock step":
            self.skew += rng.choice((0.1, 1.0, 60.0)) * (
                rng.choice((-1, 1)) if self.skew > 99 else 1
            )

    def pause(self, seconds):
        """The simulation stands still. Returns the commands that were sent meanwhile."""
        commands = []
        for _ in range(round(seconds / 0.04)):
            self.paused_for += 0.04
            commands.append(self.navigator.step(self.simulator.time, self.simulator.time))
            if commands[-1] is not None:
                self.simulator.command(commands[-1])
        return commands

    def send_odometry(self, now, pose, twist):
        channel, rng, fault = self.odometry, self.rng, self.odometry.active(now)
        stamp, pose, arrival, real = now + self.skew, self.shift.compose(pose), now, now
        if fault not in ("repeated", "restamped") or not channel.sent:
            channel.sent.append((real, stamp, pose, twist))
        if fault == "absent" or (fault == "lossy" and rng.random() < 0.6):
            return
        if fault == "late":
            arrival += channel.size
        elif fault == "reordered":
            arrival += rng.uniform(0, 0.15)
        elif fault == "replayed":
            old = (each for each in reversed(channel.sent) if each[0] <= now - channel.size)
            real, stamp, pose, twist = next(old, channel.sent[0])
        elif fault == "repeated":
            real, stamp, pose, twist = channel.sent[-1]
        elif fault == "restamped":
            real, _, pose, twist = channel.sent[-1]
        elif fault == "absurd twist" and rng.random() < 0.3:
            twist = Velocity(*rng.sample((rng.choice(ABSURD), 0.0, 0.0), 3))
        elif fault in ("spike", "absurd stamp", "nan"):
            channel.until, real = now, -math.inf
            if fault == "absurd stamp":
                stamp, real = stamp + rng.choice((-1e5, -1.0, 1.0, 1e5)), now
            else:
                value = math.nan if fault == "nan" else rng.choice((0.5, 2.0, *ABSURD))
                pose = Pose(*np.add(pose, rng.sample((value, 0, 0), 3)).tolist())
        channel.put(arrival, real, stamp, pose, twist)

    def send_scan(self, scan):
        channel, rng, now = self.scans, self.rng, self.simulator.time
        fault, arrival, real = channel.active(now), now, now
        scan = replace(scan, stamp=scan.stamp + self.skew)
        if fault in ("repeated", "restamped") and channel.sent:
            real, old = channel.sent[-1]
            scan = old if fault == "repeated" else replace(old, stamp=scan.stamp)
        else:
            channel.sent.append((now, scan))
        if fault == "absent":
            return
        if fault in ("late", "reordered"):
            arrival += channel.size if fault == "late" else rng.uniform(0, 0.3)
        elif fault == "blind":
            nothing = np.full_like(scan.ranges, rng.choice((0, math.nan, math.inf)))
            scan, real = replace(scan, ranges=nothing), -math.inf
        elif fault == "junk":
            scan = replace(scan, ranges=scan.ranges.copy())
            scan.ranges[rng.randrange(7) :: 7] = rng.choice((0, -1, math.nan, -math.inf, 3e38))
        elif fault == "malformed":
            field = rng.choice(("angle_min", "angle_step", "range_min", "range_max"))
            scan, real = replace(scan, **{field: math.nan}), -math.inf
        channel.put(arrival, real, scan)

    def send_accepted(self, goal_id, goal):
        self.accepted.append(goal_id)
        self.results.put(self.simulator.time + self.latency, Loop.send_accepted, goal_id, goal)

    def send_result(self, result):
        self.results.put(self.simulator.time + self.latency, Loop.send_result, result)

    def send_request(self, request):
        self.requests.put(self.simulator.time + self.latency, Loop.send_request, request)

    def _deliver(self):
        now = self.simulator.time
        for real, *message in self.odometry.due(now):
            self.odometry_from = max(self.odometry_from, real)
            super().send_odometry(*message)
        for real, scan in self.scans.due(now):
            self.scan_from = max(self.scan_from, real)
            super().send_scan(scan)
        for send, *message in (*self.requests.due(now), *self.results.due(now)):
            send(self, *message)
