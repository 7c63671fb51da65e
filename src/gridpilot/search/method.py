"""From settings and a map to the search that runs: the one place where a kernel is chosen."""

from __future__ import annotations

from typing import NamedTuple

from gridpilot.errors import BadInput
from gridpilot.grid.grid import Grid
from gridpilot.search._astar import AStar
from gridpilot.search._bfs import BreadthFirstSearch
from gridpilot.search._dfs import DepthFirstSearch
from gridpilot.search._jps import JumpPointSearch
from gridpilot.search._kernel import SearchKernel
from gridpilot.search._tree_dfs import TreeDepthFirstSearch
from gridpilot.search._wall_follower import WallFollower
from gridpilot.search.moves import offsets
from gridpilot.search.priority import BEST_HEURISTIC, Priority
from gridpilot.search.settings import HAND_RULES, TREE_SEARCH_TRIES, SearchSettings
from gridpilot.search.trace import PATH_STACK, PRIORITY_QUEUE, QUEUE, STACK

NO_LIMIT = 2**62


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
    move_set = "4" if grid.thin_walls else settings.move_set
    shape, directions = grid.shape, settings.directions
    moves = offsets(directions, grid.thin_walls)

    def method(frontier_kind: str, kernel: SearchKernel, *more: object) -> Method:
        return Method(algorithm, frontier_kind, move_set, (), kernel, *more)  # type: ignore[arg-type]

    if algorithm in HAND_RULES:
        # The four directions from the first, clockwise for the right hand.
        compass = "NESWNES" if algorithm == "right-hand" else "NWSENWS"
        facing = compass.index(directions[0])
        turns = offsets(compass[facing : facing + 4], grid.thin_walls)
        return method("", WallFollower(shape, turns))
    if algorithm == "bfs":
        return method(QUEUE, BreadthFirstSearch(shape, moves))
    if algorithm == "dfs" and settings.cycle_check == "visited":
        return method(PATH_STACK, DepthFirstSearch(shape, moves))
    if algorithm == "dfs":
        kernel = TreeDepthFirstSearch(shape, moves, settings.cycle_check)
        return method(STACK, kernel, None, TREE_SEARCH_TRIES + grid.occupancy.size)
    astar = (
        JumpPointSearch(shape) if algorithm == "jps" and move_set == "8" else AStar(shape, moves)
    )
    priority = Priority(BEST_HEURISTIC[move_set], newest_first=True, bucket=astar.bucket)
    return method(PRIORITY_QUEUE, astar, priority)
