"""Remembers a robot's drawn zones on disk, with the map that they were drawn on."""

from __future__ import annotations

import json
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from gridpilot.costmap.drawn_zones import Zone
from gridpilot.errors import BadInput
from gridpilot.formats.files import naming, read_text, whole_file
from gridpilot.ros.adapters.zones_server import BUILT_MAP, ZoneReport

MOST_MAPS, MOST_BYTES = 20, 2_000_000


class Record(NamedTuple):
    """`maps` are the fingerprints of one map: as it was loaded, and after edits of its walls."""

    maps: list[str]
    zones: dict[str, Zone]


def file_for(namespace: str) -> Path | None:
    """A robot is known by its ROS domain and its namespace. A demo's is never used again."""
    if re.fullmatch(r"/demo_\d+", namespace):
        return None
    home = Path(os.path.expanduser(os.environ.get("ROS_HOME") or "~/.ros"))
    domain = "".join(filter(str.isdigit, os.environ.get("ROS_DOMAIN_ID", ""))) or "0"
    return home / "gridpilot" / f"zones-{domain}{namespace.rstrip('/').replace('/', '-')}.json"


class ZoneMemory:
    """Tell it every report. For one thread at a time. With no file it lasts for this run.

    Attributes:
        problem: why the file cannot be read or written, if so.
    """

    def __init__(self, file: Path | None) -> None:
        self.problem, self._file = "", file
        self._records: list[Record] = []  # the latest first
        self._last: ZoneReport | None = None  # that had been edited
        self._loaded = "", ""  # a driver, and its map before any wall was edited
        self._is_damaged = False
        try:
            self._records = _read(file) if file else []
        except BadInput as error:
            self._is_damaged = True
            self.problem = f"the zones that were drawn earlier cannot be read: {error}"

    @property
    def latest(self) -> dict[str, Zone]:
        """The zones that were drawn last, on whichever map."""
        return self._records[0].zones if self._records else {}

    def recall(self, map_name: str) -> dict[str, Zone]:
        """The zones for a driver that has just started with this map.

        A map that is built anew may begin anywhere, so only zones from this run are trusted there.
        """
        if self._last and self._last.map == map_name:
            return self._last.drawn
        found = (each.zones for each in self._records if map_name in each.maps)
        return {} if map_name == BUILT_MAP else next(found, {})

    def note(self, report: ZoneReport) -> None:
        driver, loaded = self._loaded
        is_other_map = loaded.partition("/")[0] != report.map.partition("/")[0]
        if driver != report.driver or is_other_map:
            self._loaded = report.driver, report.map
        if not (report.is_edited and report.map):
            return
        last, self._last = self._last, report
        if is_other_map and last and last.drawn == report.drawn:
            return  # the zones were drawn for the last map, and this one may have its own
        maps = sorted({self._loaded[1], report.map})
        others = [each for each in self._records if set(each.maps).isdisjoint(maps)]
        records = ([Record(maps, report.drawn)] * bool(report.drawn) + others)[:MOST_MAPS]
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
            self.problem = f"the zones are in force, but cannot be kept for next time: {error}"


def _read(file: Path) -> list[Record]:
    with naming(file):
        text = read_text(file, MOST_BYTES) if file.exists() else "[]"
        try:
            return [
                Record(list(map(str, maps)), {k: Zone.checked(v) for k, v in zones.items()})
                for maps, zones in json.loads(text)
            ]
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise BadInput("it is damaged") from None
