"""The heuristics, and the order in which a priority queue gives up its cells."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import Cell

# The square root of 2 to 36 binary places. Sums of it are exact, so that equal routes tie exactly.
DIAGONAL = round(2**0.5 * 2**36) / 2**36

# With `long` and `short` the distances to the goal along the two axes, h = a * long + b * short.
AXIS_COSTS = {
    "manhattan": (1.0, 1.0),
    "octile": (1.0, DIAGONAL - 1),
    "euclidean": (1.0, DIAGONAL - 1),  # only on a diagonal, where that keeps ties exact
    "chebyshev": (1.0, 0.0),
    "zero": (0.0, 0.0),
    "knight": (0.5, 0.0),
}
HEURISTICS = ("auto", "manhattan", "octile", "euclidean", "chebyshev", "zero")
# What "auto" means: the closest estimate that is never too high.
BEST_HEURISTIC = {"4": "manhattan", "8": "octile", "knight": "knight"}
PARTS_OF_A_MOVE = 13860  # the bucket queue counts in these; see constants.pxd


def overestimates(heuristic: str, move_set: str) -> bool:
    """Whether a heuristic can be more than the true cost, so that A* may miss the best route."""
    if move_set == "knight":
        return heuristic not in ("auto", "zero")
    return move_set == "8" and heuristic == "manhattan"


class Priority(NamedTuple):
    """A priority queue's rule: the least f = g_weight * g + h_weight * h comes out first.

    Attributes:
        heuristic: a key of AXIS_COSTS.
        newest_first: whether, of equal f, the cell that was added last comes out first.
        bucket: if not 0, f is first rounded down to a multiple of this many PARTS_OF_A_MOVE.
        unit: the least that it can cost to cross one grid cell, by which distances are multiplied.
        goals: h measures the distance to the smallest rectangle that holds these.
    """

    heuristic: str = "zero"
    g_weight: float = 1.0
    h_weight: float = 1.0
    newest_first: bool = False
    bucket: int = 0
    unit: float = 1.0
    goals: Sequence[Cell] = ()

    def h(self, cells: NDArray[np.intc]) -> NDArray[np.float64]:
        """The heuristic of (n, 2) cells."""
        goals = np.asarray(self.goals)
        gaps = np.maximum(goals.min(axis=0) - cells, cells - goals.max(axis=0)).clip(0)
        long, short = gaps.max(axis=1).astype(float), gaps.min(axis=1).astype(float)
        if self.heuristic == "euclidean":
            return self.unit * np.where(long == short, long * DIAGONAL, np.sqrt(long**2 + short**2))
        long_cost, short_cost = AXIS_COSTS[self.heuristic]
        return self.unit * (long * long_cost + short * short_cost)

    def f(self, g: NDArray[np.float64], h: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.g_weight * g + self.h_weight * h

    def order(self, f: NDArray[np.float64]) -> NDArray[np.intp]:
        """For entries listed oldest first, their indexes in the order that they will come out."""
        keys = np.rint(f * PARTS_OF_A_MOVE) // self.bucket if self.bucket else f
        ages = np.arange(len(f))
        return np.lexsort((-ages if self.newest_first else ages, keys))


@lru_cache(maxsize=16)
def priority_of(algorithm: str, heuristic: str, weight: float = 1.0) -> Priority:
    """The rule of a best-first search."""
    if algorithm in ("ucs", "bidirectional"):
        return Priority(h_weight=0.0)
    if algorithm == "greedy":
        return Priority(heuristic, g_weight=0.0, newest_first=True)
    return Priority(heuristic, h_weight=weight, newest_first=True)
