"""Tells the text formats apart, and passes each to its reader or its writer."""

from __future__ import annotations

from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.formats import micromouse, movingai
from gridpilot.formats.costs import NO_COSTS, costs_text
from gridpilot.formats.files import BLOCK_BYTES, read_text
from gridpilot.formats.in_memory import Cells, read_cells, text_of_strings
from gridpilot.formats.lines import split_lines
from gridpilot.formats.map_size import MapCheck
from gridpilot.formats.text import maze_text, read_maze
from gridpilot.grid.grid import Cell, Grid


def read_any_text(
    source: Path | str | Cells,
    roles: dict[str, str],
    start: Cell | None,
    goal: Cell | None,
    costs: bool,
) -> Grid:
    """The map in a text file, a string, a list or an array."""
    if isinstance(source, Path):
        text = read_text(source, kind=MapCheck)
    elif isinstance(source, str):
        text = "\n".join(_checked(source).splitlines())
    elif (joined := text_of_strings(source)) is not None:
        text = _checked(joined)
    else:
        return read_cells(source, roles, start, goal, costs)
    size, lines = movingai.declared_size(text), split_lines(text)
    del text
    is_num = isinstance(source, Path) and source.suffix.lower() == ".num"
    is_drawn = not roles and micromouse.is_drawn(lines)
    if costs and (size or is_drawn or is_num):
        raise BadInput(NO_COSTS)
    if size:
        return movingai.read_movingai(lines, *size)
    if is_num or (not costs and micromouse.is_num(lines)):
        return micromouse.read_num(lines)
    if is_drawn:
        return micromouse.read_drawn(lines, start, goal)
    return read_maze(lines, roles, start, goal, costs)


def _checked(text: str) -> str:
    """Hold text from a program to the limits of a file."""
    check = MapCheck()
    for first in range(0, len(text), BLOCK_BYTES):
        check.add(text[first : first + BLOCK_BYTES].encode(errors="replace"))
    return text


def text_of(grid: Grid) -> bytes:
    """What a .txt file of the map holds."""
    if grid.costs is not None:
        return costs_text(grid)
    if not grid.thin_walls or grid.start is None or grid.start in grid.goals:
        return maze_text(grid)
    marks = {grid.start: "S", **dict.fromkeys(grid.goals, "G")}
    return micromouse.drawn_text(grid, marks).encode()
