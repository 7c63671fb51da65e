"""Keeps a robot's drawn zones, or its places, on disk with the map that they are on."""

from __future__ import annotations

import json
import os
import re
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming, read_text, whole_file
from gridpilot.grid.grid import Grid

Item = TypeVar("Item")

BUILT_MAP = "built"  # the name of any map that the robot is still building
MOST_MAPS, MOST_BYTES = 20, 20_000_000


def map_name_of(grid: Grid) -> str:
    """Two checksums, as LAYOUT/CELLS. A map whose walls are edited keeps the first."""
    layout = zlib.crc32(repr(grid.layout).encode())
    return f"{layout:08x}/{zlib.crc32(np.ascontiguousarray(grid.occupancy[::-1]).data):08x}"


def file_for(what: str, namespace: str) -> Path | None:
    """A robot is known by its ROS domain and its namespace. A demo's is never used again."""
    if re.fullmatch(r"/demo_\d+", namespace):
        return None
    home = Path(os.path.expanduser(os.environ.get("ROS_HOME") or "~/.ros"))
    domain = "".join(filter(str.isdigit, os.environ.get("ROS_DOMAIN_ID", ""))) or "0"
    return home / "gridpilot" / f"{what}-{domain}{namespace.rstrip('/').replace('/', '-')}.json"


class MapMemory(Generic[Item]):
    """Named items for each map. For one thread at a time. With no file it lasts for this run.

    Maps are named by `map_name_of`. `checked` makes an item of its JSON.

    Attributes:
        problem: why the file cannot be read or written, if so.
    """

    def __init__(self, file: Path | None, checked: Callable[[Any], Item]) -> None:
        self.problem, self._file = "", file
        # The latest first. Each has the names of one map, as loaded and after edits of its walls.
        self._records: list[tuple[list[str], dict[str, Item]]] = []
        self._last: tuple[str, dict[str, Item]] | None = None  # a map, and the items put on it
        self._loaded = "", ""  # a driver, and its map before any wall was edited
        self._is_damaged = False
        try:
            self._records = _read(file, checked) if file else []
        except BadInput as error:
            self._is_damaged = True
            self.problem = f"those from earlier runs cannot be read: {error}"

    @property
    def latest(self) -> dict[str, Item]:
        """The items that were changed last, on whichever map."""
        return self._records[0][1] if self._records else {}

    def keeps(self, map_name: str) -> bool:
        """Whether the items on this map will come back by themselves after a restart."""
        return self._file is not None and map_name != BUILT_MAP

    def recall(self, map_name: str) -> dict[str, Item]:
        """The items that belong on this map.

        A map that is built anew may begin anywhere, so only items from this run are trusted there.
        """
        if self._last and self._last[0] == map_name:
            return self._last[1]
        return {} if map_name == BUILT_MAP else self._record_of(map_name)[1]

    def note(self, driver: str, map_name: str, items: dict[str, Item] | None) -> None:
        """Call this whenever the driver, its map or its items change.

        `items` is None until that driver is given any. They are stored under two names: that of
        the map as it was loaded, and its present one. So they come back whether or not the user
        saves an edit of its walls.
        """
        (last_driver, loaded), (names, stored) = self._loaded, self._record_of(map_name)
        has_other_layout = loaded.partition("/")[0] != map_name.partition("/")[0]
        is_other_map = has_other_layout or bool(names and loaded not in names)
        if driver != last_driver or is_other_map:
            self._loaded = driver, map_name
        if items is None or not map_name:
            return
        last, self._last = self._last, (map_name, items)
        is_carried_over = is_other_map and last and last[1] == items  # drawn for the last map
        if items == stored or is_carried_over:
            return
        names = sorted({self._loaded[1], map_name})
        others = [each for each in self._records if set(each[0]).isdisjoint(names)]
        self._records = ([(names, items), *others] if items else others)[:MOST_MAPS]
        if self._file:
            self._write(self._file)

    def _record_of(self, map_name: str) -> tuple[list[str], dict[str, Item]]:
        return next((each for each in self._records if map_name in each[0]), ([], {}))

    def _write(self, file: Path) -> None:
        """A file that could not be read is set aside, since someone may yet mend it."""
        try:
            with naming(file):
                file.parent.mkdir(parents=True, exist_ok=True)
                if self._is_damaged and file.exists():
                    file.rename(f"{file}.unreadable-{time.time_ns()}")
            self._is_damaged = False
            with whole_file(file, overwrite=True) as draft:
                draft.write_text(json.dumps(self._records), encoding="utf-8")
            self.problem = ""
        except BadInput as error:
            self.problem = f"these are in force, but cannot be kept for next time: {error}"


def _read(file: Path, checked: Callable[[Any], Item]) -> list[tuple[list[str], dict[str, Item]]]:
    with naming(file):
        text = read_text(file, MOST_BYTES) if file.exists() else "[]"
        try:
            return [
                (list(map(str, maps)), {name: checked(each) for name, each in items.items()})
                for maps, items in json.loads(text)
            ]
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise BadInput("it is damaged") from None
