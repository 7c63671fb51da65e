"""One run of a user's search on a grid or a graph: loaded, watched and judged."""

from __future__ import annotations

import io
import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any

from gridpilot.errors import NoPath, OutOfTries, SearchFailed, WrongAnswer
from gridpilot.search.own.events import Event, frontier_events, is_walk, walk_events
from gridpilot.search.own.function import OwnAlgorithm, error_in, their_lines
from gridpilot.search.own.judge import Illegal, legal_route, verdict_on
from gridpilot.search.own.maze import Looks, Maze, Node, OutOfBudget, Problem
from gridpilot.search.own.watchdog import Stalled, run_watched
from gridpilot.search.settings import SearchSettings

SPARE_TRIES, TRIES_PER_CELL = 100_000, 10
LOADING_TIME = 5  # times the time limit, since a file may import large libraries


@dataclass
class Attempt:
    """How it went. Without a route, `failure` is the kind of error and `verdict` its message."""

    problem: Problem
    looks: Looks
    cells: list[Node] = field(default_factory=list)
    cost: float = math.inf
    is_optimal: bool = False
    verdict: str = ""
    failure: type[SearchFailed] | None = None

    @cached_property
    def walk(self) -> list[Node]:
        """Every cell that a wall follower stepped into. Empty for a search with a frontier."""
        if len(set(self.cells)) < len(self.cells):
            return self.cells
        return self.visits if is_walk(self.problem, self.looks) else []

    @property
    def explored(self) -> int:
        return len(set(walk)) if (walk := self.walk) else len(self.visits)

    def events(self) -> list[Event]:
        if walk := self.walk:
            return walk_events(walk)
        return frontier_events(self.problem, self.visits, self.cells)

    @cached_property
    def visits(self) -> list[Node]:
        """The looks, and the goal, at which a search stops without looking further."""
        order = self.looks.order or [self.problem.start]
        return order + [goal for goal in self.cells[-1:] if [goal] != order[-1:]]


def attempt(problem: Problem, settings: SearchSettings) -> Attempt:
    """Run the user's search that `settings` name. Raises OwnCodeError."""
    algorithm, limit = settings.algorithm, settings.time_limit
    assert isinstance(algorithm, OwnAlgorithm)
    max_tries = settings.max_tries or SPARE_TRIES + TRIES_PER_CELL * problem.size
    looks = Looks(problem, max_tries)

    def failed(kind: type[SearchFailed], why: str) -> Attempt:
        return Attempt(problem, looks, verdict=why, failure=kind)

    def search(function: Callable[[Maze], Any]) -> Any:
        answer = function(Maze(problem, looks))
        if isinstance(answer, Iterator):  # a generator, or `reversed(path)`
            answer = list(islice(answer, max_tries + 2))
            if len(answer) > max_tries + 1:
                raise OutOfBudget
        return answer

    patience, task = LOADING_TIME * limit, "loading"
    try:
        with _own_streams(can_ask=not limit) if algorithm.file else nullcontext():
            function = run_watched(algorithm.load, lambda: None, patience)
            patience, task = limit, "reaching no new cell"
            answer = run_watched(partial(search, function), lambda: len(looks.explored), patience)
    except Stalled as stalled:
        why = f"stopped after {patience:g} s of {task}; is a loop endless?"
        return failed(OutOfTries, why + their_lines(stalled.frames))
    except OutOfBudget as stop:
        why = f"out of tries: {max_tries:,}, in {len(looks.explored):,} different cells"
        why += "; is it going in circles?" if max_tries > 2 * len(looks.explored) else ""
        return failed(OutOfTries, why + their_lines(traceback.extract_tb(stop.__traceback__)))
    except (Exception, SystemExit) as error:
        shown = error_in(algorithm, error)
        raise shown from shown.__cause__

    if answer is None or answer is False or (hasattr(answer, "__len__") and not len(answer)):
        if (best := problem.least_cost(problem.start)) == math.inf:
            return failed(NoPath, "right: there is no route")
        return failed(
            WrongAnswer, f"it returned {answer!r}, but a route exists that costs {best:g}"
        )
    try:
        cells, costs = legal_route(problem, answer)
    except Illegal as illegal:
        return failed(WrongAnswer, str(illegal))
    return Attempt(problem, looks, cells, sum(costs), *verdict_on(problem, cells, costs))


@contextmanager
def _own_streams(can_ask: bool) -> Iterator[None]:
    """What a file prints goes to stderr, so that it cannot spoil a command's JSON.

    Unless it `can_ask`, its input is empty: a thread left waiting there would crash Python's exit.
    """
    stdin, sys.stdin = sys.stdin, sys.stdin if can_ask else io.StringIO()
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdin = stdin
