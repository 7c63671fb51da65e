"""Reads a bag's file from the front, for when the recorder died before it wrote the index.

`rosbags` refuses such a file. These readers yield what is whole, and may raise anything at the
first byte that is not.
"""

from __future__ import annotations

import bz2
import shutil
import sqlite3
import struct
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD = 2**30  # bytes
DECOMPRESSORS = {
    "bz2": bz2.BZ2Decompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "zstd": zstd.ZstdDecompressor,
}
ROS1_MAGIC, ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = b"#ROSBAG V2.0\n", 2, 5, 7
MCAP_MAGIC, MCAP_SCHEMA, MCAP_CHANNEL, MCAP_MESSAGE, MCAP_CHUNK = b"\x89MCAP0\r\n", 3, 4, 5, 6


class RawMessage(NamedTuple):
    topic: str
    kind: str
    logged: int  # ns
    data: bytes


def decompress(data: bytes, method: str) -> bytes:
    """As much as the data gives, even if it is cut off."""
    if method in ("", "none"):
        return data
    return DECOMPRESSORS[method]().decompress(data, max_length=MAX_RECORD)


def ros1_messages(path: Path) -> Iterator[RawMessage]:
    """A record is a header of name=value fields, then data. A chunk's data is more records."""
    connections: dict[bytes, tuple[str, str]] = {}

    def records(stream: BinaryIO) -> Iterator[RawMessage]:
        while header := _ros1_fields(_sized(stream)):
            if header["op"][0] == ROS1_CHUNK:
                # A chunk that was still open has size 0, and its data runs to the file's end.
                (size,) = _unpack("<I", stream)
                method = header["compression"].decode()
                data = stream.read(min(size or MAX_RECORD, MAX_RECORD))
                yield from records(BytesIO(decompress(data, method)))
                continue
            data = _sized(stream)
            if header["op"][0] == ROS1_CONNECTION:
                kind = _ros1_fields(data)["type"].decode().replace("/", "/msg/")
                connections[header["conn"]] = header["topic"].decode(), kind
            elif header["op"][0] == ROS1_MESSAGE:
                sec, nanosec = struct.unpack("<II", header["time"])
                yield RawMessage(*connections[header["conn"]], sec * 10**9 + nanosec, data)

    with path.open("rb") as file:
        if file.read(len(ROS1_MAGIC)) == ROS1_MAGIC:
            yield from records(file)


def mcap_messages(path: Path) -> Iterator[RawMessage]:
    """A record is a byte for its kind, a size, and its content. A chunk holds more records."""
    schemas: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}

    def records(stream: BinaryIO) -> Iterator[RawMessage]:
        while (op := stream.read(1)) not in (b"", b"\0"):  # a crash leaves zeros
            (size,) = _unpack("<Q", stream)
            record = BytesIO(data := stream.read(min(size, MAX_RECORD)))
            if op[0] == MCAP_CHUNK:
                record.seek(28)  # past two times, the size and a checksum
                method = _sized(record).decode()
                record.read(8)  # the size of the rest, which in a cut-off chunk is too large
                yield from records(BytesIO(decompress(record.read(), method)))
            elif len(data) < size:
                raise EOFError
            elif op[0] == MCAP_SCHEMA:
                (schema,) = _unpack("<H", record)
                schemas[schema] = _sized(record).decode()
            elif op[0] == MCAP_CHANNEL:
                channel, schema = _unpack("<HH", record)
                channels[channel] = _sized(record).decode(), schemas.get(schema, "")
            elif op[0] == MCAP_MESSAGE:
                channel, _, logged, _ = _unpack("<HIQQ", record)
                yield RawMessage(*channels[channel], logged, record.read())

    with path.open("rb") as file:
        if file.read(len(MCAP_MAGIC)) == MCAP_MAGIC:
            yield from records(file)


def has_journal(path: Path) -> bool:
    """Whether SQLite's latest writes are still in a file beside the database."""
    journal = Path(f"{path}-wal")
    return journal.is_file() and journal.stat().st_size > 0


def sqlite_messages(path: Path) -> Iterator[RawMessage]:
    with ExitStack() as cleanup:
        if has_journal(path):  # SQLite would merge it into the user's file, so it gets a copy
            folder = cleanup.enter_context(TemporaryDirectory(prefix="gridpilot-"))
            shutil.copyfile(f"{path}-wal", Path(folder, "bag-wal"))
            address = shutil.copyfile(path, Path(folder, "bag")).absolute().as_uri()
        else:
            address = f"{path.absolute().as_uri()}?immutable=1"
        database = cleanup.enter_context(closing(sqlite3.connect(address, uri=True)))
        database.execute("PRAGMA writable_schema = ON")  # accepts a file with pages missing
        rows = database.execute("SELECT id, name, type FROM topics")
        topics = {number: (name, kind) for number, name, kind in rows}
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        for number, logged, data in database.execute(query):
            topic, kind = topics[number]
            yield RawMessage(topic, kind, logged, data)


def _unpack(layout: str, stream: BinaryIO) -> tuple[int, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def _sized(stream: BinaryIO) -> bytes:
    """The bytes that follow their 32-bit count; none at the stream's end."""
    size = int.from_bytes(stream.read(4), "little")
    data = stream.read(min(size, MAX_RECORD))
    if len(data) < size:
        raise EOFError
    return data


def _ros1_fields(data: bytes) -> dict[str, bytes]:
    stream = BytesIO(data)
    fields = (field.partition(b"=") for field in iter(lambda: _sized(stream), b""))
    return {name.decode(): value for name, _, value in fields}
