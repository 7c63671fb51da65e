"""Reads a file of places, and changes one entry of it while all other text stays as typed."""

from __future__ import annotations

import math
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from gridpilot.errors import BadInput
from gridpilot.formats import windows
from gridpilot.formats.files import naming, read_text, whole_file
from gridpilot.formats.places import (
    MOST_BYTES,
    MOST_PLACES,
    Document,
    Entry,
    check_place,
    clean_name,
    find_place,
    parse_places,
    renamed,
    rounded,
)
from gridpilot.geometry import Goal, Pose

FIRST_LINE = "# name: [x, y, yaw] on the map, in metres and radians. The yaw may be left out.\n"
COMMENT = re.compile(r"(?<=\s)#.*")


class PlacesFile:
    """Every call reads the file afresh, and raises BadInput if it cannot be used."""

    def __init__(self, path: str | os.PathLike[str], must_exist: bool = True) -> None:
        self.path, self._must_exist = Path(os.path.expanduser(path)).absolute(), must_exist
        self._text, self._document = "", Document({}, None)

    def read(self) -> dict[str, Goal]:
        self._load(self._must_exist)
        return self._document.places

    def save(self, name: str, goal: Goal | Pose) -> None:
        """Add a place, or move it. This creates a file that does not exist."""
        name, goal = clean_name(name), Goal(*goal)
        check_place(name, goal)
        goal = rounded(goal)
        with self._locked():
            self._load(must_exist=False)
            text, (entries, holder) = self._text or FIRST_LINE, self._document
            value = _value_text(goal)
            if name in entries:
                text = _with_value(text, entries[name], value)
            elif len(entries) < MOST_PLACES:
                text = _with_entry(text, holder, f"{_quoted(name)}: {value}")
            else:
                raise BadInput(f"{self.path} is full: a file may hold {MOST_PLACES:,} places")
            self._write(text, {**self._document.places, name: goal})

    def remove(self, name: str) -> None:
        with self._locked():
            places, name = self.read(), clean_name(name)
            find_place(places, name)
            del places[name]
            self._write(_without(self._text, self._document.entries[name]), places)

    def rename(self, old: str, new: str) -> None:
        with self._locked():
            old, new = clean_name(old), clean_name(new)
            places, text = renamed(self.read(), old, new), self._text
            key = self._document.entries[old].key
            text = text[: key.start_mark.index] + _quoted(new) + text[key.end_mark.index :]
            self._write(text, places)

    def _load(self, must_exist: bool) -> None:
        with naming(self.path):
            if self.path.exists() and not self.path.is_file():
                raise BadInput("it is not a file")
            if not self.path.parent.is_dir():
                raise BadInput(f"there is no folder {self.path.parent}")
            text = read_text(self.path, MOST_BYTES) if must_exist or self.path.exists() else ""
            if text != self._text:
                self._text, self._document = text, parse_places(text)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Robots may share a file. The lock is on its folder, since the file gets replaced."""
        target = Path(os.path.realpath(self.path))
        with ExitStack() as unlock:
            with naming(self.path):
                if sys.platform == "win32":  # which cannot lock a folder
                    unlock.enter_context(windows.locked(target))
                else:
                    import fcntl

                    unlock.callback(os.close, folder := os.open(target.parent, os.O_RDONLY))
                    with suppress(OSError):  # a network's file system may have no such locks
                        fcntl.flock(folder, fcntl.LOCK_EX)
            yield

    def _write(self, text: str, expected: dict[str, Goal]) -> None:
        """Only if the text reads back as meant, which YAML's aliases, for one, can prevent."""
        with naming(self.path):
            if self.path.exists() and b"\r\n" in self.path.read_bytes():
                data = text.replace("\n", "\r\n").encode()
            else:
                data = text.encode()
            if len(data) > MOST_BYTES:
                raise BadInput(f"it would be over the limit of {MOST_BYTES:,} bytes")
            if not _reads_as(text, expected):
                raise BadInput("its layout does not allow this change; make it by hand")
        with whole_file(self.path, overwrite=True) as draft:
            draft.write_bytes(data)


def places_text(places: Mapping[str, Goal]) -> str:
    """What a new file of these places holds."""
    lines = (f"{_quoted(name)}: {_value_text(goal)}\n" for name, goal in places.items())
    return FIRST_LINE + "".join(lines)


def _value_text(goal: Goal) -> str:
    return str([each for each in goal if each is not None])


def _reads_as(text: str, expected: dict[str, Goal]) -> bool:
    try:
        return parse_places(text).places == expected
    except BadInput:
        return False


def _quoted(name: str) -> str:
    """The name in quotes if any YAML reader would take it for something else, such as `no`."""
    listed = yaml.safe_dump([name], default_flow_style=True, allow_unicode=True, width=math.inf)
    return listed.strip()[1:-1]


def _end(node: Any) -> int:
    """Where a node's own text ends. By its mark, a block takes in the comments below it."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style or not node.value:
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _with_value(text: str, entry: Entry, value: str) -> str:
    """Comments among the old numbers move to above the entry."""
    top, start = _line_start(text, entry.key.start_mark.index), entry.key.end_mark.index
    if entry.value.start_mark.line == entry.key.start_mark.line:
        start = entry.value.start_mark.index
    else:
        value = f": {value}"
    end, indent = _end(entry.value), " " * entry.key.start_mark.column
    comments = "".join(f"{indent}{each}\n" for each in COMMENT.findall(text[start:end]))
    return text[:top] + comments + text[top:start] + value + text[end:]


def _with_entry(text: str, holder: Any, entry: str) -> str:
    """The entry after the last of those in `holder`."""
    text += "" if text.endswith("\n") else "\n"
    if holder is None:
        return f"{text}{entry}\n"
    if isinstance(holder, yaml.ScalarNode):  # a heading with nothing under it
        at, indent = holder.end_mark.index, 2
    elif not holder.flow_style:
        at, indent = _end(holder), holder.value[0][0].start_mark.column
    elif holder.value:
        at = _end(holder.value[-1][1])
        return f"{text[:at]}, {entry}{text[at:]}"
    else:
        at = holder.start_mark.index + 1
        return text[:at] + entry + text[at:]
    at = text.index("\n", at) + 1
    return f"{text[:at]}{' ' * indent}{entry}\n{text[at:]}"


def _without(text: str, entry: Entry) -> str:
    """Lines that hold nothing but the entry go whole, with their comments."""
    start, end = entry.key.start_mark.index, _end(entry.value)
    before, after = text[:start], re.sub(r"\A\s*, *", "", text[end:])
    top, rest = _line_start(text, start), re.match(r"[^\S\n]*(#.*)?(\n|\Z)", after)
    if rest and not text[top:start].strip():
        return text[:top] + after[rest.end() :]
    return before + after
