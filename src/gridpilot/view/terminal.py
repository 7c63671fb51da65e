"""Draws an array of `Ink` values as coloured terminal text."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import groupby

import numpy as np
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from gridpilot.view.canvas import Inks
from gridpilot.view.palette import CHARACTERS, COLOURS, Ink

UPPER_HALF = "\u2580"


def has_colour(console: Console) -> bool:
    return bool(console.color_system) and not console.no_color


def has_half_blocks(console: Console) -> bool:
    """Whether a character can show two pixels, one above the other."""
    return has_colour(console) and not console.options.ascii_only


def available_size(console: Console, lines_of_text: int) -> tuple[int, int]:
    """The height and width, in square pixels, that `pixels` can show above some text."""
    height = max(console.height - lines_of_text, 2)
    if has_half_blocks(console):
        return 2 * height, console.width
    return height, console.width // 2


def pixels(console: Console, inks: Inks) -> Segments:
    """Draw two pixels to a character with half blocks, or else as `squares` does."""
    if not has_half_blocks(console):
        return squares(console, inks)
    rows = inks.tolist()
    if len(rows) % 2:
        rows.append([None] * len(rows[0]))
    return _lines(
        ((UPPER_HALF, _style(upper, lower)) for upper, lower in zip(*pair, strict=True))
        for pair in zip(rows[::2], rows[1::2], strict=True)
    )


def squares(console: Console, inks: Inks, costs: np.ndarray | None = None) -> Segments:
    """Two characters to a pixel, which leaves room for a letter, or for a whole cost below 100."""
    looks = [_square(console, ink) for ink in Ink]
    rows = [[looks[ink] for ink in row] for row in inks.tolist()]
    if costs is not None and costs.max() < 100 and not (costs % 1).any():
        for row, col in np.argwhere(costs).tolist():
            text, style = rows[row][col]
            rows[row][col] = text if text.strip() else f"{costs[row, col]:2.0f}", style
    return _lines(rows)


def legend(console: Console, inks: Iterable[Ink]) -> Text:
    """A line with each ink's colour and name."""
    text = Text(no_wrap=True)
    for ink in inks:
        square, style = _square(console, ink)
        text.append(square if style else square[0], style).append(f" {ink.name.lower()}  ")
    return text


def _square(console: Console, ink: Ink) -> tuple[str, Style | None]:
    symbol = CHARACTERS[ink]
    if not has_colour(console):
        return {"#": "##", ".": "  "}.get(symbol, symbol + " "), None
    if ink in (Ink.START, Ink.GOAL):
        return symbol + " ", _style(Ink.FLOOR, ink)
    return "  ", _style(Ink.WALL, ink)


@cache
def _style(front: int, back: int | None) -> Style:
    return Style(color=COLOURS[front], bgcolor=None if back is None else COLOURS[back])


def _lines(rows: Iterable[Iterable[tuple[str, Style | None]]]) -> Segments:
    segments = []
    for row in rows:
        segments += [Segment(text * len([*run]), style) for (text, style), run in groupby(row)]
        segments.append(Segment.line())
    return Segments(segments)
