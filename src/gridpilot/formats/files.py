"""Reads text files and writes files atomically, with errors that name the file."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.destination import Destination, file_identity, rename
from gridpilot.formats.signal_guard import SignalGuard

MAX_TEXT_BYTES, MAX_YAML_BYTES = 2**30, 2**20
MAX_LINE_BYTES = 2**26  # a whole map may be one line of JSON
MAX_LINES = 2**24
BLOCK_BYTES = 2**18
NOT_TEXT = "not UTF-8 text; save the file as UTF-8"
PIPED_IN_MEMORY = 2**25  # bytes; more than this from a pipe waits in a temporary file


class BadLine(BadInput):
    """An error on one line of a file. Lines count from 1."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turn what goes wrong with a file into a BadInput that starts with its name."""
    try:
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}: line {line}: {NOT_TEXT}") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror or error}") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


class TextCheck:
    """Takes a text block by block, and raises BadInput once it is past a limit, or is not text.

    Attributes:
        size: the bytes so far.
        lines: the line ends so far.
    """

    def __init__(self, limit: int = MAX_TEXT_BYTES) -> None:
        self._limit = limit
        self.size = self.lines = self._unended_bytes = 0

    def add(self, block: bytes) -> None:
        self.size += len(block)
        _check_bytes(self.size, self._limit)
        if (nul := block.find(b"\0")) >= 0:
            raise BadLine(self.lines + block.count(b"\n", 0, nul) + 1, NOT_TEXT)
        end = b"\n" if b"\n" in block else b"\r"
        self._unended_bytes += block.find(end) if end in block else len(block)
        if self._unended_bytes > MAX_LINE_BYTES:
            raise BadLine(self.lines + 1, f"over the limit of {MAX_LINE_BYTES:,} bytes")
        if end in block:
            self._unended_bytes = len(block) - 1 - block.rfind(end)
            self.lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(end)))
        if self.lines > MAX_LINES:
            raise BadInput(f"the file is over the limit of {MAX_LINES:,} lines")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES, kind: type[TextCheck] = TextCheck) -> str:
    """The UTF-8 text of a file or a pipe of at most `limit` bytes, with any line end as a newline.

    All of it passes a check of this `kind` first, so a huge input is refused in little memory.
    """
    _check_bytes(path.stat().st_size, limit)
    check = kind(limit)
    with path.open("rb") as file, file if file.seekable() else _pipe_copy() as source:
        while block := file.read(BLOCK_BYTES):
            check.add(block)
            if source is not file:
                source.write(block)
        source.seek(0)
        return io.TextIOWrapper(io.BytesIO(source.read(check.size)), "utf-8-sig").read()


def _pipe_copy() -> IO[bytes]:
    """A pipe can be read only once, so it is copied as it is checked."""
    import tempfile

    return tempfile.SpooledTemporaryFile(PIPED_IN_MEMORY)


def _check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(f"the file is over the limit of {limit:,} bytes")


def check_target(path: Path, overwrite: bool) -> None:
    """Raise BadInput unless a file can be written at `path`."""
    with naming(path):
        destination = Destination(path)
        destination.check()
    if destination.holds_data and not overwrite:
        raise BadInput(f"{path} exists; give another name, or ask to overwrite it (--force)")


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Raise BadInput unless each output can be written, and is no input and no other output.

    Call it before the work starts. `overwrite` lets an output replace any other file.
    """
    taken = {file_identity(path): f"the input {path}" for path in inputs}
    outputs = list(outputs)
    for path in outputs:
        identity = file_identity(path)
        with naming(path):
            if identity in taken and not path.is_char_device():  # /dev/null can be shared
                raise BadInput(f"it would replace {taken[identity]}; give another name")
        taken[identity] = f"the other output {path}"
    for path in outputs:
        check_target(path, overwrite)


@contextmanager
def whole_files(paths: Sequence[Path], overwrite: bool) -> Iterator[list[Path]]:
    """Temporary files to write, which all take the place of `paths` if the block succeeds.

    Otherwise nothing changes and nothing is left. Symlinks, FIFOs and devices are written
    through, and a file that is replaced keeps its mode.

    Raises:
        BadInput: if a file cannot be written, or exists and `overwrite` is not set.
        WriteInterrupted: on a signal that would have ended the program.
    """
    check_outputs(paths, (), overwrite)
    names = " and ".join(map(str, paths))
    with SignalGuard(names) as guard, naming(names), ExitStack() as cleanup:
        destinations = [Destination(path) for path in paths]
        for each in destinations:
            each.create_draft()
            cleanup.callback(each.draft.unlink, missing_ok=True)
        with guard.interruptible():
            yield [each.draft for each in destinations]
            for each in destinations:
                each.finish_draft()
        _rename_all([each for each in destinations if not each.is_stream], cleanup)


@contextmanager
def whole_file(path: Path, overwrite: bool) -> Iterator[Path]:
    """`whole_files` for one file."""
    with whole_files([path], overwrite) as (draft,):
        yield draft


def _rename_all(files: Sequence[Destination], cleanup: ExitStack) -> None:
    """Rename each draft to its target. If one rename fails, undo those before it."""
    with ExitStack() as undo:
        for each in files:
            if not each.target.exists():
                undo.callback(each.target.unlink, missing_ok=True)
            elif each is not files[-1]:
                rename(each.target, backup := Path(f"{each.draft}.old"))
                cleanup.callback(backup.unlink, missing_ok=True)
                undo.callback(rename, backup, each.target)
            rename(each.draft, each.target)
        undo.pop_all()
