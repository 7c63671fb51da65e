"""The search problem that `solve`, `compare` and `routes` take: a map, a start and goals."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import click
import numpy as np

from gridpilot.cli.printing import MAX_LISTED, join_shortened, print_notes
from gridpilot.errors import BadInput, SearchFailed
from gridpilot.formats.maps import load_map
from gridpilot.grid.grid import UNKNOWN, Cell, Grid
from gridpilot.grid.maze_cells import grid_cell, parse_cell
from gridpilot.search.route import Route
from gridpilot.view.scene import Cells, Scene

NOT_METRES = "This command takes cells, where drive and goto take metres"

legend_option = click.option(
    "--legend", metavar="TEXT", help="What the symbols mean, as in wall=1,floor=0,goal=9."
)
costs_option = click.option(
    "--costs", is_flag=True, help="Each number is the cost of entering its cell, and 0 is a wall."
)


def problem_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        costs_option,
        legend_option,
        click.option(
            "--goal",
            metavar="ROW,COL",
            multiple=True,
            help="A goal cell, in place of the map's own.",
        ),
        click.option(
            "--start",
            metavar="ROW,COL",
            help="The start cell, in place of the map's own. Not metres, as in drive and goto.",
        ),
        click.argument("file", metavar="MAP"),
    ):
        command = option(command)
    return command


@dataclass(frozen=True)
class SearchProblem:
    """Find a route from `start` to any of `goals`. Both are in grid cells."""

    grid: Grid
    start: Cell
    goals: Sequence[Cell]

    def user_cells(self, cells: Cells) -> np.ndarray:
        """Grid cells as the user numbers them: in a micromouse maze, without the rows of walls."""
        return np.asarray(cells) // 2 if self.grid.thin_walls else np.asarray(cells)

    def format_cells(self, cells: Cells, prefix: str = "", gap: str = " ") -> str:
        words = [f"{prefix}({row}, {col})" for row, col in self.user_cells(cells[:MAX_LISTED])]
        return join_shortened(words, len(cells), gap)

    def scene(self, outcome: Route | SearchFailed, title: str = "search") -> Scene:
        return Scene(self.grid, self.start, self.goals, outcome, title)


def load_problem(options: Mapping[str, Any]) -> SearchProblem:
    """Load the map and print its notes. Raises BadInput.

    `options` are those of `problem_options`, and `allow_unknown`.
    """
    file, start, goals = options["file"], options["start"], options["goal"]
    legend, allow_unknown = options["legend"], options["allow_unknown"]
    first = None if start is None else _parse(start, "start")
    last = [_parse(goal, "goal") for goal in goals]
    grid = load_map(file, legend, start=first, goal=next(iter(last), None), costs=options["costs"])
    print_notes(file, grid)
    begin = grid.start if first is None else _grid_cell(grid, first, "start", allow_unknown)
    ends = [_grid_cell(grid, goal, "goal", allow_unknown) for goal in last] or grid.goals
    if begin is None or not ends:
        missing = ["start"] * (begin is None) + ["goal"] * (not ends)
        wanted = " ".join(f"--{name} ROW,COL" for name in missing)
        if grid.picture:
            wanted += ", in pixels from the top left"
        raise BadInput(f"{file} marks no {' and no '.join(missing)}; give {wanted}")
    return SearchProblem(grid, begin, ends)


def _parse(text: str, name: str) -> Cell:
    try:
        return parse_cell(text, name)
    except BadInput as error:
        looks_like_metres = "." in text or text.count(",") == 2  # as in X,Y,YAW
        raise BadInput(f"{error}{f'. {NOT_METRES}' * looks_like_metres}") from None


def _grid_cell(grid: Grid, cell: Cell, name: str, allow_unknown: bool) -> Cell:
    """The grid cell for one that the user named. Raises BadInput unless it can be entered."""
    hint = "" if grid.scaled else "; if a text maze's walls are misread, give a --legend"
    if grid.picture:
        hint = ", or outside the maze; a cell is ROW,COL, so Y,X in pixels"
    if grid.costs is not None:
        hint = ": its cost is 0"
    try:
        found = grid_cell(grid, cell, name, hint)
        if grid.occupancy[found] == UNKNOWN and not allow_unknown:
            raise BadInput(
                f"the {name} {cell} is in unknown space, which --allow-unknown would open"
            )
    except BadInput as error:
        raise BadInput(f"{error}{_if_meant_as_metres(grid, cell)}") from None
    return found


def _if_meant_as_metres(grid: Grid, numbers: Cell) -> str:
    """A hint with the cell at that X,Y, if the map has a scale and a cell there."""
    row, col = grid.world_to_cell(*numbers)
    if not (grid.scaled and grid.contains(row, col)):
        return ""
    return f". {NOT_METRES}: x {numbers[0]} m, y {numbers[1]} m is cell {row},{col}"
