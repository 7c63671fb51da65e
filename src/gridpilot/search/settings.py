"""What can be chosen about a search."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gridpilot.errors import BadInput
from gridpilot.search.moves import MOVE_SETS, ordered_moves
from gridpilot.search.own.function import OwnAlgorithm
from gridpilot.search.priority import HEURISTICS
from gridpilot.settings import Settings, setting

HAND_RULES = ("right-hand", "left-hand")
GRAPH_ALGORITHMS = ("bfs", "dfs", "iddfs", "ucs", "bidirectional", "greedy", "astar")
ALGORITHMS = (*GRAPH_ALGORITHMS, "jps", *HAND_RULES)
ALIASES = {
    "breadth-first": "bfs",
    "depth-first": "dfs",
    "ids": "iddfs",
    "iterative-deepening": "iddfs",
    "dijkstra": "ucs",
    "uniform-cost": "ucs",
    "bidi": "bidirectional",
    "gbfs": "greedy",
    "best-first": "greedy",
    "greedy-best-first": "greedy",
    "a*": "astar",
    "a-star": "astar",
}
# Which searches use the settings that guide them to the goal, and those settings' defaults
GUIDED = {
    "greedy": ("heuristic",),
    "astar": ("heuristic", "weight"),
    "jps": ("heuristic", "weight"),
}
UNGUIDED = {"heuristic": "auto", "weight": 1.0}
COST_BLIND = ("bfs", "dfs", "iddfs", "greedy", *HAND_RULES)
CYCLE_CHECKS = ("visited", "path", "frontier", "promote")
TREE_SEARCH_TRIES = 100_000  # without a visited set a search may never end
DEEPENING_TRIES = 300_000_000  # a few seconds


def algorithm_named(name: str) -> str:
    """The algorithm that a name or an alias stands for. Raises BadInput."""
    plain = name.lower().replace("_", "-")
    plain = ALIASES.get(plain, plain)
    if plain != "auto" and plain not in ALGORITHMS:
        hint = "; for weighted A*, give astar a weight" if plain.startswith("w") else ""
        hint += "; flood fill is run by `gridpilot mouse MAZE`" * plain.startswith("flood")
        raise BadInput(
            f"algorithm must be one of auto, {', '.join(ALGORITHMS)} or FILE.py:FUNCTION, "
            f"not {name!r}{hint}"
        )
    return plain


@dataclass(frozen=True)
class SearchSettings(Settings):
    algorithm: str = setting(
        "auto",
        f"The search: {', '.join(ALGORITHMS)}, or your own as FILE.py:FUNCTION; auto is bfs, "
        "but a search for the cheapest route where there are costs",
        live=True,
    )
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
    heuristic: str = setting(
        "auto",
        "The estimate of the distance left, for astar and greedy; auto is manhattan with 4 moves "
        "and octile with 8",
        choices=HEURISTICS,
        live=True,
    )
    weight: float = setting(
        1.0, "Weighted A*: what the heuristic is multiplied by", low=0, high=1e6, live=True
    )
    seed: int = setting(0, "The seed of everything random", low=0, live=True)
    cycle_check: str = setting(
        "visited", "How dfs avoids going in circles", choices=CYCLE_CHECKS, live=True
    )
    max_tries: int = setting(
        0,
        "Give up after taking this many cells; 0 is no limit, but for a cycle check other than "
        f"visited it is {TREE_SEARCH_TRIES:,} more than the map has cells, and for iddfs "
        f"{DEEPENING_TRIES:,}",
        low=0,
        high=2**31 - 1,
        live=True,
    )
    time_limit: float = setting(
        3.0,
        "Stop a search of your own that reaches no new cell for this many seconds; 0 is no limit",
        low=0,
        high=1e6,
        live=True,
    )
    allow_unknown: bool = setting(False, "Let routes cross unknown cells")

    def __post_init__(self) -> None:
        if type(self.moves) is int:
            object.__setattr__(self, "moves", str(self.moves))
        own = OwnAlgorithm.of(self.algorithm)
        object.__setattr__(self, "algorithm", "auto" if own else self.algorithm)
        super().__post_init__()
        object.__setattr__(self, "algorithm", own or algorithm_named(self.algorithm))
        if self.algorithm in HAND_RULES and self.moves == "knight":
            raise BadInput(f"the {self.algorithm} rule cannot follow a wall with knight moves")
        ordered_moves(self.move_set, self.order, self.seed)

    @property
    def is_own(self) -> bool:
        """Whether the search is a function of the user's."""
        return isinstance(self.algorithm, OwnAlgorithm)

    @property
    def move_set(self) -> str:
        """The moves that the search really makes: "4", "8" or "knight"."""
        if self.algorithm in HAND_RULES:
            return "4"
        if self.moves == "auto":
            return "8" if self.algorithm == "jps" else "4"
        return self.moves

    @property
    def directions(self) -> tuple[str, ...]:
        """The names of the moves, in the order in which they are tried."""
        return ordered_moves(self.move_set, self.order, self.seed)

    @property
    def guidance(self) -> list[str]:
        """Which of `heuristic` and `weight` have been given."""
        return [name for name, default in UNGUIDED.items() if getattr(self, name) != default]

    def for_algorithm(self, algorithm: str) -> SearchSettings:
        """These settings for one search of a comparison, less the guidance that it cannot use."""
        used = () if algorithm == "jps" else GUIDED.get(algorithm, ())
        used = ("heuristic",) if OwnAlgorithm.of(algorithm) else used
        unused = {name: value for name, value in UNGUIDED.items() if name not in used}
        return replace(self, algorithm=algorithm, **unused)  # type: ignore[arg-type]

    def notes(self, algorithm: str, weighted: bool) -> Iterator[str]:
        """Remarks on running `algorithm` with these settings, where moves are `weighted` or not."""
        if weighted and algorithm in COST_BLIND:
            yield f"{algorithm} may miss the cheapest route, which ucs and astar find"
        for name in self.guidance:
            if name not in GUIDED.get(algorithm, ()):
                yield f"{algorithm} takes no {name}"
            elif name == "weight" and self.weight > 1:
                yield (
                    f"a weight of {self.weight:g} overestimates, so the route may cost up to "
                    f"{self.weight:g} times the cheapest"
                )
