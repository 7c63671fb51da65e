"""What the search commands print: notes, long lists, JSON and the drawn map."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import click
import numpy as np

from gridpilot.grid.grid import Grid
from gridpilot.view.canvas import Inks
from gridpilot.view.plain import plain_drawing
from gridpilot.view.scene import Scene

MAX_LISTED = 100  # items of a list that are printed; --json has them all
LISTS = "path: ", "actions: ", "dead ends: "  # how the long lines of a result begin


def print_notes(file: str, grid: Grid) -> None:
    for note in grid.notes:
        click.echo(f"{file}: {note}", err=True)


def format_actions(actions: Sequence[str]) -> str:
    runs = [(action, len([*run])) for action, run in groupby(actions)]
    words = [action if count == 1 else f"{action} x {count}" for action, count in runs[:MAX_LISTED]]
    return join_shortened(words, len(runs), ", ")


def join_shortened(words: list[str], total: int, gap: str) -> str:
    """Join the first words of a list of `total`, and say how many are left out."""
    more = f" and {total - len(words):,} more, which --json lists" if total > len(words) else ""
    return gap.join(words) + more


def print_json(values: dict[str, Any]) -> None:
    """Print one JSON object. Cell arrays bypass `json`, which is slow for a million of them."""

    def encoded(value: Any) -> str:
        if isinstance(value, np.ndarray):
            return f"[{', '.join(['[%d, %d]'] * len(value)) % tuple(value.ravel().tolist())}]"
        return json.dumps(value, default=np.ndarray.tolist)

    click.echo("{" + ", ".join(f'"{key}": {encoded(value)}' for key, value in values.items()) + "}")


def print_scene(scene: Scene) -> None:
    click.echo(_drawing(scene, scene.result(), None))


def print_solution(scene: Scene, lines: Sequence[str]) -> None:
    """Print the map and then the result's `lines`. A terminal keeps the whole map in view.

    Where they do not all fit, the lists are cut short, or else go above the map with the notes on
    how it was read. Those stay in view too, unless a small maze needs their room to be drawn whole.
    """
    marks = scene.result()
    if not sys.stdout.isatty():
        click.echo("\n".join((plain_drawing(scene, marks), *lines)))
        return
    width, height = shutil.get_terminal_size()

    def rows_of(texts: Iterable[str]) -> int:
        return sum(len(row) // width + 1 for text in texts for row in text.split("\n"))

    short = [_cut(line, width) if line.startswith(LISTS) else line for line in lines]
    lists = [line for line in short if line.startswith(LISTS)]
    summary = [line for line in lines if not line.startswith(LISTS)]
    notes = rows_of(" " * (width // 4) + note for note in scene.grid.notes)  # after a file's name
    room = max(height - rows_of(summary) - 1, 1)  # the prompt takes a line
    if scene.box[0].stop - scene.box[0].start > 2 * room:
        room -= min(len(lists) + notes, room // 3)
    drawing = _drawing(scene, marks, room)
    spare = height - 1 - notes - len(drawing.splitlines())
    below = next((each for each in (lines, short) if rows_of(each) <= spare), None)
    click.echo("\n".join((drawing, *below) if below else (*lists, drawing, *summary)))


def _cut(line: str, width: int) -> str:
    """A list on one line, ending after a whole item."""
    if len(line) < width:
        return line
    ending = " ... (--json lists all)"
    start = line[: max(width - len(ending), 0)]
    return (start.rpartition(")")[0] + ")" if ")" in start else start.rpartition(",")[0]) + ending


def _drawing(scene: Scene, marks: Inks, rows: int | None) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return plain_drawing(scene, marks, rows)
    from rich.console import Console  # slow to import, and of no use in a pipe

    from gridpilot.view.animation import painter

    console = Console()
    with console.capture() as capture:
        console.print(painter(console, scene, rows)(marks))
    return capture.get().removesuffix("\n")
