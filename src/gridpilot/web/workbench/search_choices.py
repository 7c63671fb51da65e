"""What the page may choose about a search, and those choices as SearchSettings."""

from __future__ import annotations

import os
from typing import Any

from gridpilot.search.moves import MOVE_SETS
from gridpilot.search.own.function import OwnAlgorithm
from gridpilot.search.priority import HEURISTICS
from gridpilot.search.settings import (
    ALGORITHMS,
    CYCLE_CHECKS,
    GUIDED,
    HAND_RULES,
    SearchSettings,
)
from gridpilot.web.request import Request

OWN = "own"  # the page's name for the command line's FILE.py:FUNCTION, which it cannot set
TITLES = {  # for the menu, and for a heading
    "bfs": ("Breadth-first (BFS)", "BFS"),
    "dfs": ("Depth-first (DFS)", "DFS"),
    "iddfs": ("Iterative deepening (IDDFS)", "IDDFS"),
    "ucs": ("Uniform-cost (UCS, Dijkstra)", "UCS"),
    "bidirectional": ("Bidirectional", "Bidirectional"),
    "greedy": ("Greedy best-first", "Greedy"),
    "astar": ("A*", "A*"),
    "jps": ("Jump point search (JPS)", "JPS"),
    "right-hand": ("Right-hand rule", "Right hand"),
    "left-hand": ("Left-hand rule", "Left hand"),
}
MOST_WEIGHT, MOST_SEED, LONGEST_ORDER = 1e6, 2**31 - 1, 64


class Choices:
    """The searches on offer. `named` is the command line's --algorithm, if it had one."""

    def __init__(self, named: str | None) -> None:
        self._named = SearchSettings(named or "auto").algorithm
        self._own = self._named if isinstance(self._named, OwnAlgorithm) else None
        self._names = [*ALGORITHMS, OWN] if self._own else [*ALGORITHMS]

    def describe(self) -> dict[str, Any]:
        """For the page's menus."""
        return {
            "algorithms": [self._entry(name) for name in self._names],
            "named": OWN if self._own else self._named,
            "heuristics": HEURISTICS,
            "cycle_checks": CYCLE_CHECKS,
        }

    def settings(self, request: Request) -> SearchSettings:
        """The search that a page asks for, less what does not apply to it. Raises BadInput."""
        name = request.choice("algorithm", self._names)
        readers = {
            "moves": lambda: request.choice("moves", ["auto", *MOVE_SETS]),
            "order": lambda: request.text("order", LONGEST_ORDER),
            "seed": lambda: request.integer("seed", 0, MOST_SEED),
            "heuristic": lambda: request.choice("heuristic", HEURISTICS),
            "weight": lambda: request.number("weight", 0, MOST_WEIGHT),
            "cycle_check": lambda: request.choice("cycle_check", CYCLE_CHECKS),
            "allow_unknown": lambda: request.flag("allow_unknown"),
        }
        values: dict[str, Any] = {
            each: readers[each]() for each in settings_taken(name) if request.has(each)
        }
        return SearchSettings(self._own if self._own and name == OWN else name, **values)

    def _entry(self, name: str) -> dict[str, Any]:
        title, short = TITLES.get(name, (name, name))
        if name == OWN:
            title, short = f"Your own ({os.path.basename(self._named)})", "Your own"
        return {"name": name, "title": title, "short": short, "takes": settings_taken(name)}


def settings_taken(name: str) -> list[str]:
    """The settings that make a difference to a search."""
    if name == "jps":  # which ignores the order, and with any guidance but its own is just A*
        return ["allow_unknown", "moves"]
    taken = ["allow_unknown", "order", "seed", *GUIDED.get(name, ())]
    taken += ["moves"] * (name not in HAND_RULES)
    return taken + ["cycle_check"] * (name == "dfs") + ["heuristic"] * (name == OWN)
