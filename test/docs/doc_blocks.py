"""Finds the fenced code blocks of the README and the manual, and the commands in them."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^ *(```+|~~~+)(\w*)[^\n]*\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    place: str  # such as README.md:12
    language: str
    text: str
    introduction: str  # the paragraph above it


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCE.finditer(text):
        above = text[: found.start()]
        place = f"{page.name}:{len(above.splitlines()) + 1}"
        paragraph = above.rstrip().rpartition("\n\n")[2]
        yield Block(place, found[2], textwrap.dedent(found[3]), paragraph)


def commands_in(script):
    """The words of each command, without comments."""
    lines = re.split(r"\n|&&", script.replace("\\\n", " "))
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def transcript_of(block):
    """The words of each `$` command of a console block, and the output shown below it."""
    before, *parts = re.split(r"^\$ (.*)\n", block.text.replace("\\\n", " "), flags=re.MULTILINE)
    assert parts and not before, f"{block.place}: a console block starts with '$ '"
    lines, outputs = parts[::2], parts[1::2]
    return [(shlex.split(a, comments=True), b) for a, b in zip(lines, outputs, strict=True)]


def matches(shown, printed):
    """Whether a command printed what a page shows, apart from timings.

    On the page, `...` stands for any text if it is a whole line or follows a space. The note on
    how the map was read may be left out.
    """
    if ": read as " not in shown:
        printed = re.sub(r"\A.*: read as .*\n", "", printed)
    wildcard = r"(?m)^\.\.\.\n|(?<= )\.\.\.(?=[/ \n])"
    pieces = re.split(wildcard, _without_timings(shown))
    return bool(re.fullmatch(".*".join(map(re.escape, pieces)), _without_timings(printed), re.S))


def _without_timings(text):
    if re.search(r"  ms$", text, re.MULTILINE):  # a table whose last column is milliseconds
        text = re.sub(r" +(ms|[\d,]+\.\d+)$", "", text, flags=re.MULTILINE)
    return re.sub(r"[\d,.]+ ms\b", "ms", text)
