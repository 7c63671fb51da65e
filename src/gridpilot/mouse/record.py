"""What a mouse did, as plain data: a run's results, and the steps from which it is replayed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gridpilot.failures import TextEnum
from gridpilot.mouse.maze import NORTH, START, XY, Maze
from gridpilot.view.printable import printable as masked

# What a program has drawn. "colour" holds a letter for a cell, "text" a cell's text, and "wall"
# the word "set" for a point.
Marks = dict[str, dict[XY, str]]
Change = tuple[str, XY, str]  # the kind of mark, its place, and its new value or "" if cleared

MAX_CHANGES = 1_000_000  # that are kept with their steps; later ones all go with the last step


def printable(text: str) -> str:
    """A program's text, made safe for a terminal. Its tabs become spaces."""
    return masked(text.expandtabs(4))


def no_marks() -> Marks:
    return {"colour": {}, "text": {}, "wall": {}}


class Step(NamedTuple):
    """The mouse after an action, and what the program drew before its next one.

    Attributes:
        action: start, move, turn, crash or reset. A crash may have moved the mouse.
        point: where it is, in half steps.
        heading: in eighths of a turn, clockwise from north.
    """

    action: str
    point: XY
    heading: int
    changes: tuple[Change, ...] = ()


class Recorder:
    """Keeps only the marks that differ from step to step, since programs redraw everything."""

    def __init__(self) -> None:
        self.steps = [Step("start", START, NORTH)]
        self.marks = no_marks()
        self._before: dict[tuple[str, XY], str] = {}  # of the marks touched since the last step
        self._kept = 0

    def mark(self, kind: str, place: XY, value: str) -> None:
        _apply(self.marks, kind, place, value, self._before)

    def add(self, step: Step) -> None:
        if self._before and self._kept < MAX_CHANGES:
            self.close_step()
        self.steps.append(step)

    def close_step(self) -> None:
        """Give the last step its changes."""
        changes = tuple(
            (kind, place, value)
            for (kind, place), old in self._before.items()
            if (value := self.marks[kind].get(place, "")) != old
        )
        self.steps[-1] = self.steps[-1]._replace(changes=changes)
        self._kept += len(changes)
        self._before = {}


def _apply(marks: Marks, kind: str, place: XY, value: str, before: dict[Any, str]) -> None:
    layer = marks[kind]
    old = layer.get(place, "")
    if value != old:
        before.setdefault((kind, place), old)
        if value:
            layer[place] = value
        else:
            del layer[place]


class Ending(TextEnum):
    """Why a run is over."""

    FINISHED = "finished"  # the program ended by itself, with status 0
    ARRIVED = "arrived"  # it made as many runs to the goal as were asked for
    FAILED = "failed"  # it ended with another status, or flooded its output
    HUNG = "hung"  # it fell silent
    IDLE = "idle"  # it went on asking or drawing, and did not move
    WAITING = "waiting"  # it only asked whether reset had been pressed
    MOVE_LIMIT = "move_limit"
    TIME_LIMIT = "time_limit"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Run:
    """One program in one maze. The first five numbers are counted as mms counts them.

    Attributes:
        reached: whether a move or turn has ended in a goal cell.
        crashes: how often the answer was `crash`.
        distance: in half steps, so one cell is 2. A move that crashes on its way counts in full.
        turns: a turn of 45 degrees counts as one.
        score: at the end of the run; 2000 if the goal was not reached.
        lowest_score: the best score at any time, which a program that never stops then spoils.
        best_run: the indexes in `steps` between which the best run was made.
        stats: every answer of `getStat`, or None where there is none.
        reason: `ending` in words.
        invalid_commands: how many lines were ignored; `first_invalid` is the first with text.
        stderr: the start and the end of what the program wrote there, as printable text.
    """

    reached: bool
    crashes: int
    distance: int
    turns: int
    score: float
    lowest_score: float
    resets: int
    ending: Ending
    reason: str
    stats: dict[str, float | None] = field(repr=False)
    invalid_commands: int
    first_invalid: str
    stderr: str = field(repr=False)
    best_run: tuple[int, int] | None = field(repr=False)
    maze: Maze = field(repr=False)
    steps: list[Step] = field(repr=False)

    @property
    def moves(self) -> int:
        """Moves, turns, crashes and resets."""
        return len(self.steps) - 1

    @property
    def succeeded(self) -> bool:
        """Programs often go on for ever after the goal, so being stopped there is no failure."""
        return self.reached and self.ending not in (Ending.FAILED, Ending.INTERRUPTED)

    def as_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        facts = {**vars(self), "ending": self.ending.value, "moves": self.moves}
        return {key: facts[key] for key in facts if key not in ("best_run", "maze", "steps")}

    def replay(self, indexes: Iterable[int]) -> Iterator[Marks]:
        """The marks at each of these steps, in rising order. It is one dict, changed in place."""
        marks, done = no_marks(), 0
        for index in indexes:
            for step in self.steps[done : index + 1]:
                for change in step.changes:
                    _apply(marks, *change, {})
            done = index + 1
            yield marks
