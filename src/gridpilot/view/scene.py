"""A search and its outcome as an `Ink` for each cell, which text and pictures both draw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridpilot.errors import BadInput, SearchFailed
from gridpilot.grid.grid import Box, Cell, Grid
from gridpilot.search.route import Route
from gridpilot.search.trace import State
from gridpilot.view.canvas import Inks, box_around, known_corners
from gridpilot.view.palette import Ink

Cells = Sequence[Cell] | np.ndarray

STATE_INKS = np.array([Ink.__members__.get(state.name, Ink.FLOOR) for state in State], np.uint8)
SEARCH_LEGEND = (Ink.FRONTIER, Ink.EXPLORED, Ink.PATH, Ink.BACKTRACKED)
MIN_REPLAY_SPEED, MAX_REPLAY_SECONDS = 8, 10  # steps a second, and seconds


@dataclass(frozen=True, eq=False)
class Scene:
    """A search named `title`, from `start` to any of `goals`, and how it ended."""

    grid: Grid
    start: Cell
    goals: Sequence[Cell]
    outcome: Route | SearchFailed
    title: str = "search"

    @classmethod
    def of(cls, route: Route) -> Scene:
        start, goal = map(tuple, route.cells[[0, -1]].tolist())
        return cls(route.grid, start, [goal], route)

    @property
    def path(self) -> np.ndarray:
        return self.outcome.cells if isinstance(self.outcome, Route) else np.empty((0, 2), int)

    @property
    def summary(self) -> str:
        found = (
            f"{self.outcome.moves} moves" if isinstance(self.outcome, Route) else "no route found"
        )
        return f"{self.title}: {found}, {self.outcome.explored:,} cells explored"

    @cached_property
    def box(self) -> Box:
        """The part of the map that holds the known cells, the start, the goals and the path."""
        corners = known_corners(self.grid)
        return box_around(self.grid, np.vstack((corners, [self.start, *self.goals], self.path)))

    def result(self) -> Inks:
        """The route and the dead ends; with a trace, also all that was explored."""
        if self.outcome.trace is not None:
            inks = STATE_INKS[self.outcome.trace.final_states()]
            inks[inks == Ink.PATH] = Ink.EXPLORED
        else:
            inks = np.zeros(self.grid.shape, np.uint8)
            _paint(inks, self.outcome.backed_out(), Ink.BACKTRACKED)
        _paint(inks, self.path, Ink.PATH)
        return self._with_start_and_goals(inks)

    def replay(self, frames: int | None = None) -> Iterator[tuple[Inks, str]]:
        """Each step of a traced search, or `frames` evenly spaced steps, with a caption."""
        trace = self.outcome.trace
        if trace is None:
            raise BadInput("only a traced search can be replayed: plan with trace=True")
        is_dfs = self.title.startswith("dfs")
        for frame in trace.replay(frames):
            inks = STATE_INKS[frame.states]
            caption = f"{self.title}: step {frame.step:,} of {trace.steps:,}"
            caption += f", {'backing up to' if frame.backtracking else 'at'} "
            caption += f"{maze_cell(self.grid, frame.cell)}, "
            caption += f"{'stack depth' if is_dfs else 'cells on the path'} {frame.depth:,}"
            yield self._with_start_and_goals(inks), caption

    def _with_start_and_goals(self, inks: Inks) -> Inks:
        _paint(inks, self.goals, Ink.GOAL)
        _paint(inks, [self.start], Ink.START)
        return inks


def replay_speed(steps: int, chosen: float = 0) -> float:
    """Steps a second: as chosen, or else slow enough to follow and over in a few seconds."""
    return chosen or max(MIN_REPLAY_SPEED, steps / MAX_REPLAY_SECONDS)


def maze_cell(grid: Grid, cell: Cell) -> Cell:
    """A grid cell as the user counts it, which leaves out a micromouse maze's walls."""
    return (cell[0] // 2, cell[1] // 2) if grid.thin_walls else cell


def _paint(inks: Inks, cells: Cells, ink: Ink) -> None:
    rows, cols = np.asarray(cells, np.intc).reshape(-1, 2).T
    inks[rows, cols] = ink
