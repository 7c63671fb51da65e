"""Finds the lines that hold a maze, among titles, a size line, remarks or a program's brackets."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from gridpilot.formats.files import BadLine
from gridpilot.grid.grid import check_size

SAMPLE_LINES = 50  # how many lines are examined to detect the layout
HEADER_CHARS = 1000  # a header must state the size within so many characters
# As in `5 9`, `5x9` or a lone `5`.
SIZE = re.compile(r"\s*(\d{1,18})(?:\s*[\s,;xX\u00d7]\s*(\d{1,18}))?[\s,;]*")
WORD = re.compile(r"[^\W\d_]{3,}")
DIGITS = re.compile(r"-?[\d.,]*\d$")
UNDERLINE = re.compile(r"\s*(={3,}|-{3,})\s*")
TOKEN = re.compile(r""""[^"]*"|'[^']*'|[^\s,;]+""")
# As in `[[`, perhaps with a comment between, or in rows such as `[0, 1]` with no outer bracket.
LIST_START = re.compile(r"[\[{(]\s*(?:(?:#|//).*\n\s*)?[\[{(]|^ *[\[{].*[\]}],?\s*[\[{]", re.M)
LIST_ROW = re.compile(r"[\[{(]([^\[\]{}()]*)[\]})]")
LIST_END = re.compile(r"(?:[\s,]|(?:#|//).*\n)*[\]})]")
QUOTED_ROW = re.compile(r"""(["'])(.+?)\1""")
LOOK_ALIKES = {"\u00a0": " ", "\u3000": " ", "\u2212": "-"}
LOOK_ALIKES |= {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}
LOOK_ALIKES |= {chr(0xFF10 + digit): str(digit) for digit in range(10)}  # full-width digits
LOOK_ALIKES |= dict.fromkeys("\ufe0f\u200b\ufeff\x1a", "")


class Line(NamedTuple):
    number: int
    text: str


class Size(NamedTuple):
    """A line such as `5 9` above a maze. Rows and columns may come in either order."""

    line: int
    numbers: list[int]

    def fits(self, shape: tuple[int, int]) -> bool:
        """Whether the numbers match `shape`, with or without counting an outer wall."""
        if len(self.numbers) == 1:
            return self.numbers[0] in shape
        return sorted(self.numbers) in (sorted(shape), sorted(side - 2 for side in shape))

    def check(self, shape: tuple[int, int]) -> None:
        if not self.fits(shape):
            said, found = (" x ".join(map(str, each)) for each in (self.numbers, shape))
            raise BadLine(self.line, f"the size is given as {said}, but the maze is {found}")


def split_lines(text: str) -> list[Line]:
    """The lines that are not empty. Look-alike characters become plain, and invisible ones go."""
    for odd, plain in LOOK_ALIKES.items():
        text = text.replace(odd, plain)
    return [Line(number, line) for number, line in enumerate(text.split("\n"), 1) if line]


def check_size_line(head: str) -> None:
    """Refuse a file whose first line states a size over the limit."""
    found = SIZE.fullmatch(head.lstrip().partition("\n")[0])
    if found and found[2]:
        check_size(int(found[1]) or 1, int(found[2]) or 1)


def list_rows(lines: list[Line]) -> list[Line]:
    """The rows of a list of lists such as `[[0, 1], [1, 0]]`; empty if it is not one."""
    if not (start := LIST_START.search("\n".join(text[:500] for _, text in lines[:SAMPLE_LINES]))):
        return []
    text = "\n".join(line.text for line in lines)
    start = LIST_START.search(text) or start
    rows, index, position = [], 0, 0
    for found in LIST_ROW.finditer(text, start.start()):
        index += text.count("\n", position, found.start())
        position = found.start()
        rows.append(Line(lines[index].number, found[1]))
        if LIST_END.match(text, found.end()):
            return rows
    if sum(text.count(bracket, start.start()) for bracket in "[{(") != len(rows):
        raise BadLine(lines[-1].number, "the list of rows is not closed")
    return rows


