"""What every reader and writer needs: text in, and whole files out."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gridpilot.errors import BadInput

MAX_TEXT_BYTES = 2**30


class BadLine(BadInput):
    """A fault on one line of a file. Lines count from 1."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn what goes wrong with a file into a BadInput that starts with its name."""
    try:
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}: line {line}: not UTF-8 text; save the file as UTF-8") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror or error}") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The text of a file of at most `limit` bytes, with any line end as a newline."""
    if path.stat().st_size > limit:
        raise BadInput(f"the file is over the limit of {limit:,} bytes")
    return path.read_text(encoding="utf-8-sig")


def check_target(path: Path, overwrite: bool) -> None:
    """Raise BadInput unless a file may be written at `path`."""
    if path.is_dir():
        raise BadInput(f"{path} is a folder")
    if not path.parent.is_dir():
        raise BadInput(f"{path}: there is no folder {path.parent}")
    if not overwrite and os.path.lexists(path):
        raise BadInput(f"{path} exists; give another name, or ask to overwrite it (--force)")


@contextmanager
def whole_file(path: Path, overwrite: bool) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds."""
    check_target(path, overwrite)
    draft = path.with_name(f".{os.urandom(6).hex()}{path.suffix}")
    try:
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror or error}") from None
    finally:
        draft.unlink(missing_ok=True)
