"""Maps of the Moving AI pathfinding benchmarks."""

from __future__ import annotations

import re

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.lines import HEADER_CHARS, Line
from gridpilot.grid.grid import FREE, OCCUPIED, Grid, check_size

PASSABLE, BLOCKED = ".GS", "@OTW"  # ground, ground, swamp; out of bounds (two), trees, water
CELLS = {ord(s): FREE if s in PASSABLE else OCCUPIED for s in PASSABLE + BLOCKED}


def declared_size(text: str) -> tuple[int, int] | None:
    """The rows and columns that a Moving AI header states, if there is one."""
    head = text[:HEADER_CHARS]
    if not re.search(r"^\s*type\s+octile", head, re.I | re.M):
        return None
    size = []
    for word in ("height", "width"):
        found = re.search(rf"^\s*{word}\s+(\d{{1,18}})\s*$", head, re.I | re.M)
        if not found:
            raise BadInput(f"a Moving AI header needs a line such as '{word} 512'")
        size.append(int(found[1]))
    check_size(*size)
    return size[0], size[1]


def read_movingai(lines: list[Line], rows: int, cols: int) -> Grid:
    lines = [Line(number, text.strip().upper()) for number, text in lines if text.strip()]
    first = next((index + 1 for index, line in enumerate(lines) if line.text == "MAP"), None)
    if first is None:
        raise BadInput("a Moving AI header ends with the line 'map'")
    if len(lines) - first != rows:
        raise BadLine(
            lines[-1].number, f"the header says {rows} rows, but there are {len(lines) - first}"
        )
    cells = np.empty((rows, cols), np.int8)
    known = dict.fromkeys(CELLS)
    for row, (number, text) in zip(cells, lines[first:], strict=True):
        if len(text) != cols:
            raise BadLine(number, f"the header says {cols} columns, but there are {len(text)}")
        if unrecognised := text.translate(known):
            raise BadLine(number, f"{unrecognised[0]!r} is not a Moving AI terrain")
        row[:] = np.frombuffer(text.translate(CELLS).encode(), np.int8)
    return Grid(cells, notes=("read as a Moving AI map",), scaled=False)
