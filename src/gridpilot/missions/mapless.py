"""The mission of a robot that starts without a map."""

from __future__ import annotations

from gridpilot.geometry import Goal
from gridpilot.missions.explorer import Explorer
from gridpilot.missions.frontier import see_everything
from gridpilot.missions.mission import Mission
from gridpilot.missions.race import quickest, see_proposals
from gridpilot.missions.settings import MissionSettings
from gridpilot.missions.walk import walk_search
from gridpilot.search.settings import HAND_RULES, SearchSettings

WALKED = ("dfs", *HAND_RULES)  # the searches that a robot can drive as they happen


def find_goal(
    explorer: Explorer, goal: Goal, search: SearchSettings, settings: MissionSettings
) -> Mission:
    """Explore first if asked to, then find the goal, and then race to it if asked to."""
    start, radius = explorer.pose, explorer.robot.radius
    if settings.explore:
        yield from see_everything(explorer)
    if search.algorithm in WALKED:
        yield from walk_search(explorer, goal, search, settings.pitch or 3 * radius)
    if settings.race:
        yield from explorer.go(goal, until=lambda: explorer.pose.distance(goal) < radius / 2)
        yield from see_proposals(explorer, start, goal, settings.pitch)
        yield from explorer.go(Goal(*start), until=lambda: False)
        yield quickest(explorer, start, goal, settings.pitch)
        while not explorer.path_wanted:  # only if the route turns out to be shut after all
            yield None
    yield from explorer.go(goal)
