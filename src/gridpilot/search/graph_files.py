"""Reads a graph's edges, and a table of its nodes' heuristics."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine, naming, read_text

MAX_FILE_BYTES = 2**26
HIGHEST_WEIGHT = 1e290  # so that no sum of weights overflows
END_HEADINGS = ("from", "to"), ("source", "target"), ("src", "dst"), ("source", "destination")
NUMBER_HEADING = re.compile(
    r"(?i)(weight|cost|dist(ance)?|length|km|miles|time|minutes|value|heuristic|estimate|sld|[hw])"
    r"(?![a-z0-9])"
)
NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
GAPS = ",; \t"
QUOTED = r'"(?:[^"]|"")+"'
WORDS = re.compile(rf'{QUOTED}|[^\s,;:"]+')


def read_edges(path: str | Path, directed: bool = True) -> dict[Hashable, Any]:
    """The graph in a file with an edge (`a b`, `a,b`, `a -> b`) on each line.

    A third column is the edge's weight. A line may also list a node's neighbours (`a: b c`), and
    `#` starts a comment. Nodes are ints if all are written as such, and otherwise text.

    Returns:
        For each node a list of its neighbours or, with weights, a dict of each one's weight.
    """
    path = Path(path)
    graph: dict[str, dict[str, Any]] = {}
    weighted: bool | None = None
    first_line = 0
    with naming(path):
        for number, node, edges in _rows(path):
            graph.setdefault(node, {})
            for neighbour, weight in edges:
                if weighted not in (None, weight is not None):
                    has = "no weight" if weighted else "a weight"
                    raise BadLine(number, f"this edge has {has}, unlike line {first_line}")
                weighted, first_line = weight is not None, first_line or number
                graph.setdefault(neighbour, {})
                for one, other in [(node, neighbour), (neighbour, node)][: 1 if directed else 2]:
                    if graph[one].setdefault(other, weight) != weight:  # the cheapest counts
                        graph[one][other] = min(graph[one][other], weight)
        if not graph:
            raise BadInput("the file has no edges")
    kind = int if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", node) for node in graph) else str
    if weighted:
        return {kind(a): {kind(b): w for b, w in near.items()} for a, near in graph.items()}
    return {kind(node): [kind(each) for each in near] for node, near in graph.items()}


def read_estimates(path: str | Path) -> dict[str, float]:
    """The heuristic in a file with a node's name and a number on each line."""
    path = Path(path)
    estimates: dict[str, float] = {}
    with naming(path):
        for number, line in _lines(path):
            fields = _fields(re.sub(r"\s*[:=]\s*(?=[^\s\"]+$)", "\t", line.strip(GAPS)), 2)
            if len(fields) < 2:
                raise BadLine(number, "a line has a node and its estimate, as in 'Arad 366'")
            node = " ".join(fields[:-1])
            if not estimates and NUMBER_HEADING.match(fields[-1]):
                continue
            estimate = _number(number, fields[-1], "an estimate")
            if estimates.setdefault(node, estimate) != estimate:
                raise BadLine(number, f"{node!r} already has another estimate")
    return estimates


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that say something, with their numbers, and without comments."""
    text = read_text(path, MAX_FILE_BYTES).replace("\u201c", '"').replace("\u201d", '"')
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        if "#" in line:
            line = re.sub(rf"({QUOTED})|#.*", r"\1", line)
        if line.strip().strip(GAPS):
            yield number, line


def _rows(path: Path) -> Iterator[tuple[int, str, list[tuple[str, Any]]]]:
    """Each line's number, its node, and that node's neighbours, each with a weight or None."""
    columns: list[int] = []
    delimiter, width = "", 0
    for index, (number, line) in enumerate(_lines(path)):
        if not index:
            delimiter = next((mark for mark in ";\t," if mark in line), " ")
            header = _cells(number, line, delimiter)
            if columns := _columns(number, header):
                width = len(header)
                continue
        if columns != list(range(width)):  # the columns are in another order, or there are more
            cells = _cells(number, line, delimiter)
            if len(cells) <= max(columns) or not all(cells[column] for column in columns):
                raise BadLine(number, "a node or the weight is missing")
            if any(cells[width:]):
                raise BadLine(number, f"there are more cells than the header's {width}")
            node, neighbour, *more = (cells[column] for column in columns)
            yield (
                number,
                node,
                [(neighbour, _number(number, more[0], "a weight") if more else None)],
            )
        else:
            yield number, *_edges_of(number, line.strip().strip(GAPS))


def _cells(number: int, line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise BadLine(number, str(error)) from None
    return [cell.strip() for cell in cells]


def _columns(number: int, cells: list[str]) -> list[int]:
    """If these are a header's cells, the places of an edge's nodes and weight."""
    headings = [cell.lower() for cell in cells]
    if any(map(NUMBER.fullmatch, headings)):
        return []
    named = [place for place, heading in enumerate(headings) if heading]
    pairs = (pair for pair in END_HEADINGS if set(pair) <= set(headings))
    ends = [headings.index(heading) for heading in next(pairs, ())]
    others = [place for place in named if place not in (ends or named[:2])]
    weights = [place for place in others if NUMBER_HEADING.match(headings[place])]
    if not (ends or (weights and len(named) == 3)):
        return []
    if len(others) > 1 and len(weights) != 1:
        raise BadLine(number, "it is not clear which column is the weight; call just one 'weight'")
    return (ends or named[:2]) + (weights or others)


def _edges_of(number: int, line: str) -> tuple[str, list[tuple[str, Any]]]:
    line = line.replace("->", "\t")
    if ":" in line and ":" in (bare := re.sub(QUOTED, "x", line)):
        node, *rest = _unquoted(WORDS.findall(line)) or [""]
        if len(WORDS.findall(bare.partition(":")[0])) == 2 and "\t" in bare:  # a -> b: 5
            return _edges_of(number, "\t".join(WORDS.findall(line)))
        numbers = [bool(NUMBER.fullmatch(word)) for word in (node, *rest)]
        if rest and numbers == [False, *[False, True] * (len(rest) // 2)]:  # a: b 5, c 7
            weights = (_number(number, word, "a weight") for word in rest[1::2])
            return node, list(zip(rest[::2], weights, strict=True))
        return node, [(each, None) for each in rest]
    fields = _fields(line, 3)
    if len(fields) not in (2, 3):
        raise BadLine(
            number,
            f"an edge has 2 nodes and perhaps a weight, but this line has {len(fields)}; "
            "quote a name that has spaces, and write a list of neighbours as 'a: b c'",
        )
    weight = _number(number, fields[2], "a weight") if len(fields) == 3 else None
    return fields[0], [(fields[1], weight)]


def _fields(line: str, full: int) -> list[str]:
    """A line's fields, where a line that ends in a number has `full` of them.

    Semicolons, tabs or commas part them if that gives so many, and names may then hold spaces.
    """
    if '"' not in line and "," not in line and ";" not in line and "\t" not in line:
        return line.split()
    splits = [
        _unquoted(re.findall(rf'\s*{QUOTED}|[^{marks}"]+', line))
        for marks in (";", "\t", r"\s", ",", r"\s,;")
    ]
    for fields in splits:
        plain_names = not any(field[-1] in ",;" for field in fields[:-1])
        if len(fields) == full and plain_names and NUMBER.fullmatch(fields[-1]):
            return fields
    return splits[0 if ";" in line else 3 if "," in line else 1 if "\t" in line else 2]


def _unquoted(fields: list[str]) -> list[str]:
    kept = (field.strip() for field in fields if field.strip(",; \t"))
    return [
        field[1:-1].replace('""', '"') if field[:1] == '"' else field for field in kept if field
    ]


def _number(line: int, text: str, what: str) -> float:
    """A whole number stays an int, so that sums are exact."""
    if not NUMBER.fullmatch(text):
        raise BadLine(line, f"{what} must be a number, not {text!r}")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise BadLine(line, f"{text} may be thousands or a fraction; write it without the comma")
    value = float(text.replace(",", ".").replace("\u2212", "-"))
    if value < 0:
        raise BadLine(line, f"{what} cannot be negative, but here is {text}")
    if value > HIGHEST_WEIGHT:
        raise BadLine(line, f"{what} cannot be over {HIGHEST_WEIGHT:g}")
    return int(value) if value.is_integer() and value < 2**53 else value
