"""Remembers on disk what a driver forgets, its zones or places, with the map that they are on."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming, read_text, whole_file
from gridpilot.ros.adapters.zones_server import BUILT_MAP

Item = TypeVar("Item")

MOST_MAPS, MOST_BYTES = 20, 20_000_000


def file_for(what: str, namespace: str) -> Path | None:
    """A robot is known by its ROS domain and its namespace. A demo's is never used again."""
    if re.fullmatch(r"/demo_\d+", namespace):
        return None
    home = Path(os.path.expanduser(os.environ.get("ROS_HOME") or "~/.ros"))
    domain = "".join(filter(str.isdigit, os.environ.get("ROS_DOMAIN_ID", ""))) or "0"
    return home / "gridpilot" / f"{what}-{domain}{namespace.rstrip('/').replace('/', '-')}.json"


class MapMemory(Generic[Item]):
    """Named items for each map. For one thread at a time. With no file it lasts for this run.

    Drivers and maps are named as in a ZoneReport. `checked` makes an item of its JSON.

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
        """Whether the items on this map will come back by themselves after the console's end."""
        return self._file is not None and map_name != BUILT_MAP

    def recall(self, map_name: str) -> dict[str, Item]:
        """The items for a driver that has just started with this map.

        A map that is built anew may begin anywhere, so only items from this run are trusted there.
        """
        if self._last and self._last[0] == map_name:
            return self._last[1]
        found = (items for maps, items in self._records if map_name in maps)
        return {} if map_name == BUILT_MAP else next(found, {})

    def note(self, driver: str, map_name: str, items: dict[str, Item] | None) -> None:
        """Call this for every driver and map. `items` is None until that driver is given any."""
        last_driver, loaded = self._loaded
        is_other_map = loaded.partition("/")[0] != map_name.partition("/")[0]
        if driver != last_driver or is_other_map:
            self._loaded = driver, map_name
        if items is None or not map_name:
            return
        last, self._last = self._last, (map_name, items)
        if is_other_map and last and last[1] == items:
            return  # they were made for the last map, and this one may have its own
        maps = sorted({self._loaded[1], map_name})
        others = [each for each in self._records if set(each[0]).isdisjoint(maps)]
        records = ([(maps, items)] * bool(items) + others)[:MOST_MAPS]
        if records != self._records:
            self._records = records
            if self._file:
                self._write(self._file)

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
