"""A search and its outcome, as the moments that text and pictures both draw."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput, GoingInCircles, OutOfTries, SearchFailed, no_cells
from gridpilot.grid.grid import Box, Cell, Grid, box_of, grow_box
from gridpilot.search.route import Route
from gridpilot.search.trace import PATH_STACK, Frame, State, Trace
from gridpilot.view.canvas import Inks, box_around, known_corners
from gridpilot.view.palette import Ink

Cells = Sequence[Cell] | np.ndarray

STATE_INKS = np.array([Ink.__members__.get(state.name, Ink.FLOOR) for state in State], np.uint8)
SEARCH_LEGEND = (Ink.FRONTIER, Ink.EXPLORED, Ink.PATH, Ink.BACKTRACKED)
MIN_REPLAY_SPEED, MAX_REPLAY_SECONDS = 8, 10  # steps a second, and seconds
SLOWEST_SPEED = 0.01
WIDEST_TERMINAL = 400  # characters


class Moment(NamedTuple):
    """The State of every cell, the path in hand, and the cell where an unfinished search is."""

    states: NDArray[np.uint8] | None
    path: np.ndarray
    current: Cell | None
    caption: str
    frame: Frame | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """A search named `title`, from `start` to any of `goals`, and how it ended; or a bare map."""

    grid: Grid
    start: Cell | None
    goals: Sequence[Cell]
    outcome: Route | SearchFailed | None
    title: str = "search"

    @classmethod
    def of(cls, subject: Drawable) -> Scene:
        if isinstance(subject, Scene):
            return subject
        if isinstance(subject, Grid):
            return cls(subject, subject.start, subject.goals, None, "")
        if isinstance(subject, Route):
            start, goal = map(tuple, subject.cells[[0, -1]].tolist())
            return cls(subject.grid, start, [goal], subject, subject.algorithm)
        if isinstance(subject, SearchFailed) and subject.grid is not None:
            return cls(subject.grid, subject.start, subject.goals, subject, subject.algorithm)
        raise BadInput(
            f"a picture needs a Grid, a Route or a failed search of one, not {subject!r:.60}"
        )

    @property
    def starts(self) -> list[Cell]:
        return [] if self.start is None else [self.start]

    @property
    def path(self) -> np.ndarray:
        return np.asarray(self.outcome.cells) if isinstance(self.outcome, Route) else no_cells()

    @property
    def trace(self) -> Trace | None:
        return None if self.outcome is None else self.outcome.trace

    @property
    def steps(self) -> int:
        return self.trace.steps if self.trace else 0

    @cached_property
    def box(self) -> Box:
        """The part of the map that holds the known cells, the start, the goals and the path."""
        if self.grid.picture and (inside := box_of(~self.grid.blocked())):
            return grow_box(inside, 1 + int(self.grid.picture.corridor / 4), self.grid.shape)
        extremes = [self.path.min(axis=0), self.path.max(axis=0)] if len(self.path) else []
        cells = [*known_corners(self.grid), *self.starts, *self.goals, *extremes]
        return box_around(self.grid, cells)

    @property
    def was_stopped(self) -> bool:
        """Whether the trace ends with the search still under way."""
        return bool(self.steps) and isinstance(self.outcome, OutOfTries | GoingInCircles)

    @cached_property
    def summary(self) -> str:
        outcome = self.outcome
        if outcome is None:
            return ""
        if isinstance(outcome, Route):
            found = f"{outcome.moves:,} move{'s' * (outcome.moves != 1)}"
            found += f", cost {format_cost(outcome.cost)}" * (self.grid.costs is not None)
        else:
            found = outcome.reason
        return f"{found}, {outcome.explored:,} explored"

    @cached_property
    def ending(self) -> Moment:
        """The route and the dead ends; with a trace, also all that was explored."""
        if self.outcome is None:
            return Moment(None, self.path, None, "")
        if self.steps:
            (last,) = self.moments([self.steps])
            if self.was_stopped:
                return last._replace(caption=self.summary)
            return last._replace(path=self.path, current=None, caption=self.summary)
        states = np.zeros(self.grid.shape, np.uint8)
        _paint(states, self.outcome.backed_out(), State.BACKTRACKED)
        return Moment(states, self.path, None, self.summary)

    def moments(self, steps: Sequence[int]) -> Iterator[Moment]:
        """These steps of a traced search, which count from 1 and must be in order."""
        if trace := self.trace:
            for frame in trace.frames_at(steps):
                path = trace.path(frame.step) if frame.path is None else frame.path
                yield Moment(frame.states, path, frame.cell, self._caption(frame), frame)

    @property
    def longest_caption(self) -> str:
        rows, cols = self.grid.shape
        backtracks = State.BACKTRACKED in self.states_used
        last = self.ending.frame
        assert last, "only a traced search has steps"
        depth = min(self.steps, rows * cols)
        return self._caption(last._replace(cell=(rows, cols), depth=depth, backtracking=backtracks))

    @cached_property
    def states_used(self) -> set[State]:
        if self.trace:
            return {state for state in State if (self.trace.states == state.value).any()}
        return {State.BACKTRACKED} if self.outcome and len(self.outcome.backed_out()) else set()

    @cached_property
    def cost_range(self) -> tuple[float, float]:
        """What the cheapest and the dearest floor cost."""
        costs = self.grid.costs
        if costs is None or not (high := float(costs.max())):
            return 1, 1
        return float(costs.min(where=costs > 0, initial=high)), high

    def titled(self, caption: str) -> str:
        return ": ".join(filter(None, (self.title, caption)))

    def result(self) -> Inks:
        """The ending as an Ink for each cell, for text."""
        path = self.ending.path
        picture = self.grid.picture
        if picture and len(path) and picture.corridor * WIDEST_TERMINAL > max(self.grid.shape):
            # A shortest path grazes the walls, and would hide them where a corridor can be seen.
            from gridpilot.view.on_picture import OnPicture

            path = OnPicture(self.grid).middle_line(path).round()
        return self._inks(self.ending, Ink.EXPLORED, path)

    def replay(self, frames: int | None = None) -> Iterator[tuple[Inks, str]]:
        """For text: each step of a traced search, or `frames` evenly spaced, with a caption."""
        if self.trace is None:
            raise BadInput("only a traced search can be replayed: plan with trace=True")
        for moment in self.moments(evenly_spaced(self.steps, frames)):
            yield self._inks(moment, Ink.PATH, []), self.titled(moment.caption)

    def _inks(self, moment: Moment, path_state: Ink, path: Cells) -> Inks:
        """`path_state` is the ink of the cells in the state PATH."""
        if moment.frame is None or moment.states is None:  # only dead ends, or nothing
            inks = np.zeros(self.grid.shape, np.uint8)
            _paint(inks, self.outcome.backed_out() if self.outcome else [], Ink.BACKTRACKED)
        else:
            inks = np.where(STATE_INKS == Ink.PATH, np.uint8(path_state), STATE_INKS)[moment.states]
        _paint(inks, path, Ink.PATH)
        _paint(inks, [moment.current] if moment.current else [], Ink.ROBOT)
        _paint(inks, self.goals, Ink.GOAL)
        _paint(inks, self.starts, Ink.START)
        return inks

    def _caption(self, frame: Frame) -> str:
        is_stack = self.trace and self.trace.frontier_kind == PATH_STACK
        verb = "backing up to" if frame.backtracking else "at"
        return (
            f"step {frame.step:,} of {self.steps:,}, {verb} {maze_cell(self.grid, frame.cell)}, "
            f"{'stack depth' if is_stack else 'cells on the path'} {frame.depth:,}"
        ) + ("" if frame.limit is None else f", limit {frame.limit:,}")


Drawable = Scene | Route | SearchFailed | Grid


def scenes_of(subjects: Drawable | Sequence[Drawable] | dict[str, Drawable]) -> list[Scene]:
    """One scene or several. The keys of a dict are their titles."""
    if isinstance(subjects, dict) and subjects:
        return [dataclasses.replace(Scene.of(each), title=str(k)) for k, each in subjects.items()]
    if isinstance(subjects, list | tuple) and subjects:
        return [Scene.of(each) for each in subjects]
    return [Scene.of(subjects)]  # type: ignore[arg-type]


def evenly_spaced(steps: int, frames: int | None) -> Sequence[int]:
    """At most `frames` of the steps from 1 to `steps`, ending with the last."""
    if frames is None or frames >= steps:
        return range(1, steps + 1)
    return [number * steps // frames for number in range(1, frames + 1)]


def replay_speed(steps: int, chosen: float = 0) -> float:
    """Steps a second: as chosen, or else slow enough to follow and over in a few seconds."""
    if chosen == 0:
        return max(MIN_REPLAY_SPEED, steps / MAX_REPLAY_SECONDS)
    check_speed(chosen)
    return chosen


def check_speed(speed: float, name: str = "speed") -> None:
    if not (isinstance(speed, Real) and SLOWEST_SPEED <= speed < math.inf):
        raise BadInput(f"{name} must be {SLOWEST_SPEED} or more steps a second, not {speed!r}")


def maze_cell(grid: Grid, cell: Cell) -> Cell:
    """A grid cell as the user counts it, which leaves out a micromouse maze's walls."""
    return (cell[0] // 2, cell[1] // 2) if grid.thin_walls else cell


def format_cost(cost: float) -> str:
    """A cost in few characters: 12, 12.4 or 0.25."""
    return f"{cost:.1f}".removesuffix(".0") if 1 <= cost < 1e9 else f"{cost:.2g}"


def _paint(inks: Inks, cells: Cells, ink: int) -> None:
    rows, cols = np.asarray(cells, np.intc).reshape(-1, 2).T
    inks[rows, cols] = ink
