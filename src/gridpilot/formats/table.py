"""Splits a maze's lines into a table of cells, and detects the separator between them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.lines import (
    SAMPLE_LINES,
    TOKEN,
    Line,
    Size,
    list_rows,
    string_rows,
    take_size,
    without_prose,
)
from gridpilot.grid.grid import Cell, check_size

Rows = Sequence[tuple[int, Sequence[str]]]  # each row as (line number, cells)

MAX_SYMBOLS = 64
NUMBER = re.compile(r"[-+]?\d+(\.\d*)?(E[-+]?\d+)?")
COSTS_HINT = "If each number is the cost of entering its cell, give --costs (costs=True in Python)"


@dataclass
class Table:
    """Equally long rows, with one character for each cell, and the lines they came from.

    A symbol of several characters, such as -1, is stored as one private-use character.
    `names` maps that character back to the symbol.
    """

    rows: list[Line]
    names: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0].text)

    def name(self, symbol: str) -> str:
        return self.names.get(symbol, symbol)

    def at(self, cell: Cell | None) -> str | None:
        """The symbol in a cell, if that is on the table."""
        if cell is None or not all(0 <= i < side for i, side in zip(cell, self.shape, strict=True)):
            return None
        return self.rows[cell[0]].text[cell[1]]

    def find(self, symbol: str) -> list[Cell]:
        return [
            (row, found.start())
            for row, line in enumerate(self.rows)
            if symbol in line.text
            for found in re.finditer(re.escape(symbol), line.text)
        ]

    def line_of(self, symbol: str, nth: int = 0) -> int:
        """The line number of a symbol's `nth` occurrence, counted from 0."""
        return next(n for n, text in self.rows if (nth := nth - text.count(symbol)) < 0)

    def counts(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for number, text in self.rows:
            for symbol in set(text.translate(dict.fromkeys(map(ord, counts)))):
                counts[symbol] = 0
            if len(counts) > MAX_SYMBOLS:
                raise BadLine(number, f"over {MAX_SYMBOLS} different symbols; this is not a maze")
            for symbol in counts:
                counts[symbol] += text.count(symbol)
        return dict(sorted(counts.items()))


def normalise_symbol(token: str) -> str:
    """One spelling for each symbol: upper case, unquoted, and 1 for 1.0."""
    token = token.strip()
    if len(token) > 1 and token[0] == token[-1] and token[0] in "\"'":
        token = token[1:-1].strip()
    token = token.upper()
    return f"{float(token) + 0:g}" if NUMBER.fullmatch(token) else token or " "


def is_weighted(names: Iterable[str]) -> bool:
    """Whether these symbols could be costs: several numbers, and not just 0 and 1, nor ROS's."""
    numbers = {name for name in names if NUMBER.fullmatch(name.replace(",", "."))}
    return len(numbers) > 1 and not (numbers <= {"0", "1"} or numbers <= {"0", "100", "-1"})


def read_table(lines: list[Line]) -> Table:
    notes: list[str] = []
    lines = [line for line in lines if not line.text.startswith("```")]
    if listed := list_rows(lines):
        return table_of_tokens([(number, TOKEN.findall(text)) for number, text in listed], notes)
    lines = string_rows(lines) or without_prose(lines, notes)
    size, lines = take_size(lines)
    if not any(line.text.strip(" \t,;") for line in lines):
        raise BadInput("there is no maze in the file")
    separator = _separator(lines)
    if separator is None:
        table = _table_of_characters(lines, size, notes)
    else:
        table = table_of_tokens(_split(lines, separator, notes), notes)
    if size:
        size.check(table.shape)
    return table


def _separator(lines: list[Line]) -> str | None:
    """The separator between cells: None if there is none, and " " for any white space."""
    sample = [text for line in lines[:SAMPLE_LINES] if (text := line.text.strip())]
    for separator in ";,\t":
        if 2 * sum(separator in text for text in sample) > len(sample):
            return separator
    rows = [text[:200].split()[:40] for text in sample]
    cells = [token for row in rows for token in row]
    if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
        return None
    numbers = sum(bool(NUMBER.fullmatch(token.upper())) for token in cells)
    if 2 * numbers > len(cells) and len(set(map(normalise_symbol, cells))) > 1:
        return " "
    singles = all(len(token) == 1 for token in cells)
    return " " if singles and len({len(text.split()) for text in sample}) == 1 < len(rows) else None


def _split(lines: list[Line], separator: str, notes: list[str]) -> Rows:
    if all(text.endswith(separator) for _, text in lines):
        lines = [Line(number, text[:-1]) for number, text in lines]
    rows: list[tuple[int, Sequence[str]]] = []
    for number, text in lines:
        text = text.strip(" ")
        cells = text[::2]
        if len(text) % 2 and not text[1::2].strip(separator) and separator not in cells:
            rows.append((number, cells))  # one character a cell, which needs no splitting
        elif text:
            rows.append((number, text.split() if separator == " " else text.split(separator)))
    (number, top), *below = rows
    if len(top) > 2 and below and _is_header(top, below):
        notes.append(f"skipped the column names on line {number}")
        labelled = not top[0].strip() or len(top) < len(below[0][1])
        return [(number, cells[labelled:]) for number, cells in below]
    return rows


def _is_header(top: Sequence[str], below: Rows) -> bool:
    """Whether a row names the columns, as spreadsheets and data frames do."""
    if len(set(top)) < len(top):
        return False
    unused = all(set(top).isdisjoint(row) for _, row in below[:SAMPLE_LINES])
    counting = list(top) == ["", *map(str, range(len(top) - 1))]
    return unused or counting or len(top) > 5  # a real row has at most one symbol for each role


def table_of_tokens(rows: Rows, notes: list[str]) -> Table:
    placeholders: dict[str, str] = {}
    symbols: dict[str, str] = {}
    lines = []
    for number, tokens in rows:
        if isinstance(tokens, str):
            lines.append(Line(number, _upper(tokens)))
            continue
        for token in sorted(set(tokens) - symbols.keys()):
            name = normalise_symbol(token)
            if len(name) > 1:
                name = placeholders.setdefault(name, chr(0xE000 + len(placeholders)))
            symbols[token] = name
            if len(placeholders) > MAX_SYMBOLS:
                cause = f"over {MAX_SYMBOLS} different symbols; this is not a maze"
                raise BadLine(
                    number, f"{cause}. {COSTS_HINT}" if is_weighted(placeholders) else cause
                )
        lines.append(Line(number, "".join(map(symbols.__getitem__, tokens))))
    filled = [line for line in lines if line.text.strip()]
    if not filled:
        raise BadInput("there is no maze in the file")
    # A spreadsheet may leave floor cells empty. One empty field among 0s or dots is a mistake.
    blanks = sum(line.text.strip().count(" ") for line in filled)
    if blanks == 1 and any(floor in text for _, text in filled for floor in "0."):
        raise BadLine(next(n for n, text in filled if " " in text.strip()), "a cell is empty")
    lines = _rectangle([line for line in lines if line.text] if blanks else filled, None, notes)
    return Table(lines, {symbol: name for name, symbol in placeholders.items()}, notes)


def _table_of_characters(lines: list[Line], size: Size | None, notes: list[str]) -> Table:
    lines = [Line(number, _upper(text.rstrip("\t"))) for number, text in lines]
    for number, text in lines:
        if "\t" in text.strip():
            raise BadLine(number, "a tab could stand for any number of cells; use spaces")
    lines = [Line(number, text.replace("\t", " ")) for number, text in lines]
    rows = _rectangle(lines, size, notes)
    # As in `# S   #`, where a space parts the cells and is also the floor.
    spaced = len(rows) > 1 and not any(text[1::2].strip() for _, text in rows)
    if spaced and any(" " not in text[::2] for _, text in rows):
        rows = [Line(number, text[::2]) for number, text in rows]
    return Table(rows, notes=notes)


def _upper(text: str) -> str:
    """In upper case, unless that changes its length, as for ß. An equal text is not kept twice."""
    upper = text.upper()
    return upper if len(upper) == len(text) and upper != text else text


def _rectangle(lines: list[Line], size: Size | None, notes: list[str]) -> list[Line]:
    """Equally long rows, without their shared indentation and their trailing spaces.

    If the floor is a dot or a digit, a row of another length is an error. If it is a space, an
    editor may have trimmed the rows, so short ones are filled. In a maze with no outer wall whose
    lines were all typed equally long, the spaces at the edges are kept as cells.
    """
    filled = [Line(number, text.rstrip()) for number, text in lines if text.strip()]
    left = min(len(text) - len(text.lstrip()) for _, text in filled)
    rows = [Line(number, text[left:]) for number, text in filled]
    width = max(len(text) for _, text in rows)
    check_size(len(rows), width)
    spaces = any(" " in text.lstrip() for _, text in rows)
    if not spaces and any(floor in text for _, text in rows for floor in ".\u00b701"):
        rows = [Line(number, text.lstrip()) for number, text in rows]
        check_row_lengths(rows)
        return rows
    if all(len(text) == width for _, text in rows):
        return rows
    top, bottom = rows[0].text, rows[-1].text
    walled = min(top.count(top[-1]), bottom.count(top[-1])) >= max(3, len(top) - 2)
    if walled:
        check_row_lengths([row for row in rows if len(row.text) >= len(top)])
    elif not (size and size.fits((len(rows), width))):
        typed = {len(text) for _, text in lines if text.strip()}
        if len(typed) == 1:  # the author filled every row to one width
            if typed != {width}:
                notes.append("there is no outer wall, so the spaces at the edges are cells")
            return [line for line in lines if len(line.text) in typed]
    short = next(number for number, text in rows if len(text) < width)
    notes.append(f"short rows, from line {short}, are filled with spaces to {width} cells")
    return [Line(number, text.ljust(width)) for number, text in rows]


def check_row_lengths(rows: Rows) -> None:
    usual = Counter(len(text) for _, text in rows).most_common(1)[0][0]
    for number, text in rows:
        if len(text) != usual:
            raise BadLine(number, f"this row has {len(text)} cells, but others have {usual}")