def string_rows(lines: list[Line]) -> list[Line]:
    """The rows of a list of strings such as `["S.#", "..G"]`; empty if it is not one."""
    if not any('"' in text or "'" in text for _, text in lines[:SAMPLE_LINES]):
        return []
    rows = [Line(n, found[2]) for n, text in lines for found in QUOTED_ROW.finditer(text)]
    if len(rows) < 2 or any(len(text) < 2 or "," in text for _, text in rows):
        return []
    rest = "".join(QUOTED_ROW.sub("", text) for _, text in lines)
    return rows if re.fullmatch(r"([^=]*=)?[\s,;\[\]{}()]*", rest) else []


def without_prose(lines: list[Line], notes: list[str]) -> list[Line]:
    """Drop titles above the maze and remarks below it, and list their lines in `notes`."""
    filled = [line for line in lines if line.text.strip()]
    widths = Counter(len(text.rstrip()) for _, text in filled)

    def is_prose(line: Line) -> bool:
        """Whether it has a word, such as `Maze` but not `XXSX`, and is unlike the rows."""
        text = line.text.rstrip().upper()
        words = {word for word in WORD.findall(text[:500]) if len(set(word) - {"X"}) > 2}
        if not words:
            return False
        others = [
            other.text.rstrip().upper() for other in filled[:SAMPLE_LINES] if other is not line
        ]
        if len(others) > 1 and all(2 * sum(w in o for o in others) > len(others) for w in words):
            return False  # the cells are words, such as True and False
        middle = filled[len(filled) // 2]
        cells, known = TOKEN.findall(text), set(TOKEN.findall(middle.text.upper()))
        if any(_is_row_of_numbers(text, other) for other in others):
            return False
        if (
            line is not middle
            and len(cells) > 2
            and 2 * sum(cell in known for cell in cells) > len(cells)
        ):
            return False  # a row with a word in one cell
        # A title may be as long as the rows. A real row has at most two symbols that no other
        # row has, the start and the goal, so a line made mostly of such symbols is prose.
        own = set(text).difference(*(other for other in others if len(other) == len(text)))
        foreign = len(own) > 2 and 2 * sum(map(text.count, own)) > len(text.replace(" ", ""))
        return 2 * widths[len(text)] <= len(filled) or foreign

    first, last = 0, len(filled)
    while first < min(last, SAMPLE_LINES) and is_prose(filled[first]):
        first += 1
        if first + 1 < last and (underline := UNDERLINE.fullmatch(filled[first].text)):
            first += not any(underline[1][0] in text for _, text in filled[first + 1 :])
    while last > max(first, len(filled) - SAMPLE_LINES) and is_prose(filled[last - 1]):
        last -= 1
    skipped = [line.number for line in (*filled[:first], *filled[last:])]
    if skipped:
        notes.append(f"skipped the text on line {', '.join(map(str, skipped))}")
    return [line for line in lines if line.number not in skipped]


def _is_row_of_numbers(text: str, other: str) -> bool:
    """Whether a line has as many fields as a row of numbers, and mostly numbers among them."""
    separator = next((each for each in ";\t," if each in other), None)
    fields, row = ([f.strip() for f in line[:2000].split(separator)] for line in (text, other))
    numbers, usual = (sum(bool(DIGITS.match(f)) for f in each) for each in (fields, row))
    if len(fields) != len(row) or 2 * usual <= len(row):
        return False
    return (
        2 * numbers > len(row)
        or (2 * numbers == len(row) and bool(separator))
        or "#DIV/0!" in fields
    )


def take_size(lines: list[Line]) -> tuple[Size | None, list[Line]]:
    """The size stated on the first line or two, if there is one, and the lines below it."""
    filled = [line for line in lines if line.text.strip(" \t,;")]
    numbers: list[int] = []
    taken = 0
    for _, text in filled[:-1][:2]:
        found = SIZE.fullmatch(text)
        if not found or len(numbers) + bool(found[2]) > 1:
            break
        more = [int(number) for number in found.groups() if number]
        last = filled[-1].text.strip()
        if found[2] and len(cells := TOKEN.findall(last)) == 2 and any(map(str.isdecimal, cells)):
            if sorted(more) != sorted((len(filled) - 1, 2)):
                break  # the first row of a grid two cells wide
        elif not found[2] and (
            len(found[1]) > 5 or (len(found[1]) == len(last) and any(map(str.isdecimal, last)))
        ):
            break  # a row of digits
        numbers, taken = numbers + more, taken + 1
    if not taken:
        return None, lines
    below = [line for line in lines if line.number > filled[taken - 1].number]
    return Size(filled[0].number, numbers), below
