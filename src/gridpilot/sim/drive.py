"""One simulated drive, from its goal to its report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gridpilot.failures import NavigationError
from gridpilot.geometry import Goal
from gridpilot.grid.grid import Grid
from gridpilot.missions.explorer import Explorer, optimistic_planner
from gridpilot.missions.mapless import WALKED
from gridpilot.missions.race import quickest
from gridpilot.navigation.snapshot import State
from gridpilot.sim.loop import Loop
from gridpilot.sim.report import Report

WATCH_EVERY = 0.1  # simulated seconds


def drive(loop: Loop, goal: Goal, watch: Callable[[Loop], None] = lambda loop: None) -> Report:
    """Drive to a goal. A drive without a map is set beside the same drive with one."""
    mission, world = loop.planner.mission, loop.simulator
    ticks_per_watch = max(round(WATCH_EVERY / loop.dt), 1)
    race_from = None
    loop.go(goal)
    while not loop.done:
        loop.tick()
        # In a race, the first path that ends in an arrival is the timed run.
        if mission.race and race_from is None and (path := loop.navigator.path) and path.final:
            race_from = len(loop.log) - 1
        if len(loop.log) % ticks_per_watch == 0 or loop.done:
            watch(loop)
    arrived, extra = loop.status.state is State.ARRIVED, {}
    if arrived and race_from is not None:
        extra["race_time_s"] = round(loop.log[-1][0] - loop.log[race_from][0], 3)
    if arrived and mission.unknown and not mission.explore:
        extra |= _with_map(loop, goal)
    reason, gap = loop.status.reason, world.min_clearance
    return Report(arrived, reason, goal, world.contacts, gap, loop.log, extra, race_from)


def _with_map(mapless: Loop, goal: Goal) -> dict[str, Any]:
    """The time and distance of solving first and then driving."""
    scenario, search, mission = mapless.scenario, mapless.planner.search, mapless.planner.mission
    settings = replace(mapless.navigator.settings, unknown=False)
    if search.algorithm in WALKED and not mission.race:
        settings = replace(settings, follow="cells")
    world = mapless.simulator  # a robot that drifts needs its lidar with a map too
    flaws = replace(world.settings, lidar=world.settings.lidar or world.drifts)
    loop = Loop(scenario, flaws, settings, search)
    loop.send_masks(mapless.masks)
    if mission.race:
        grid = scenario.grid
        walls = Grid.from_array(grid.blocked(), grid.resolution, grid.origin)
        explorer = Explorer(optimistic_planner(walls, scenario.robot))
        explorer.planner.set_keepout(loop.navigator.perception.zones.keepout)
        try:
            loop.navigator.follow(quickest(explorer, scenario.start, goal, mission.pitch))
        except NavigationError:
            return {}
    else:
        loop.go(goal)
    if loop.run().state is not State.ARRIVED:
        return {}
    return {
        "known_time_s": round(loop.log[-1][0], 3),
        "known_distance_m": round(loop.simulator.distance, 4),
    }
