"""What `solve`, `compare` and `routes` share: a map, a start and goals; and how cells print."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import click
import numpy as np

from gridpilot.errors import BadInput, SearchFailed
from gridpilot.formats.maps import load_map
from gridpilot.grid.grid import BLOCKED_FROM, UNKNOWN, Cell, Grid
from gridpilot.search.route import Route
from gridpilot.view.plain import plain_drawing
from gridpilot.view.scene import Cells, Scene, maze_cell

LISTED = 100  # items of a list that are printed; --json has them all

legend_option = click.option(
    "--legend", metavar="TEXT", help="What the symbols mean, as in wall=1,floor=0,goal=9."
)


def question_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        legend_option,
        click.option(
            "--goal", metavar="ROW,COL", multiple=True, help="A goal, in place of the map's own."
        ),
        click.option("--start", metavar="ROW,COL", help="The start, in place of the map's own."),
        click.argument("file", metavar="MAP"),
    ):
        command = option(command)
    return command


@dataclass(frozen=True)
class Question:
    """The way from `start` to any of `goals`, which are cells of the grid."""

    grid: Grid
    start: Cell
    goals: Sequence[Cell]

    def listed(self, cells: Cells) -> np.ndarray:
        """Cells as the user counts them."""
        return np.asarray(cells) // 2 if self.grid.thin_walls else np.asarray(cells)

    def written(self, cells: Cells, prefix: str = "", gap: str = " ") -> str:
        words = [f"{prefix}({row}, {col})" for row, col in self.listed(cells[:LISTED])]
        return _shortened(words, len(cells), gap)

    def scene(self, outcome: Route | SearchFailed, title: str = "search") -> Scene:
        return Scene(self.grid, self.start, self.goals, outcome, title)


def ask(
    file: str, start: str | None, goals: Sequence[str], legend: str | None, allow_unknown: bool
) -> Question:
    """Load the map, tell the user how it was read, and settle the ends. Raises BadInput."""
    first = None if start is None else parse_cell(start, "start")
    last = [parse_cell(goal, "goal") for goal in goals]
    grid = load_map(file, legend, start=first, goal=next(iter(last), None))
    tell_notes(file, grid)
    begin = grid.start if first is None else _placed(grid, first, "start", allow_unknown)
    ends = [_placed(grid, goal, "goal", allow_unknown) for goal in last] or grid.goals
    if begin is None or not ends:
        missing = ["start"] * (begin is None) + ["goal"] * (not ends)
        options = " ".join(f"--{name} ROW,COL" for name in missing)
        raise BadInput(f"{file} marks no {' and no '.join(missing)}; give {options}")
    return Question(grid, begin, ends)


def parse_cell(text: str, name: str) -> Cell:
    found = re.fullmatch(r"[(\[\s]*(-?\d{1,9})\s*[,;\s]\s*(-?\d{1,9})[)\]\s]*", text)
    if not found:
        raise BadInput(f"--{name} must be ROW,COL in whole numbers, as in 0,4; not {text!r}")
    return int(found[1]), int(found[2])


def _placed(grid: Grid, cell: Cell, name: str, allow_unknown: bool) -> Cell:
    """The grid cell for a cell that the user named."""
    row, col = (2 * index + 1 for index in cell) if grid.thin_walls else cell
    if not grid.contains(row, col):
        rows, cols = maze_cell(grid, grid.shape)
        size = f"rows 0 to {rows - 1} and columns 0 to {cols - 1}"
        raise BadInput(f"the {name} {cell} is off the map, which has {size}")
    if grid.occupancy[row, col] == UNKNOWN and not allow_unknown:
        raise BadInput(f"the {name} {cell} is in unknown space, which --allow-unknown would open")
    if grid.occupancy[row, col] >= BLOCKED_FROM:
        hint = "" if grid.scaled else "; if a text maze's walls are misread, give a --legend"
        raise BadInput(f"the {name} {cell} is in a wall{hint}")
    return row, col


def tell_notes(file: str, grid: Grid) -> None:
    for note in grid.notes:
        click.echo(f"{file}: {note}", err=True)


def written_actions(actions: Sequence[str]) -> str:
    runs = [(action, len([*run])) for action, run in groupby(actions)]
    words = [action if count == 1 else f"{action} x {count}" for action, count in runs[:LISTED]]
    return _shortened(words, len(runs), ", ")


def _shortened(words: list[str], total: int, gap: str) -> str:
    more = f" and {total - len(words):,} more, which --json lists" if total > len(words) else ""
    return gap.join(words) + more


def print_json(values: dict[str, Any]) -> None:
    """Arrays of cells are written in one go, since there may be a million of them."""

    def encoded(value: Any) -> str:
        if isinstance(value, np.ndarray):
            return f"[{', '.join(['[%d, %d]'] * len(value)) % tuple(value.ravel().tolist())}]"
        return json.dumps(value, default=np.ndarray.tolist)

    click.echo("{" + ", ".join(f'"{key}": {encoded(value)}' for key, value in values.items()) + "}")


def print_scene(scene: Scene) -> None:
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        from rich.console import Console  # slow to import, and of no use in a pipe

        from gridpilot.view.animation import painter

        console = Console()
        console.print(painter(console, scene, scroll=True)(scene.result()))
    else:
        click.echo(plain_drawing(scene, scene.result()))
