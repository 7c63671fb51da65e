"""One simulated drive from start to report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gridpilot.errors import GridpilotError
from gridpilot.exploring.explorer import RACING, WALKED, Explorer
from gridpilot.exploring.race import quickest
from gridpilot.exploring.scout import Scout
from gridpilot.geometry import Goal
from gridpilot.grid.grid import Grid
from gridpilot.navigation.status import ARRIVED
from gridpilot.sim.loop import Loop
from gridpilot.sim.report import Report

WATCH_EVERY = 0.1  # simulated seconds


def drive(loop: Loop, goal: Goal, watch: Callable[[Loop], None] = lambda loop: None) -> Report:
    """Drive to a goal. A drive without a map is set beside the same drive with one."""
    explorer, world = loop.router if isinstance(loop.router, Explorer) else None, loop.simulator
    race_began = None
    loop.go(goal)
    while not loop.done:
        loop.tick()
        if explorer and explorer.phase == RACING and race_began is None:
            race_began = loop.log[-1][0]
        if len(loop.log) % max(round(WATCH_EVERY / loop.dt), 1) == 0 or loop.done:
            watch(loop)
    arrived, extra = loop.status.state == ARRIVED, {}
    if arrived and race_began is not None:
        extra["race_time_s"] = round(loop.log[-1][0] - race_began, 3)
    if arrived and explorer and not explorer.aims.explore:
        extra |= _with_map(loop, explorer, goal)
    reason = loop.status.reason
    return Report(arrived, reason, goal, world.contacts, world.min_clearance, loop.log, extra)


def _with_map(blind: Loop, explorer: Explorer, goal: Goal) -> dict[str, Any]:
    """The time and distance of solving first and then driving."""
    scenario, settings = blind.scenario, replace(blind.driver.settings, unknown=False)
    if explorer.search.algorithm in WALKED and not explorer.aims.race:
        settings = replace(settings, follow="cells")
    loop = Loop(scenario, blind.simulator.settings, settings, explorer.search)
    if explorer.aims.race:
        grid, scout = scenario.grid, Scout(scenario.robot, loop.router.settings)
        scout.set_map(Grid.from_array(grid.blocked(), grid.resolution, grid.origin))
        try:
            loop.driver.follow(quickest(scout, scenario.start, goal, explorer.aims.pitch), 0.0)
        except GridpilotError:
            return {}
    else:
        loop.go(goal)
    if loop.run().state != ARRIVED:
        return {}
    return {
        "known_time_s": round(loop.log[-1][0], 3),
        "known_distance_m": round(loop.simulator.distance, 4),
    }
