"""The mission of a robot that starts without a map."""

from __future__ import annotations

from gridpilot.missions.explorer import Explorer, Place
from gridpilot.missions.frontier import see_everything
from gridpilot.missions.mission import Mission
from gridpilot.missions.race import race
from gridpilot.missions.settings import MissionSettings
from gridpilot.missions.walk import walk_search
from gridpilot.search.settings import HAND_RULES, SearchSettings


def is_walked(search: SearchSettings) -> bool:
    """Whether a robot with no map drives this search as it happens."""
    return search.is_own or search.algorithm in ("dfs", *HAND_RULES)


def explore(explorer: Explorer, end: Place) -> Mission:
    """See all that can be reached, and then go to `end`."""
    yield from see_everything(explorer)
    yield from explorer.go(end)


def find_goal(
    explorer: Explorer, start: Place, goal: Place, search: SearchSettings, settings: MissionSettings
) -> Mission:
    """Explore first if asked to, then find the goal, and then race to it if asked to."""
    if settings.explore:
        yield from see_everything(explorer)
    if is_walked(search):
        yield from walk_search(explorer, goal, search, settings.pitch or 3 * explorer.robot.radius)
    if settings.race:
        yield from race(explorer, start, goal, settings.pitch)
    yield from explorer.go(goal)
