"""Runs one search for the page, within limits, and puts its outcome into a message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from gridpilot.errors import BadInput, GoingInCircles, NoPath, OutOfTries, SearchFailed
from gridpilot.grid.grid import UNKNOWN, Grid
from gridpilot.search.own.function import OwnCodeError
from gridpilot.search.planner import Planner
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.search.summary import Crashed, crashed, summary_of
from gridpilot.view.scene import maze_cell
from gridpilot.web.workbench.search_replay import Replay, flat_indexes

Outcome = Route | SearchFailed
Message = dict[str, Any]

LARGE_MAP = 500_000  # cells; on a larger one the route is sent before the search is traced
# The most cells that a replay covers. The second is for dfs without a visited set, which records
# up to ten events for each.
MOST_TRACED, MOST_TRACED_IN_A_TREE = 4_200_000, 800_000
MOST_OWN_TRIES = 500_000  # a search in Python needs about 1 kB for each
LARGE_OWN_MAP = 40_000  # cells; below this the usual limit of tries is the lower one


def results(grid: Grid, settings: SearchSettings) -> Iterator[tuple[Message, Replay | None]]:
    """The result of a search, and its replay. On a large map, first the result alone.

    Raises BadInput if the search cannot be run on this maze.
    """
    if grid.start is None or not grid.goals:
        raise BadInput("place the start and the goal")
    if settings.is_own and grid.occupancy.size > LARGE_OWN_MAP * (4 if grid.thin_walls else 1):
        settings = replace(settings, max_tries=MOST_OWN_TRIES)
    # These two would take as long again, and their traces have limits of their own.
    runs_once = settings.is_own or settings.algorithm == "iddfs"
    if runs_once or grid.occupancy.size <= LARGE_MAP:
        traced = _search(grid, settings, trace=True)
        message = _message(grid, settings, traced)
        if settings.is_own and isinstance(traced, OutOfTries) and traced.explored >= MOST_OWN_TRIES:
            message["notes"].append("that is this page's limit; `gridpilot solve` goes on longer")
    else:
        message = _message(grid, settings, _search(grid, settings, trace=False))
        yield message, None
        most = MOST_TRACED if settings.cycle_check == "visited" else MOST_TRACED_IN_A_TREE
        if message["explored"] > most:
            settings = replace(settings, max_tries=most)
            note = f"the picture and the replay show only the first {most:,} cells explored"
            message = message | {"notes": [*message["notes"], note]}
        traced = _search(grid, settings, trace=True)
    if not (traced.trace and traced.trace.steps):
        yield message | {"steps": 0}, None
        return
    replay = Replay(grid, traced.trace, traced.explored)
    yield message | replay.ending(), replay


def _search(grid: Grid, settings: SearchSettings, trace: bool) -> Outcome:
    assert grid.start is not None
    try:
        return Planner(grid, **asdict(settings)).plan(grid.start, grid.goals, trace)
    except SearchFailed as failure:
        return failure.with_traceback(None)  # which would keep the planner's memory
    except OwnCodeError as error:
        return crashed(settings, error)
    except BadInput as error:  # name the setting as the page does
        raise BadInput(str(error).replace("allow_unknown", '"Cross unknown cells"')) from None


def _message(grid: Grid, settings: SearchSettings, outcome: Outcome) -> Message:
    """The keys of `solve --json`, with the route as indexes of the grid's cells."""
    message = summary_of(outcome) | {"notes": list(outcome.notes)}
    if isinstance(outcome, Route):
        return message | {"route": flat_indexes(outcome.cells, grid.shape)}
    was_stopped = isinstance(outcome, OutOfTries | GoingInCircles)
    return message | {"why": _why(grid, settings, outcome), "was_stopped": was_stopped}


def _why(grid: Grid, settings: SearchSettings, failure: SearchFailed) -> str:
    """Why there is no route, for a student."""
    if isinstance(failure, Crashed):
        return re.sub("^failed:", "your search failed:", str(failure))
    if isinstance(failure, GoingInCircles) or not isinstance(failure, NoPath):
        return str(failure)
    assert grid.start is not None
    start, goals = maze_cell(grid, grid.start), [maze_cell(grid, goal) for goal in grid.goals]
    goal = f"the goal {goals[0]}" if len(goals) == 1 else f"any of the {len(goals)} goals"
    if failure.move_set == "knight":
        why = f"no series of knight's moves leads from the start {start} to {goal}."
    elif _leads_through_unknown(grid, settings):
        why = f"every way from the start {start} to {goal} crosses unknown cells."
    else:
        why = f"walls cut the start {start} off from {goal}."
    if failure.algorithm == "bidirectional":
        return f"{why} One half of the search ran out of cells before it met the other."
    if failure.frontier_kind:
        return f"{why} The search explored all that it could reach."
    return why


def _leads_through_unknown(grid: Grid, settings: SearchSettings) -> bool:
    if settings.allow_unknown or grid.occupancy.min() != UNKNOWN:
        return False
    return isinstance(_search(grid, SearchSettings("bfs", allow_unknown=True), trace=False), Route)
