"""The outcome of a search as plain values, for JSON."""

from __future__ import annotations

from typing import Any

from gridpilot.errors import BadInput, SearchFailed
from gridpilot.search.own.function import OwnAlgorithm
from gridpilot.search.route import Route
from gridpilot.search.settings import SearchSettings
from gridpilot.search.trace import PATH_STACK


class Crashed(SearchFailed):
    reason = "error"


def crashed(settings: SearchSettings, error: BadInput) -> SearchFailed:
    """The error of a user's own search as its outcome, so that a comparison can go on."""
    failure = Crashed(str(error).removeprefix(f"{settings.algorithm} "))
    failure.algorithm, failure.move_set = settings.algorithm, settings.move_set
    return failure


def summary_of(outcome: Route | SearchFailed) -> dict[str, Any]:
    """The keys of `--json` that `solve`, `compare` and the workbench share."""
    route = outcome if isinstance(outcome, Route) else None
    return {
        "algorithm": outcome.algorithm,
        "move_set": outcome.move_set,
        "found": route is not None,
        "reason": outcome.reason,
        "moves": route and route.moves,
        "length": route and length_of(route),
        "cost": route and tidy(route.cost),
        "explored": outcome.explored,
        **frontier_keys(outcome.largest_frontier, outcome.frontier_kind),
        **verdict_keys(route.optimal if route else None, _verdict(outcome)),
    }


def verdict_keys(optimal: bool | None, verdict: str) -> dict[str, Any]:
    """Only a user's own search has a verdict."""
    return {"optimal": optimal, "verdict": verdict} if verdict else {}


def _verdict(outcome: Route | SearchFailed) -> str:
    if isinstance(outcome, Route):
        return outcome.verdict
    return str(outcome) if isinstance(outcome.algorithm, OwnAlgorithm) else ""


def frontier_keys(largest: int, kind: str) -> dict[str, Any]:
    """`deepest_stack` is given when `largest_frontier` is really the length of a path."""
    deepest = largest if kind == PATH_STACK else None
    return {"largest_frontier": largest, "frontier_kind": kind, "deepest_stack": deepest}


def tidy(cost: float) -> float:
    """A cost as people write it: 8 for 8.0, and 0.3 for 0.1 + 0.2."""
    return int(cost) if cost < 2**53 and cost == int(cost) else float(f"{cost:.15g}")


def length_of(route: Route) -> float:
    """In cells as the user counts them."""
    return route.length / 2 if route.grid.thin_walls else route.length
