"""The errors that gridpilot raises. Their messages are written for the user."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def no_cells() -> NDArray[np.intc]:
    """An empty (n, 2) array of cells: the dead ends of a search that had none."""
    return np.empty((0, 2), np.intc)


class GridpilotError(Exception):
    """Base of every error raised on purpose."""


class BadInput(GridpilotError, ValueError):
    """A file, message, setting or argument that cannot be used. Exit status 2."""


class NoAnswer(GridpilotError):
    """The node that a tool wants is not running, or is silent. Exit status 1."""


class SearchFailed(GridpilotError):
    """A search ended without a route. Exit status 1.

    `explored`, `largest_frontier`, `trace`, `backed_out`, `dead_ends`, `algorithm`,
    `frontier_kind`, `move_set` and `notes` say what it did, as they do for a Route. `trace` is a
    gridpilot.search.trace.Trace, or None if none was asked for. A search of a grid also leaves
    what was asked of it in `grid`, `start` and `goals`.
    """

    reason = "no route"  # in a few words, for a table or a caption
    grid: Any = None
    start: Any = None
    goals: Sequence[Any] = ()
    algorithm, frontier_kind, move_set = "search", "", "4"
    notes: tuple[str, ...] = ()

    def __init__(
        self,
        message: str = "",
        explored: int = 0,
        largest_frontier: int = 0,
        trace: Any = None,
        backed_out: Callable[[], NDArray[np.intc]] = no_cells,
    ) -> None:
        super().__init__(message)
        self.explored, self.largest_frontier, self.trace = explored, largest_frontier, trace
        self.backed_out = backed_out

    def describe(
        self,
        grid: Any,
        start: Any,
        goals: Sequence[Any],
        algorithm: str,
        frontier_kind: str = "",
        move_set: str = "4",
        notes: tuple[str, ...] = (),
    ) -> None:
        """Record which search failed, and on what problem."""
        self.grid, self.start, self.goals, self.algorithm = grid, start, goals, algorithm
        self.frontier_kind, self.move_set, self.notes = frontier_kind, move_set, notes

    @property
    def dead_ends(self) -> list[tuple[int, int]]:
        return [(row, col) for row, col in self.backed_out().tolist()]


class NoPath(SearchFailed):
    """No route joins the start and the goal."""


class GoingInCircles(NoPath):
    """A hand rule came back to where it began, although a route exists."""

    reason = "going in circles"


class WrongAnswer(SearchFailed):
    """A user's own search returned an illegal route, or none although there is one."""

    reason = "wrong answer"


class OutOfTries(SearchFailed):
    """The search reached its limit of tries, so it is not known whether a route exists."""

    reason = "out of tries"

    @classmethod
    def after(cls, tries: int, *details: Any) -> OutOfTries:
        return cls(f"out of tries: no route after {tries:,}, though there may be one", *details)
