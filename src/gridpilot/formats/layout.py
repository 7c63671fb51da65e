"""Finds the table of cells in a text file, whatever stands around it or between its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.grid.grid import Cell, check_size

MAX_SYMBOLS = 64
SIZE = re.compile(r"\s*(\d{1,18})(?:\s*[\s,;xX\u00d7]\s*(\d{1,18}))?[\s,;]*")
WORD = re.compile(r"[^\W\d_]{3,}")
RULE = re.compile(r"\s*(={3,}|-{3,})\s*")
NUMBER = re.compile(r"[-+]?\d+(\.\d*)?(E[-+]?\d+)?")
LIST_START = re.compile(r"""[\[{(]\s*(?:(?:#|//).*\s*)?[\[{(]|^\s*[\[{].*[\]}],?\s*[\[{]""", re.M)
LIST_ROW = re.compile(r"[\[{(]([^\[\]{}()]*)[\]})]")
QUOTED_ROW = re.compile(r"""(["'])(.{2,}?)\1""")
TOKEN = re.compile(r""""[^"]*"|'[^']*'|[^\s,;]+""")
SAME = {"\u00a0": " ", "\u3000": " ", "\u2212": "-", "\ufe0f": "", "\u200b": "", "\ufeff": ""}


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class Table:
    """Equally long rows, with one character for each cell, and the lines they came from.

    A symbol of several characters, such as -1, has a stand-in, which `names` spells out.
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
        """The line on which a symbol appears for the first time, or for the `nth` after that."""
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


def split_lines(text: str) -> list[Line]:
    """Numbered lines, with look-alike characters made plain and invisible ones dropped."""
    for odd, plain in SAME.items():
        text = text.replace(odd, plain)
    return [Line(*each) for each in enumerate(text.rstrip("\x1a").split("\n"), 1)]


def plain_symbol(token: str) -> str:
    """One spelling for each symbol: upper case, unquoted, and 1 for 1.0."""
    token = token.strip()
    if len(token) > 1 and token[0] == token[-1] and token[0] in "\"'":
        token = token[1:-1].strip()
    token = token.upper()
    return f"{float(token) + 0:g}" if NUMBER.fullmatch(token) else token or " "


def check_size_line(head: str) -> None:
    """Refuse a file whose first line states a size over the limit."""
    found = SIZE.fullmatch(head.lstrip().partition("\n")[0])
    if found and found[2]:
        check_size(int(found[1]) or 1, int(found[2]) or 1)


def read_table(lines: list[Line]) -> Table:
    notes: list[str] = []
    lines = [line for line in lines if line.text and not line.text.startswith("```")]
    if listed := _list_rows(lines):
        return _separated([(number, TOKEN.findall(text)) for number, text in listed], notes)
    lines = _string_rows(lines) or _without_prose(lines, notes)
    size, lines = _take_size(lines)
    if not any(line.text.strip(" \t,;") for line in lines):
        raise BadInput("there is no maze in the file")
    separator = _separator(lines)
    if separator is None:
        table = _characters(lines, size, notes)
    else:
        table = _separated(_split(lines, separator), notes)
    if size and not _fits(size[1], table.shape):
        said, found = (" x ".join(map(str, each)) for each in (size[1], table.shape))
        raise BadLine(size[0], f"the size is given as {said}, but the maze is {found}")
    return table


def _list_rows(lines: list[Line]) -> list[Line]:
    """The insides of the inner lists of a list of lists, pasted from a program."""
    if not LIST_START.search("\n".join(line.text for line in lines[:20])):
        return []
    text = "\n".join(line.text for line in lines)
    start = LIST_START.search(text)
    assert start
    rows, index, position = [], 0, 0
    for found in LIST_ROW.finditer(text, start.start()):
        index += text.count("\n", position, found.start())
        position = found.start()
        rows.append(Line(lines[index].number, found[1]))
        if re.compile(r"[\s,]*[\]})]").match(text, found.end()):
            return rows
    if sum(text.count(b, start.start()) for b in "[{(") != len(rows):
        raise BadLine(lines[-1].number, "the list of rows is not closed")
    return rows


def _string_rows(lines: list[Line]) -> list[Line]:
    """The rows of a list of strings, pasted from a program."""
    rows = [Line(n, found[2]) for n, text in lines for found in QUOTED_ROW.finditer(text)]
    rest = "".join(QUOTED_ROW.sub("", text) for _, text in lines) if len(rows) > 1 else "?"
    pasted = re.fullmatch(r"([^=]*=)?[\s,;\[\]{}()]*", rest)
    return rows if pasted and not any("," in row.text for row in rows) else []


def _without_prose(lines: list[Line], notes: list[str]) -> list[Line]:
    """Drop titles above the maze and remarks below it."""
    filled = [line for line in lines if line.text.strip()]
    widths = Counter(len(line.text.rstrip()) for line in filled)

    def is_prose(line: Line) -> bool:
        text = line.text.rstrip().upper()
        if not any(len(set(word) - {"X"}) > 2 for word in WORD.findall(text)):
            return False
        peers = [o.text for o in filled if o is not line and len(o.text.rstrip()) == len(text)]
        strangers = set(text) - set("".join(peers[:50]).upper())
        return 2 * widths[len(text)] <= len(filled) or len(strangers) > 2

    first, last = 0, len(filled)
    while first < last and is_prose(filled[first]):
        first += 1
        if first + 1 < last and RULE.fullmatch(rule := filled[first].text):
            first += not any(rule.strip()[0] in line.text for line in filled[first + 1 :])
    while first < last and is_prose(filled[last - 1]):
        last -= 1
    skipped = [line.number for line in (*filled[:first], *filled[last:])]
    if skipped:
        notes.append(f"skipped the text on line {', '.join(map(str, skipped))}")
    dropped = set(skipped)
    return [line for line in lines if line.number not in dropped]


def _take_size(lines: list[Line]) -> tuple[tuple[int, list[int]] | None, list[Line]]:
    """Split off a size, as its line and its one or two numbers, from the lines below it."""
    filled = [line for line in lines if line.text.strip(" \t,;")]
    if len(filled) < 2 or not (found := SIZE.fullmatch(filled[0].text)):
        return None, lines
    top, last = filled[0], filled[-1].text.strip()
    size = [int(number) for number in found.groups() if number]
    if SIZE.fullmatch(last) and len(TOKEN.findall(last)) == len(TOKEN.findall(top.text)):
        # The rows look like sizes too: a narrow grid, or digits with nothing between them.
        if len(filled) - 1 not in size or (len(size) == 1 and len(found[1]) == len(last)):
            return None, lines
    elif len(size) == 1 and len(found[1]) == len(last) and len(filled) - 1 not in size:
        return None, lines
    second = filled[1].text.strip()
    if len(size) == 1 and second.isdecimal() and len(second) < min(len(last), 6):
        top, size = filled[1], [*size, int(second)]
    return (filled[0].number, size), [line for line in lines if line.number > top.number]


def _fits(size: list[int], shape: tuple[int, int]) -> bool:
    return size[0] in shape if len(size) == 1 else sorted(size) == sorted(shape)


def _separator(lines: list[Line]) -> str | None:
    """What stands between cells: None for nothing, and a space for any white space."""
    sample = [text for line in lines[:50] if (text := line.text.strip())]
    for separator in ";,\t":
        if 2 * sum(separator in text for text in sample) > len(sample):
            return separator
    rows = [text[:200].split()[:40] for text in sample]
    cells = [token for row in rows for token in row]
    if 2 * sum(len(row) > 1 for row in rows) <= len(rows):
        return None
    numbers = sum(bool(NUMBER.fullmatch(token.upper())) for token in cells)
    if 2 * numbers > len(cells) and len(set(map(plain_symbol, cells))) > 1:
        return " "
    singles = all(len(token) == 1 for token in cells)
    return " " if singles and len({len(text.split()) for text in sample}) == 1 < len(rows) else None


def _split(lines: list[Line], separator: str) -> list[tuple[int, list[str] | str]]:
    rows: list[tuple[int, list[str] | str]] = []
    for number, text in lines:
        text = text.strip(" ")
        cells = text[::2]
        if len(text) % 2 and not text[1::2].strip(separator) and separator not in cells:
            rows.append((number, cells))  # one character a cell, which needs no splitting
        else:
            rows.append((number, text.split() if separator == " " else text.split(separator)))
    return rows


def _separated(rows: Sequence[tuple[int, Sequence[str]]], notes: list[str]) -> Table:
    stand_ins: dict[str, str] = {}
    symbols: dict[str, str] = {}
    lines = []
    for number, tokens in rows:
        if isinstance(tokens, str):
            lines.append(Line(number, _upper(tokens)))
            continue
        for token in set(tokens) - symbols.keys():
            name = plain_symbol(token)
            if len(name) > 1:
                name = stand_ins.setdefault(name, chr(0xE000 + len(stand_ins)))
            symbols[token] = name
            if len(stand_ins) > MAX_SYMBOLS:
                raise BadLine(number, f"over {MAX_SYMBOLS} different symbols; this is not a maze")
        lines.append(Line(number, "".join(map(symbols.__getitem__, tokens))))
    filled = [line for line in lines if line.text.strip()]
    if not filled:
        raise BadInput("there is no maze in the file")
    # Empty fields are cells, as in a spreadsheet, only if some lie between other cells.
    blanks = sum(line.text.strip().count(" ") for line in filled)
    if blanks == 1 and len({s for line in filled for s in line.text if s in "0."}):
        raise BadLine(next(n for n, text in filled if " " in text.strip()), "a cell is empty")
    lines = _rectangle([line for line in lines if line.text] if blanks else filled, None, notes)
    return Table(lines, {symbol: name for name, symbol in stand_ins.items()}, notes)


def _characters(lines: list[Line], size: tuple[int, list[int]] | None, notes: list[str]) -> Table:
    lines = [Line(number, _upper(text.rstrip("\t"))) for number, text in lines]
    for number, text in lines:
        if "\t" in text.strip():
            raise BadLine(number, "a tab could stand for any number of cells; use spaces")
    lines = [Line(number, text.replace("\t", " ")) for number, text in lines]
    rows = _rectangle(lines, size and size[1], notes)
    spaced = len(rows) > 1 and not any(text[1::2].strip() for _, text in rows)
    if spaced and any(" " not in text[::2] for _, text in rows):
        rows = [Line(number, text[::2]) for number, text in rows]
    return Table(rows, notes=notes)


def _upper(text: str) -> str:
    upper = text.upper()
    return upper if len(upper) == len(text) else text


def _rectangle(lines: list[Line], size: list[int] | None, notes: list[str]) -> list[Line]:
    """Equally long rows. Spaces at the edges are cells only where the floor is a space."""
    filled = [Line(number, text.rstrip()) for number, text in lines if text.strip()]
    left = min(len(text) - len(text.lstrip()) for _, text in filled)
    rows = [Line(number, text[left:]) for number, text in filled]
    width = max(len(text) for _, text in rows)
    check_size(len(rows), width)
    spaces = any(" " in text.lstrip() for _, text in rows)
    if not spaces and any(floor in text for _, text in rows for floor in ".\u00b701"):
        return _equal([Line(number, text.lstrip()) for number, text in rows])
    if all(len(text) == width for _, text in rows):
        return rows
    top, bottom = rows[0].text, rows[-1].text
    walled = min(top.count(top[-1]), bottom.count(top[-1])) >= max(3, len(top) - 2)
    if walled:
        _equal([row for row in rows if len(row.text) >= len(top)])
    elif not (size and _fits(size, (len(rows), width))):
        typed = {len(text) for _, text in lines if text.strip()}
        if len(typed) == 1:  # the author filled every row to one width
            return [line for line in lines if len(line.text) in typed]
    short = next(number for number, text in rows if len(text) < width)
    notes.append(f"short rows, from line {short}, are filled with spaces to {width} cells")
    return [Line(number, text.ljust(width)) for number, text in rows]


def _equal(rows: list[Line]) -> list[Line]:
    usual = Counter(len(text) for _, text in rows).most_common(1)[0][0]
    for number, text in rows:
        if len(text) != usual:
            raise BadLine(number, f"this row has {len(text)} cells, but others have {usual}")
    return rows
