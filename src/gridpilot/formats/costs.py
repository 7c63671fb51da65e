"""Weighted terrain: a grid of numbers, each the cost of entering its cell, with 0 for a wall."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.legend import FLOOR, GOAL, START, WALL, legend_option
from gridpilot.formats.lines import (
    SAMPLE_LINES,
    TOKEN,
    Line,
    list_rows,
    string_rows,
    take_size,
    without_prose,
)
from gridpilot.formats.metadata import KEY, metadata_of
from gridpilot.formats.table import NUMBER, Rows, check_row_lengths, normalise_symbol
from gridpilot.grid.grid import Cell, Grid, check_size

NO_COSTS = "--costs is for a grid of numbers, and this format has none"
SYMBOLS = {"S": START, "G": GOAL, ".": FLOOR, **dict.fromkeys(("#", "X", "INF", "\u221e"), WALL)}
DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
SAVED_ROW = re.compile(r"[\d.e+ -]+")
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def saved_rows(lines: list[Line]) -> Rows:
    """The rows of a file that is still as `costs_text` wrote it; otherwise none.

    Nothing in it is a guess: a first row such as `3 2` is no size, and `0 1 2 3 4 5` no heading.
    """
    lines = [line for line in lines if line.text.strip()]
    if not all(SAVED_ROW.fullmatch(text) for _, text in lines):
        return []
    rows = [(number, text.split()) for number, text in lines]
    return rows if len({len(cells) for _, cells in rows}) == 1 else []


def split_costs(lines: list[Line], notes: list[str]) -> Rows:
    """The rows of a text, as cells. Unlike in a maze, a comma may be a decimal point."""
    lines = [line for line in lines if line.text.strip(" \t,;") and line.text[:3] != "```"]
    if listed := list_rows(lines):
        return [(number, TOKEN.findall(text)) for number, text in listed]
    size, lines = take_size(string_rows(lines) or without_prose(lines, notes))
    if not lines:
        raise BadInput("there is no maze in the file")
    rows = _without_labels(_split(lines), notes)
    if size:
        size.check((len(rows), len(rows[0][1])))
    return rows


def _split(lines: list[Line]) -> Rows:
    sample = [text.strip() for _, text in lines[:SAMPLE_LINES]]
    separator = next((s for s in ";\t," if 2 * sum(s in t for t in sample) > len(sample)), "")
    spaced = any(" " in text for text in sample)
    if spaced and separator != ";" and not re.search(r',\s|\s,|,"|\t', " ".join(sample)):
        separator = "" if all(" " in text for text in sample) else separator  # as in 1,5 2,5
    if separator:
        cells = list(csv.reader((t for _, t in lines), delimiter=separator, skipinitialspace=True))
        while all(row and not row[-1].strip() for row in cells):
            cells = [row[:-1] for row in cells]
        return [(line.number, row) for line, row in zip(lines, cells, strict=True)]
    return [(number, text.split() if spaced else list(text.strip())) for number, text in lines]


def _without_labels(rows: Rows, notes: list[str]) -> Rows:
    """Drop the names that a spreadsheet or a data frame puts above and beside its cells."""
    (number, top), *below = rows
    names = [normalise_symbol(name) for name in top]
    labelled = names[0] == " " or bool(below and len(top) == len(below[0][1]) - 1)
    names = names[names[0] == " " :]
    counting = names == [*map(str, range(len(names)))] and (labelled or len(names) > 5)
    words = len({*names} - {*SYMBOLS}) > 1 and not any(map(NUMBER.match, names))
    if not below or not (counting or words):
        return rows
    notes.append(f"skipped the column names on line {number}")
    return [(number, cells[labelled:]) for number, cells in below]


def read_costs(rows: Rows, legend: dict[str, str], notes: Sequence[str] = ()) -> Grid:
    """A marked cell costs 1 to enter. Raises BadInput, and names the cell that is no cost."""
    check_size(len(rows), len(rows[0][1]))
    check_row_lengths(rows)
    roles = SYMBOLS | legend
    costs = np.empty((len(rows), len(rows[0][1])))
    marks: dict[str, list[Cell]] = {START: [], GOAL: []}
    for row, (number, cells) in enumerate(rows):
        if not legend and _read_plain_numbers(cells, costs[row]):
            continue
        known: dict[str, float] = {}  # a row repeats its cells, and a mark is never kept here
        for col, cell in enumerate(cells):
            if cell in known:
                costs[row, col] = known[cell]
                continue
            role = roles.get(normalise_symbol(cell))
            cost = costs[row, col] = (
                float(role != WALL) if role else _cost(cell, (row, col), number)
            )
            if role == START and marks[START]:
                raise BadLine(number, "a second start; a maze has one")
            if role in marks:
                marks[role].append((row, col))
            else:
                known[cell] = cost
    grid = terrain(costs)
    note = grid.notes[0] + "; a marked cell costs 1" * any(marks.values())
    start = next(iter(marks[START]), None)
    return replace(grid, start=start, goals=tuple(marks[GOAL]), notes=(note, *notes))


def terrain(costs: NDArray[np.float64]) -> Grid:
    grid = Grid.from_costs(costs)
    low, high = costs[costs > 0].min(initial=costs.max()), costs.max()
    size = " x ".join(map(str, grid.shape))
    return replace(grid, notes=(f"read as {size} costs from {low:g} to {high:g}; 0 is a wall",))


def _read_plain_numbers(cells: Sequence[str], costs: NDArray[np.float64]) -> bool:
    """Fill in a whole row at once, if it holds nothing but costs."""
    try:
        costs[:] = np.array(list(cells), np.float64)
    except ValueError:
        return False
    return bool(costs.min() >= 0 and costs.max() < math.inf)


def _cost(text: str, cell: Cell, line: int) -> float:
    text = text.strip().strip("\"'")
    if THOUSANDS.fullmatch(text):
        spellings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise BadLine(line, f"cell {cell} holds {text!r}, which could be {spellings}; write which")
    try:
        cost = float(DECIMAL_COMMA.sub(".", text))
    except ValueError:
        cost = math.nan
    if 0 <= cost < math.inf:
        return cost
    if not text:
        raise BadLine(line, f"cell {cell} is empty; give its cost, or 0 for a wall")
    raise BadLine(
        line,
        f"cell {cell} holds {text!r}, which is not a {'cost' if cost < 0 else 'number'}; "
        f"correct it, or say what it means, as in {legend_option({text: WALL})}",
    )


def costs_text(grid: Grid) -> bytes:
    """The costs, below a metadata line that says that they are costs."""
    assert grid.costs is not None
    rows = (" ".join(repr(cost).removesuffix(".0") for cost in row) for row in grid.costs.tolist())
    header = f"{KEY} {json.dumps({'costs': True} | metadata_of(grid))}"
    return "".join(f"{line}\n" for line in (header, *rows)).encode()
