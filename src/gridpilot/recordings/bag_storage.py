"""The messages in the files of a ROS 1 or ROS 2 bag, read with the `rosbags` package."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore


class BagStorage:
    def __init__(self, path: Path) -> None:
        self.notes: list[str] = []
        self._reader = AnyReader([path], default_typestore=get_typestore(Stores.LATEST))
        self._reader.open()
        self.topics = {each.topic: each.msgtype for each in self._reader.connections}

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        wanted = [each for each in self._reader.connections if each.topic in topics]
        for each, time, data in self._reader.messages(wanted) if wanted else ():
            yield each.topic, time / 1e9, self._reader.deserialize(data, each.msgtype)
