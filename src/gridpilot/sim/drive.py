"""One simulated drive, from its goal to its report."""

from __future__ import annotations

from collections.abc import Callable

from gridpilot.geometry import Goal
from gridpilot.sim.cap import Cap, cap_of
from gridpilot.sim.loop import Loop
from gridpilot.sim.pace import pace_of
from gridpilot.sim.report import Report, verdict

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
    arrived, reason = verdict(navigator, world.pose)
    extra = pace_of(loop.log, caps, navigator)
    if arrived and race_from is not None:
        rows = loop.log[race_from:]
        extra["race_time_s"] = round(rows[-1][0] - rows[0][0], 3)
        extra |= pace_of(rows, caps[-len(rows) :], navigator, "race_")
    if arrived and mission.unknown and not mission.explore:
        from gridpilot.sim.known import with_map_known  # a drive with a map needs none of this

        extra |= with_map_known(loop, goal, raced, race_from)
    gap = world.min_clearance
    return Report(arrived, reason, goal, world.contacts, gap, loop.log, extra, race_from)
