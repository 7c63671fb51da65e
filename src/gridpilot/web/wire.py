"""Messages as bytes, and back. page/core/wire.js is the other end.

A message with no arrays is JSON text. One with arrays is binary: the length of the JSON in four
bytes, the JSON, then each array, padded to 8 bytes so that the page can use it where it lies.
In the JSON, an array is {"$array": [type, offset from the first array, number of items]}.
"""

from __future__ import annotations

import json
import math
from typing import Any

import numpy as np

from gridpilot.errors import BadInput

MOST_JSON = 1_000_000  # bytes from the page, not counting arrays
TYPES = "uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"
NEAREST_TYPE = {"bool": "uint8", "int64": "float64", "uint64": "float64"}  # that JavaScript has


def encode(message: dict[str, Any]) -> str | bytes:
    chunks: list[memoryview | bytes] = []
    text = json.dumps(_plain(message, chunks), separators=(",", ":"))
    if not chunks:
        return text
    head = (text + " " * (-(4 + len(text)) % 8)).encode("ascii")
    return b"".join([len(head).to_bytes(4, "little"), head, *chunks])


def _plain(value: Any, chunks: list[memoryview | bytes]) -> Any:
    """The value as JSON can hold it. The bytes of its arrays are added to `chunks`."""
    if value is None or isinstance(value, (int, str)):  # most values are, so this comes first
        return value
    if isinstance(value, bytes):
        value = np.frombuffer(value, np.uint8)
    if isinstance(value, np.ndarray):
        kind = NEAREST_TYPE.get(value.dtype.name, value.dtype.name)
        array, offset = np.ascontiguousarray(value, kind).reshape(-1), sum(map(len, chunks))
        chunks += array.view(np.uint8).data, bytes(-array.nbytes % 8)
        return {"$array": [kind, offset, array.size]}
    if isinstance(value, dict):
        return {key: _plain(each, chunks) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(each, chunks) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def decode(data: str | bytes, most_json: float = MOST_JSON) -> Any:
    """Arrays come back flat and read-only. Raises BadInput."""
    head, arrays = data, memoryview(b"")
    if isinstance(data, bytes):
        end = 4 + int.from_bytes(data[:4], "little")
        head, arrays = data[4:end], memoryview(data)[end:]
    if len(head) > most_json:
        raise BadInput(f"a message may have {MOST_JSON // 10**6} MB of JSON at most")

    def revive(fields: dict[str, Any]) -> Any:
        if "$array" not in fields:
            return fields
        kind, offset, count = fields["$array"]
        if kind not in TYPES or count < 0:
            raise ValueError
        return np.frombuffer(arrays[offset:], kind, count) if count else np.empty(0, kind)

    try:
        return json.loads(head, object_hook=revive)
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise BadInput("a message from the page cannot be read") from None
