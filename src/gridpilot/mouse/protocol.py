"""Reads one line of the mms protocol, and is strict or lax just where mms is."""

from __future__ import annotations

import re
from typing import Any

from gridpilot.mouse.maze import SIDES
from gridpilot.mouse.scoring import STATS

Call = tuple[Any, ...]  # the name of a method of Simulation, and its arguments

COLOUR_LETTERS = frozenset("kbacgorwyBCAGORVY")
MAX_TEXT = 10  # characters in a cell
UNPRINTABLE = re.compile(r"[^ -~]|\\")  # mms shows a backslash as `?` too
WHOLE_NUMBER = re.compile(r"\s*([+-]?)0*([0-9]{1,10})\s*")

# Where each query looks, in eighths of a turn to the right.
LOOKS = ("Front", "FrontRight", "Right", "BackRight", "Back", "BackLeft", "Left", "FrontLeft")
WALL_QUERIES = {f"wall{name}": eighths for eighths, name in enumerate(LOOKS)}
HALF_STEPS = {"moveForward": 2, "moveForwardHalf": 1}
WITHOUT_ARGUMENTS: dict[str, Call] = {
    "mazeWidth": ("size", 0),
    "mazeHeight": ("size", 1),
    "turnRight": ("turn", 2),
    "turnRight90": ("turn", 2),
    "turnRight45": ("turn", 1),
    "turnLeft": ("turn", -2),
    "turnLeft90": ("turn", -2),
    "turnLeft45": ("turn", -1),
    "wasReset": ("was_reset",),
    "ackReset": ("reset",),
}


def parse(line: str) -> Call | None:
    """The call that a line asks for; None for an invalid one, which mms ignores."""
    if line.startswith("setText "):
        return _set_text(line)
    words = [word for word in line.split(" ") if word]
    if line.startswith(("set", "clear")):
        return _mark(words)
    match words:
        case [name] if name in WITHOUT_ARGUMENTS:
            return WITHOUT_ARGUMENTS[name]
        case ["getStat", stat] if stat in STATS:
            return "stat", stat
        case [name, *rest] if len(rest) < 2:
            count = (_integer(rest[0]) or 0) if rest else 1  # what is no number counts as 0
            if name in WALL_QUERIES:
                return "wall", WALL_QUERIES[name], max(count, 1)
            if name in HALF_STEPS:
                return "move", (count * HALF_STEPS[name] + 2**31) % 2**32 - 2**31  # in 32 bits
    return None


def _mark(words: list[str]) -> Call | None:
    match words:
        case ["clearAllColor"]:
            return "clear_all", "colour"
        case ["clearAllText"]:
            return "clear_all", "text"
        case ["setColor", x, y, letter] if letter in COLOUR_LETTERS:
            return _at(x, y, "colour", letter)
        case ["clearColor", x, y]:
            return _at(x, y, "colour", "")
        case ["clearText", x, y]:
            return _at(x, y, "text", "")
        case ["setWall" | "clearWall" as name, x, y, side] if side in SIDES:
            return _at(x, y, "wall", "set" if name == "setWall" else "", side)
    return None


def _set_text(line: str) -> Call | None:
    """The text may hold spaces. If there is none, mms shows the command itself."""
    parts = line.split(" ", 3)
    if len(parts) < 3:
        return None
    text = parts[3] if len(parts) > 3 else line
    return _at(parts[1], parts[2], "text", UNPRINTABLE.sub("?", text[:MAX_TEXT]))


def _at(x: str, y: str, *mark: str) -> Call | None:
    cell = _integer(x), _integer(y)
    return None if None in cell else ("mark", *cell, *mark)


def _integer(word: str) -> int | None:
    found = WHOLE_NUMBER.fullmatch(word)
    value = int(found[1] + found[2]) if found else None
    return value if value is not None and -(2**31) <= value < 2**31 else None
