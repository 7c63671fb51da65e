"""Mazes that a program holds as lists or arrays. They are read by the same rules as files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.costs import read_costs, terrain
from gridpilot.formats.table import MAX_SYMBOLS, Rows, check_row_lengths, table_of_tokens
from gridpilot.formats.text import maze_of
from gridpilot.grid.grid import Cell, Grid, check_size

Cells = Sequence[str] | Sequence[Sequence[Any]] | np.ndarray

WANTED = "a map is a file's name, a list of strings, a list of lists or a 2-D array"


def text_of_strings(cells: Cells) -> str | None:
    """The text of which `cells` are the lines, or None if they are not strings."""
    if not isinstance(cells, list | tuple | np.ndarray) or getattr(cells, "ndim", 1) not in (1, 2):
        raise BadInput(f"{WANTED}, not this {type(cells).__name__}")
    if not all(isinstance(row, str) for row in cells):
        return None
    return "\n".join(str(row).rstrip("\r\n") for row in cells)


def read_cells(
    cells: Cells, legend: dict[str, str], start: Cell | None, goal: Cell | None, costs: bool
) -> Grid:
    """A list of lists, or an array. An error counts the rows as lines, from 1."""
    if not all(isinstance(row, Iterable) for row in cells):
        raise BadInput(f"{WANTED}, not one row of cells")
    check_size(len(cells), max(map(len, cells)))
    names: dict[str, str] = {}
    rows: Rows = []
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        cells = np.asarray(cells)
        if costs and not legend:
            return terrain(np.where(np.isposinf(cells), 0.0, cells))
        if not costs:
            rows, names = _coded(cells)
    rows = rows or [(number, list(map(str, row))) for number, row in enumerate(cells, 1)]
    check_row_lengths(rows)
    if costs:
        return read_costs(rows, legend)
    table = table_of_tokens(rows, [])
    table.names |= names
    return maze_of(table, legend, start, goal)


def _coded(array: np.ndarray) -> tuple[Rows, dict[str, str]]:
    """Each row as one string, and the names of its characters, as in a Table.

    That is far quicker than a string for each cell. There are no rows if it cannot be done.
    """
    values = np.unique(array)
    if len(values) > MAX_SYMBOLS:
        return [], {}
    symbols = table_of_tokens([(1, list(map(str, values)))], [])
    codes = np.array([ord(symbol) for symbol in symbols.rows[0].text], "<u4")
    rows = (codes[np.searchsorted(values, row)].tobytes().decode("utf-32-le") for row in array)
    return list(enumerate(rows, 1)), symbols.names
