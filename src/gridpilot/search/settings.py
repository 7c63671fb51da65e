"""What can be chosen about a search."""

from __future__ import annotations

from dataclasses import dataclass

from gridpilot.errors import BadInput
from gridpilot.search.moves import MOVE_SETS, ordered_moves
from gridpilot.settings import Settings, setting

HAND_RULES = ("right-hand", "left-hand")
ALGORITHMS = ("bfs", "dfs", "astar", "jps", *HAND_RULES)
CYCLE_CHECKS = ("visited", "path", "frontier", "promote")
TREE_SEARCH_TRIES = 100_000  # without a visited set a search may never end


@dataclass(frozen=True)
class SearchSettings(Settings):
    algorithm: str = setting("bfs", "The search", choices=ALGORITHMS, live=True)
    moves: str = setting(
        "auto",
        "The moves from a cell; auto is 8 for jps and otherwise 4",
        choices=("auto", *MOVE_SETS),
        live=True,
    )
    order: str = setting(
        "NESW",
        "The order of trying directions: letters, a list such as N,NE,E,... or random",
        live=True,
    )
    seed: int = setting(0, "The seed of everything random", low=0, live=True)
    cycle_check: str = setting(
        "visited", "How dfs avoids going in circles", choices=CYCLE_CHECKS, live=True
    )
    max_tries: int = setting(
        0,
        "Give up after taking this many cells; 0 is no limit, but for a cycle check other than "
        f"visited it is {TREE_SEARCH_TRIES:,} more than the map has cells",
        low=0,
        high=2**31 - 1,
        live=True,
    )
    allow_unknown: bool = setting(False, "Let routes cross unknown cells")

    def __post_init__(self) -> None:
        if type(self.moves) is int:
            object.__setattr__(self, "moves", str(self.moves))
        super().__post_init__()
        if self.algorithm in HAND_RULES and self.moves == "knight":
            raise BadInput(f"the {self.algorithm} rule cannot follow a wall with knight moves")
        ordered_moves(self.move_set, self.order)

    @property
    def move_set(self) -> str:
        """The moves that the search really makes: "4", "8" or "knight"."""
        if self.algorithm in HAND_RULES:
            return "4"
        if self.moves == "auto":
            return "8" if self.algorithm == "jps" else "4"
        return self.moves

    @property
    def directions(self) -> list[str]:
        """The names of the moves, in the order in which they are tried."""
        return ordered_moves(self.move_set, self.order, self.seed)
