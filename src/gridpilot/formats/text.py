"""Mazes written with a symbol or a number for each cell."""

from __future__ import annotations

import json
import re
from dataclasses import replace

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.costs import read_costs, saved_rows, split_costs
from gridpilot.formats.files import BadLine
from gridpilot.formats.gaps import gap_ends
from gridpilot.formats.legend import GOAL, START, UNKNOWN_ROLE, WALL, describe_roles
from gridpilot.formats.lines import SAMPLE_LINES, Line
from gridpilot.formats.metadata import KEY, metadata_of, with_metadata
from gridpilot.formats.notation import read_notation
from gridpilot.formats.table import COSTS_HINT, Table, is_weighted, read_table
from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN, Cell, Grid

HEADER = re.compile(KEY + r"\s*(?=\{)", re.IGNORECASE)
SAVED_COSTS = re.compile(r'"costs":\s*true')
# Unknown is coded as 1 until the rows are read, because `str.translate` is fast only for ASCII.
CODES = {WALL: OCCUPIED, UNKNOWN_ROLE: 1}
SYMBOLS = {FREE: ".", OCCUPIED: "#", UNKNOWN: "?"}


def read_maze(
    lines: list[Line], legend: dict[str, str], start: Cell | None, goal: Cell | None, costs: bool
) -> Grid:
    metadata = ""
    for index, line in enumerate(lines[:SAMPLE_LINES]):
        if header := HEADER.search(line.text[:200]):
            metadata, lines = line.text[header.end() :], lines[:index] + lines[index + 1 :]
            break
    if costs or SAVED_COSTS.search(metadata):
        notes: list[str] = []
        rows = saved_rows(lines) if SAVED_COSTS.search(metadata) else []
        grid = read_costs(rows or split_costs(lines, notes), legend, notes)
    else:
        grid = maze_of(read_table(lines), legend, start, goal, find_gaps=not metadata)
    return with_metadata(grid, metadata) if metadata else grid


def maze_of(
    table: Table,
    legend: dict[str, str],
    start: Cell | None,
    goal: Cell | None,
    find_gaps: bool = True,
) -> Grid:
    """The maze in a table of symbols. `start` and `goal` help to tell what those mean."""
    try:
        roles = read_notation(table, legend, start, goal)
    except BadInput as error:
        if is_weighted(map(table.name, table.counts())):
            raise BadInput(f"{error}\n{COSTS_HINT}") from None
        raise
    codes = {ord(symbol): CODES.get(role, FREE) for symbol, role in roles.items()}
    cells = np.empty(table.shape, np.int8)
    for row, line in zip(cells, table.rows, strict=True):
        row[:] = np.frombuffer(line.text.translate(codes).encode(), np.int8)
    if UNKNOWN_ROLE in roles.values():
        cells[cells == CODES[UNKNOWN_ROLE]] = UNKNOWN
    starts, goals = (
        sorted(cell for symbol in roles if roles[symbol] == role for cell in table.find(symbol))
        for role in (START, GOAL)
    )
    if len(starts) > 1:
        raise BadLine(table.rows[starts[1][0]].number, "a second start; a maze has one")
    reading = describe_roles({table.name(symbol): role for symbol, role in roles.items()})
    if not legend and is_weighted(map(table.name, roles)):
        reading += f". {COSTS_HINT}"
    notes = (f"read as {len(cells)} x {cells.shape[1]} cells: {reading}", *table.notes)
    first = next(iter(starts), None)
    grid = Grid(cells, start=first, goals=tuple(goals), notes=notes, scaled=False)
    if not find_gaps or (start and goal):
        return grid
    first, last, note = gap_ends(grid, start, goal)
    return replace(grid, start=first, goals=last, notes=(*notes, note)) if note else grid


def maze_text(grid: Grid) -> bytes:
    """The map in `#`, `.`, `?`, `S` and `G`, below a metadata line if it needs one."""
    symbols = np.zeros(256, np.uint8)
    symbols[list(SYMBOLS)] = list("".join(SYMBOLS.values()).encode())
    rows, cols = grid.shape
    text = np.full((rows, cols + 1), ord("\n"), np.uint8)
    text[:, :-1] = symbols[grid.occupancy.view(np.uint8)]
    if not text.all():
        raise BadInput("text cannot hold this map's shades of occupancy; use .yaml or .png")
    metadata = metadata_of(grid)
    for key, symbol, cells in (("start", "S", [grid.start]), ("goals", "G", grid.goals)):
        if key in metadata and all(text[cell] == ord(".") for cell in cells):
            del metadata[key]
            for cell in cells:
                text[cell] = ord(symbol)
    # Below a metadata line, even an empty one, gaps in the outer wall are not taken for marks.
    header = f"{KEY} {json.dumps(metadata)}\n" if metadata or gap_ends(grid)[2] else ""
    return header.encode() + text.tobytes()
