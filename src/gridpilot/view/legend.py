"""The legend of a picture, which names only what the picture can hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gridpilot.grid.grid import UNKNOWN
from gridpilot.search.trace import State
from gridpilot.view.board import GRID_LINE, LINE, TEXT, cross_marks, current_mark, end_mark
from gridpilot.view.palette import COLOURS, Ink
from gridpilot.view.scene import Scene, format_cost
from gridpilot.view.shading import terrain_colours
from gridpilot.view.shapes import LINE_SPACING, Label, Lines, Rectangle, Shape, text_width, wrapped
from gridpilot.view.workings import has_heuristic


class Key(NamedTuple):
    """An entry of the legend: what it shows a sample of, if anything, and its text."""

    ink: Ink | None
    text: str

    def width(self, em: int) -> float:
        return text_width(self.text, em) + (0.9 if self.ink is None else 2.3) * em


def keys_for(scenes: Sequence[Scene], in_progress: bool, values: bool) -> list[Key]:
    """The legend for these scenes: of their results, or also of steps that are `in_progress`."""
    keys = []
    for scene in scenes:
        states, grid = scene.states_used, scene.grid
        wanted = (
            (Ink.START, "start", scene.starts),
            (Ink.GOAL, "goal", scene.goals),
            (Ink.PATH, "path", in_progress or scene.was_stopped or len(scene.path)),
            (Ink.ROBOT, "current", in_progress or scene.was_stopped),
            (Ink.FRONTIER, "frontier", State.FRONTIER in states),
            (Ink.EXPLORED, "explored", scene.trace),
            (Ink.BACKTRACKED, "dead end", State.BACKTRACKED in states),
            (Ink.UNKNOWN, "unknown", grid.occupancy[scene.box].min() == UNKNOWN),
        )
        keys += [Key(ink, text) for ink, text, is_wanted in wanted if is_wanted]
        if grid.costs is not None:
            costs = " to ".join(dict.fromkeys(map(format_cost, scene.cost_range)))
            keys.append(Key(Ink.FLOOR, f"cost {costs}{': bottom left' * values}"))
    keys = list(dict.fromkeys(keys))
    if values:
        keys.append(Key(None, "g: top left"))
        if any(has_heuristic(scene) for scene in scenes):
            keys += [Key(None, "h: top right"), Key(None, "f: bottom right")]
    return keys


def legend_lines(keys: Sequence[Key], width: float, em: int) -> list[list[Key]]:
    lines = wrapped([key.width(em) for key in keys], width + 0.9 * em)
    return [[keys[number] for number in line] for line in lines]


def legend_shapes(keys: Sequence[Key], width: int, top: int, em: int) -> Iterator[Shape]:
    """The legend, centred in a picture of this width."""
    for number, line in enumerate(legend_lines(keys, width - 2 * em, em)):
        x = (width - sum(key.width(em) for key in line) + 0.9 * em) / 2
        y = top + (number + 0.5) * round(LINE_SPACING * em)
        for key in line:
            if key.ink is not None:
                yield from _sample(key.ink, round(x), round(y - em / 2), em)
            yield Label(x + 1.4 * em * (key.ink is not None), y, key.text, em, TEXT)
            x += key.width(em)


def _sample(ink: Ink, left: int, top: int, side: int) -> Iterator[Shape]:
    x, y = left + side / 2, top + side / 2
    if ink in (Ink.START, Ink.GOAL):
        yield from end_mark(x, y, 0.55 * side, ink)
    elif ink == Ink.PATH:
        yield Lines(np.array([[(left, y), (left + side, y)]]), LINE, side / 4)
    elif ink == Ink.ROBOT:
        yield from current_mark(x, y, side, side / 4, max(2, side // 10))
    else:
        colours = terrain_colours()[::2] if ink == Ink.FLOOR else [COLOURS[ink]]
        for number, colour in enumerate(colours):
            inset = number * side // len(colours)
            yield Rectangle(left + inset, top, side - inset, side, colour)
        yield Rectangle(left, top, side, side, GRID_LINE, border=1)
        if ink == Ink.BACKTRACKED:
            yield cross_marks(np.array([(x, y)]), 1.6 * side)
