"""The run with the map known, which a run without one is set beside."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from gridpilot.failures import NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Grid
from gridpilot.missions.explorer import Explorer, optimistic_planner
from gridpilot.missions.mapless import is_walked
from gridpilot.missions.race import quickest_first
from gridpilot.navigation.snapshot import State
from gridpilot.planning.path import CellPath
from gridpilot.sim.loop import Loop
from gridpilot.sim.scenario import Scenario


class Run(NamedTuple):
    seconds: float
    metres: float


def with_map_known(
    mapless: Loop, goal: Goal, raced: CellPath | None, race_from: int | None
) -> dict[str, float]:
    """A report's keys for the same drive with the map; none if that does not arrive.

    After a race, it is the timed run that is compared: `raced`, from that row of the log on.
    """
    facts = {}
    if raced:
        rows = mapless.log[race_from:]
        metres = sum(math.dist(a[1:3], b[1:3]) for a, b in pairwise(rows))
        race = Run(round(rows[-1][0] - rows[0][0], 3), round(metres, 4))
        run = _known_race(mapless, goal, Pose(*rows[0][1:4]), raced, race)
        if run and run.seconds > race.seconds:  # the race, too, was run on a known route
            facts["separate_known_time_s"], run = run.seconds, race
    else:
        loop = _with_map(mapless, mapless.scenario)
        loop.go(goal)
        run = _finish(loop)
    return {**facts, "known_time_s": run.seconds, "known_distance_m": run.metres} if run else {}


def _known_race(mapless: Loop, goal: Goal, start: Pose, raced: CellPath, race: Run) -> Run | None:
    """The quickest run found with the map, from the race's `start`, with what the base has learnt.

    The route that is estimated to be quickest is driven first. If that is slower than the `race`,
    the path that was `raced` and the other routes follow, until one is not.
    """
    scenario, best = mapless.scenario._replace(start=start, told=True), None
    for path in _routes(mapless, goal, raced):
        loop = _with_map(mapless, scenario)
        loop.navigator.base.learn_from(mapless.navigator.base)
        loop.navigator.localization.odometry.period = mapless.navigator.base.odometry_period
        loop.navigator.follow(path)
        best = min(filter(None, (best, _finish(loop))), default=None)
        if best and best.seconds <= race.seconds:
            break
    return best


def _routes(mapless: Loop, goal: Goal, raced: CellPath) -> Iterator[CellPath]:
    grid, robot = mapless.scenario[:2]
    walls = Grid.from_array(grid.blocked(), grid.resolution, grid.origin)
    explorer = Explorer(optimistic_planner(walls, robot), pace=mapless.planner.pace)
    explorer.planner.set_keepout(mapless.navigator.perception.zones.keepout)
    try:
        paths = quickest_first(
            explorer, mapless.scenario.start, goal, mapless.planner.mission.pitch
        )
    except NavigationError:
        return
    yield from (paths[0], raced, *paths[1:])


def _with_map(mapless: Loop, scenario: Scenario) -> Loop:
    search, world = mapless.planner.search, mapless.simulator
    settings = replace(mapless.navigator.settings, unknown=False)
    if is_walked(search) and not mapless.planner.mission.race:
        settings = replace(settings, follow="cells")
    # A robot that drifts needs its lidar with a map too.
    flaws = replace(world.settings, lidar=world.settings.lidar or world.drifts)
    loop = Loop(scenario, flaws, settings, search)
    loop.send_masks(mapless.masks)
    loop.after_tick = mapless.after_tick
    return loop


def _finish(loop: Loop) -> Run | None:
    if loop.run().state is not State.ARRIVED:
        return None
    return Run(round(loop.log[-1][0], 3), round(loop.simulator.distance, 4))
