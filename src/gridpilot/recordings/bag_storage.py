"""The messages in the files of a ROS 1 or ROS 2 bag, read with the `rosbags` package."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from gridpilot.errors import BadInput
from gridpilot.recordings import salvage
from gridpilot.recordings.salvage import RawMessage

SCAN, ODOMETRY = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/Odometry"
TF = "tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"
MAX_UNPACKED = 2**36  # bytes of a file that was compressed as a whole
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
SALVAGERS = {
    ".bag": salvage.ros1_messages,
    ".active": salvage.ros1_messages,
    ".mcap": salvage.mcap_messages,
    ".db3": salvage.sqlite_messages,
}


class BagStorage:
    """Reads the files of a folder one after another, so it needs no metadata.yaml.

    Damaged bytes make the libraries raise errors of every kind, hence the wide `except`s.

    Attributes:
        topics: the type of each topic that has messages.
        notes: what was found damaged so far.
    """

    def __init__(self, path: Path) -> None:
        self.topics: dict[str, str] = {}
        self.notes: list[str] = []
        self._scratch: TemporaryDirectory[str] | None = None
        self._files: list[tuple[Path, Callable[[Collection[str]], Iterator[RawMessage]]]] = []
        for file in _storage_files(path):
            self._add(self._unpacked(file) if file.suffix.lower() == ".zstd" else file)
        if self.notes and not self.topics:
            raise BadInput("it is not a ROS bag, or is cut off or damaged before its first message")
        is_ros2 = any(not _is_ros1(file) for file, _ in self._files)
        if path.is_dir() and is_ros2 and not (path / "metadata.yaml").exists():
            self._note("there is no metadata.yaml, so the recording may have been cut off")

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        """The topic, the time of logging in seconds, and the message itself."""
        for file, read in self._files if topics else ():
            decode = _decoder(_is_ros1(file))
            for topic, kind, logged, data in self._until_damage(file, read(topics)):
                try:
                    if not _is_ros1(file) and data[:4] == ZSTD_MAGIC:
                        data = salvage.decompress(data, "zstd")
                    message = decode(data, kind)
                except Exception:
                    self._note(f"messages on {topic} that cannot be read are left out")
                else:
                    yield topic, logged / 1e9, message

    def _add(self, file: Path) -> None:
        file.open("rb").close()  # a file that may not be read is not one that is damaged
        try:
            self.topics |= _indexed_topics(file)
            self._files.append((file, partial(_indexed_messages, file)))
        except Exception:
            self._note_damage(file)
            read = partial(SALVAGERS[file.suffix.lower()], file)
            self.topics |= {each.topic: each.kind for each in self._until_damage(file, read())}
            self._files.append((file, lambda topics: (m for m in read() if m.topic in topics)))

    def _until_damage(self, file: Path, messages: Iterator[RawMessage]) -> Iterator[RawMessage]:
        try:
            yield from messages
        except Exception:
            self._note_damage(file)

    def _unpacked(self, file: Path) -> Path:
        """A temporary copy of a file that was compressed as a whole, as far as it goes."""
        self._scratch = self._scratch or TemporaryDirectory(prefix="gridpilot-")
        copy = Path(self._scratch.name, file.stem)
        damage = suppress(EOFError, salvage.zstd.ZstdError)
        with salvage.zstd.open(file) as packed, copy.open("wb") as plain, damage:
            while block := packed.read1(2**16):
                if plain.tell() > MAX_UNPACKED:
                    raise BadInput(f"unpacked, it is over the limit of {MAX_UNPACKED:,} bytes")
                plain.write(block)
        return copy

    def _note_damage(self, file: Path) -> None:
        self._note(f"{file.name} is cut off or damaged, and is used as far as it goes")

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def _storage_files(path: Path) -> list[Path]:
    """The files that hold messages, with run_2.db3 before run_10.db3."""

    def plain(file: Path) -> Path:
        return file.with_suffix("") if file.suffix.lower() == ".zstd" else file

    def order(file: Path) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(20), file.name)

    files = sorted(path.iterdir(), key=order) if path.is_dir() else [path]
    files = [file for file in files if plain(file).suffix.lower() in SALVAGERS and file.is_file()]
    if path.is_dir():  # macOS leaves ._NAME beside each file, and ROS 2 may leave both forms
        files = [f for f in files if f.name[0] != "." and (plain(f) == f or plain(f) not in files)]
    if not files:
        raise BadInput("it holds no bag: no .db3, .mcap or .bag file")
    if len({_run_name(file) for file in files}) > 1:
        raise BadInput(f"it holds several bags; name one of {', '.join(f.name for f in files)}")
    return files


def _run_name(file: Path) -> str:
    """What the parts of one split bag have in common.

    Those are run_0.db3, run_1.db3 and so on; ROS 1 also puts the time in: run_DATE_0.bag. A name
    with a date and no number is that of a whole bag.
    """
    return re.sub(r"(_?\d{4}(-\d\d){5})?_\d+\.[a-z].*", "", file.name)


def _is_ros1(file: Path) -> bool:
    return SALVAGERS[file.suffix.lower()] is salvage.ros1_messages


def _reader(file: Path) -> Any:
    return rosbag1.Reader(file) if _is_ros1(file) else rosbag2.Reader(file)


def _indexed_topics(file: Path) -> dict[str, str]:
    if salvage.has_journal(file):
        raise EOFError  # rosbags would not see the messages in it
    with file.open("rb") as stream:
        if _is_ros1(file) and stream.read(len(salvage.ROS1_MAGIC)) != salvage.ROS1_MAGIC:
            raise EOFError  # rosbags would read the first line whole, however long it is
    with _reader(file) as reader:
        return {each.topic: each.msgtype for each in reader.connections if each.msgcount}


def _indexed_messages(file: Path, topics: Collection[str]) -> Iterator[RawMessage]:
    with _reader(file) as reader:
        if wanted := [each for each in reader.connections if each.topic in topics]:
            for each, logged, data in reader.messages(wanted):
                yield RawMessage(each.topic, each.msgtype, logged, data)


@cache
def _decoder(is_ros1: bool) -> Callable[[bytes, str], Any]:
    """The types that we read are the same in every release, so a bag need not define them."""
    if not is_ros1:
        return get_typestore(Stores.LATEST).deserialize_cdr
    store = get_typestore(Stores.ROS1_NOETIC)
    for name in TF:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return store.deserialize_ros1
