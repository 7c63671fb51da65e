"""Checks the answer of a user's search: whether it is a route, and whether it is a cheapest one."""

from __future__ import annotations

import math
import reprlib
from bisect import bisect_left
from collections.abc import Mapping, Set
from itertools import accumulate

from gridpilot.search.own.maze import Node, Problem

EXPECTED = "a search returns a list of cells from the start to a goal, or None"
TOLERANCE = 1e-7  # costs that differ by less than this share are equal


class Illegal(Exception):
    """An answer that is no route. The message says why."""


def legal_route(problem: Problem, answer: object) -> tuple[list[Node], list[float]]:
    """The cells of an answer, and the cost of each step. Raises Illegal."""
    if isinstance(answer, str | Mapping | Set) or not hasattr(answer, "__len__"):
        raise Illegal(f"it returned {reprlib.repr(answer)}, but {EXPECTED}")
    values = list(answer)  # type: ignore[call-overload]
    try:
        cells = [problem.node(values[0])]
    except ValueError as error:
        raise Illegal(f"it returned {reprlib.repr(answer)}, but {error}; {EXPECTED}") from None
    if cells[0] != problem.start:
        raise Illegal(_wrong_start(problem, cells[0]))
    costs = []
    for number, value in enumerate(values[1:], 1):
        here = cells[-1]
        try:
            there = problem.node(value)
            if (cost := problem.moves(here).get(there)) is None:
                raise ValueError(problem.why_no_move(here, there))
        except ValueError as error:
            step = f"step {number}, from {here} to {reprlib.repr(value)}"
            raise Illegal(f"{step}, is illegal: {error}") from None
        cells.append(there)
        costs.append(cost)
    if cells[-1] not in problem.goals:
        raise Illegal(f"the route ends at {cells[-1]}, which is not a goal")
    return cells, costs


def _wrong_start(problem: Problem, first: Node) -> str:
    why = f"the route begins at {first}, not at the start {problem.start}"
    if first in problem.goals:
        return f"{why}; is it backwards?"
    return (
        f"{why}; the list must hold the start too" if first in problem.moves(problem.start) else why
    )


def first_needless_step(
    problem: Problem, cells: list[Node], costs: list[float], best: float
) -> int | None:
    """The number, from 1, of the step after which a route must cost more than `best`."""
    spent = [0.0, *accumulate(costs)]

    def is_behind(step: int) -> bool:
        total = spent[step] + (problem.least_cost(cells[step]) if step < len(costs) else 0)
        return total > best and not math.isclose(total, best, rel_tol=TOLERANCE)

    # What is lost is never made up again, so a bisection finds the first loss.
    return bisect_left(range(len(cells)), True, key=is_behind) if is_behind(len(costs)) else None


def verdict_on(problem: Problem, cells: list[Node], costs: list[float]) -> tuple[bool, str]:
    """Whether a legal route is a cheapest one, and that in words."""
    best = problem.least_cost(cells[0])
    cost, step = f"{sum(costs):.6g}", first_needless_step(problem, cells, costs, best)
    if step is None:
        return True, f"legal and optimal: no route costs less than its {cost}"
    return False, (
        f"legal, but not optimal: it costs {cost}, and the best {best:.6g};"
        f" the first step off every best route is step {step}, "
        f"from {cells[step - 1]} to {cells[step]}"
    )
