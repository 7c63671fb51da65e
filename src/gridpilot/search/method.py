"""From settings and a map to the search that runs: the one place where a kernel is chosen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gridpilot.errors import BadInput
from gridpilot.grid.grid import Grid
from gridpilot.search._astar import AStar
from gridpilot.search._best_first import BestFirstSearch
from gridpilot.search._bfs import BreadthFirstSearch
from gridpilot.search._bidirectional import BidirectionalSearch
from gridpilot.search._dfs import DepthFirstSearch
from gridpilot.search._iddfs import IterativeDeepening
from gridpilot.search._jps import JumpPointSearch
from gridpilot.search._kernel import SearchKernel
from gridpilot.search._tree_dfs import TreeDepthFirstSearch
from gridpilot.search._wall_follower import WallFollower
from gridpilot.search.moves import offsets
from gridpilot.search.priority import BEST_HEURISTIC, Priority, overestimates, priority_of
from gridpilot.search.settings import (
    DEEPENING_TRIES,
    GUIDED,
    HAND_RULES,
    TREE_SEARCH_TRIES,
    SearchSettings,
)
from gridpilot.search.trace import PATH_STACK, PRIORITY_QUEUE, QUEUE, STACK

NO_LIMIT = 2**62


class Engine(NamedTuple):
    """A kernel, its kind of frontier and that frontier's rule, and its default `max_tries`."""

    kernel: SearchKernel
    frontier_kind: str
    priority: Priority | None = None
    max_tries: int = NO_LIMIT


class Method(NamedTuple):
    """A search, ready for a map's walls. The first four fields go into each Route or failure.

    Attributes:
        algorithm: its name, which is never "auto".
        frontier_kind: as in a Trace.
        move_set: the moves that it really makes: "4", "8" or "knight".
        notes: remarks for the user, such as that the route may not be the cheapest.
        max_tries: its budget, unless the settings give one.
    """

    algorithm: str
    frontier_kind: str
    move_set: str
    notes: tuple[str, ...]
    kernel: SearchKernel
    priority: Priority | None = None
    max_tries: int = NO_LIMIT


def choose_method(settings: SearchSettings, grid: Grid) -> Method:
    """Raises BadInput for moves that the map does not allow."""
    if grid.thin_walls and settings.moves == "8":
        raise BadInput(
            "8 moves are not possible in a maze of posts and walls, where every diagonal from "
            "cell to cell would hit a post; use 4 moves"
        )
    algorithm = settings.algorithm
    if algorithm == "auto":
        algorithm = "bfs" if grid.costs is None and not settings.guidance else "astar"
    move_set = "4" if grid.thin_walls else settings.move_set
    if settings.is_own:  # our A* holds its walls, and checks its answers
        referee = SearchSettings(moves=settings.moves, order=settings.order, seed=settings.seed)
        return Method(algorithm, "", move_set, (), _engine("astar", move_set, referee, grid).kernel)
    kernel, frontier_kind, priority, max_tries = _engine(algorithm, move_set, settings, grid)
    notes = tuple(_notes(algorithm, move_set, settings, grid))
    return Method(algorithm, frontier_kind, move_set, notes, kernel, priority, max_tries)


def _engine(algorithm: str, move_set: str, settings: SearchSettings, grid: Grid) -> Engine:
    shape, directions = grid.shape, settings.directions
    moves = offsets(directions, grid.thin_walls)
    if algorithm in HAND_RULES:
        # The four directions from the first, clockwise for the right hand.
        compass = "NESWNES" if algorithm == "right-hand" else "NWSENWS"
        facing = compass.index(directions[0])
        turns = offsets(compass[facing : facing + 4], grid.thin_walls)
        return Engine(WallFollower(shape, turns), "")
    if algorithm == "bfs":
        return Engine(BreadthFirstSearch(shape, moves), QUEUE)
    if algorithm == "dfs" and settings.cycle_check == "visited":
        return Engine(DepthFirstSearch(shape, moves), PATH_STACK)
    if algorithm == "dfs":
        tries = TREE_SEARCH_TRIES + grid.occupancy.size
        return Engine(TreeDepthFirstSearch(shape, moves, settings.cycle_check), STACK, None, tries)
    if algorithm == "iddfs":
        return Engine(IterativeDeepening(shape, moves), PATH_STACK, None, DEEPENING_TRIES)

    best = BEST_HEURISTIC[move_set]
    heuristic = best if settings.heuristic == "auto" else settings.heuristic
    rule = priority_of(algorithm, heuristic, settings.weight)
    if algorithm == "bidirectional":
        return Engine(BidirectionalSearch(shape, moves, rule), PRIORITY_QUEUE, rule)
    if grid.costs is not None or rule != priority_of("astar", best):
        return Engine(BestFirstSearch(shape, moves, rule), PRIORITY_QUEUE, rule)
    jumps = algorithm == "jps" and not _why_no_jumps(move_set, settings, grid)
    astar = JumpPointSearch(shape) if jumps else AStar(shape, moves)
    return Engine(astar, PRIORITY_QUEUE, rule._replace(bucket=astar.bucket))


def _why_no_jumps(move_set: str, settings: SearchSettings, grid: Grid) -> str:
    if grid.thin_walls:
        return "a maze of posts and walls has no diagonals"
    if move_set != "8":
        return "jumps need 8 moves"
    if grid.costs is not None:
        return "a jump would pass over terrain costs"
    if settings.weight != 1 or settings.heuristic not in ("auto", "octile"):
        return "jumps need the octile heuristic and a weight of 1"
    return ""


def _notes(algorithm: str, move_set: str, settings: SearchSettings, grid: Grid) -> Iterator[str]:
    """Where the search is not what was asked for, or its route may not be the cheapest."""
    if algorithm == "jps" and (reason := _why_no_jumps(move_set, settings, grid)):
        yield f"jps ran as astar with {move_set} moves, since {reason}"
    if algorithm in HAND_RULES and settings.moves == "8":
        yield f"the {algorithm} rule makes 4 moves, not 8"
    yield from settings.notes(algorithm, weighted=grid.costs is not None)
    if "weight" in GUIDED.get(algorithm, ()) and overestimates(settings.heuristic, move_set):
        yield (
            f"the {settings.heuristic} heuristic overestimates with {move_set} moves, "
            "so the route may not be the cheapest"
        )
