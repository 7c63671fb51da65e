"""One simulated drive, from its goal to its report."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from gridpilot.geometry import Goal, Pose
from gridpilot.navigation.snapshot import State
from gridpilot.planning.path import CellPath
from gridpilot.sim.cap import Cap, cap_of
from gridpilot.sim.known import Run, known_drive, known_race
from gridpilot.sim.loop import Loop
from gridpilot.sim.pace import pace_of
from gridpilot.sim.report import Report

WATCH_EVERY = 0.1  # simulated seconds


def drive(loop: Loop, goal: Goal, watch: Callable[[Loop], None] = lambda loop: None) -> Report:
    """Drive to a goal. A drive without a map is set beside the same drive with one."""
    mission, world, navigator = loop.planner.mission, loop.simulator, loop.navigator
    ticks_per_watch = max(round(WATCH_EVERY / loop.dt), 1)
    race_from = raced = None
    caps: list[Cap] = []  # one for each new row of the log
    loop.go(goal)
    while not loop.done:
        loop.tick()
        caps.append(cap_of(navigator))
        # In a race, the first path that ends in an arrival is the timed run.
        if mission.race and not raced and (path := navigator.path) and path.final:
            race_from, raced = len(loop.log) - 1, path
        if len(loop.log) % ticks_per_watch == 0 or loop.done:
            watch(loop)
    arrived, extra = loop.status.state is State.ARRIVED, pace_of(loop.log, caps, navigator)
    if arrived and raced and race_from is not None:
        extra |= _race(loop, goal, raced, caps[race_from - len(loop.log) :])
    elif arrived and mission.unknown and not mission.explore:
        extra |= _known(known_drive(loop, goal))
    reason, gap = loop.status.reason, world.min_clearance
    return Report(arrived, reason, goal, world.contacts, gap, loop.log, extra, race_from)


def _race(loop: Loop, goal: Goal, raced: CellPath, caps: Sequence[Cap]) -> dict[str, Any]:
    rows = loop.log[-len(caps) :]
    metres = sum(math.dist(a[1:3], b[1:3]) for a, b in pairwise(rows))
    race = Run(round(rows[-1][0] - rows[0][0], 3), round(metres, 4))
    facts = {"race_time_s": race.seconds, **pace_of(rows, caps, loop.navigator, "race_")}
    if loop.planner.mission.unknown and not loop.planner.mission.explore:
        known = known_race(loop, goal, Pose(*rows[0][1:4]), raced, race)
        if known and known.seconds > race.seconds:  # the race, too, was run on a known route
            facts["separate_known_time_s"], known = known.seconds, race
        facts |= _known(known)
    return facts


def _known(run: Run | None) -> dict[str, Any]:
    return {"known_time_s": run.seconds, "known_distance_m": run.metres} if run else {}
