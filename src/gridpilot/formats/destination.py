"""Where an output goes: a file that is replaced whole, or a stream that is written through."""

from __future__ import annotations

import io
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from gridpilot.errors import BadInput


def file_identity(path: Path) -> object:
    """A value that is equal for all names of one file, whether or not it exists yet."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


class Destination:
    """An output's path, and the temporary file in which it is written first.

    Attributes:
        target: the path with its symlinks followed.
        is_stream: True for a FIFO, a device, and the file that stdout or stderr goes to.
        draft: the temporary file. A regular file's is beside it, so that a rename replaces it.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.target = path, Path(os.path.realpath(path))
        self._old: os.stat_result | None = None
        with suppress(FileNotFoundError):
            self._old = path.stat()
        self._descriptor = next(filter(self._is_open_as, (1, 2)), None)
        self.is_stream = bool(self._old and (self._descriptor or not self.target.is_file()))
        folder = Path(tempfile.gettempdir()) if self.is_stream else self.target.parent
        self.draft = folder / f".{os.urandom(6).hex()}{path.suffix[:8]}"

    def _is_open_as(self, descriptor: int) -> bool:
        with suppress(OSError):
            return bool(self._old and os.path.samestat(self._old, os.fstat(descriptor)))
        return False

    @property
    def holds_data(self) -> bool:
        """Whether writing would destroy what is there."""
        return self.path.is_block_device() or bool(self._old and not self.is_stream)

    def _open_stream(self) -> io.FileIO:
        """Unbuffered, so that closing it never waits for a reader that has stalled."""
        # Opening /dev/stdout by name would empty a file that stdout is redirected to.
        return io.FileIO(os.dup(self._descriptor) if self._descriptor else self.path, "w")

    def check(self) -> None:
        """Raise BadInput or OSError unless it can be written. Changes nothing."""
        if self.path.is_dir():
            raise BadInput("it is a folder")
        for folder in (self.path.parent, self.target.parent):
            if not folder.is_dir():
                raise BadInput(f"there is no folder {folder}")
        if self._old and not self._descriptor and not os.access(self.path, os.W_OK):
            raise BadInput("it is read-only")
        if self.path.is_char_device():
            with self._open_stream() as device:
                device.write(b"")  # a device that is full refuses even this
        elif self.path.is_socket() and not self._descriptor:
            raise BadInput("it is a socket")
        with tempfile.TemporaryFile(dir=self.draft.parent, buffering=0) as probe:
            probe.write(b"\0")

    def create_draft(self) -> None:
        """A new file gets the umask's mode; a replacement is private until it has the old one's."""
        self.draft.touch(0o600 if self._old else 0o666, exist_ok=False)

    def finish_draft(self) -> None:
        """Copy the draft into a stream, or make it ready to be renamed to `target`."""
        with self.draft.open("rb") as draft:
            if self.is_stream:
                with self._open_stream() as stream:
                    unsent = memoryview(draft.read())
                    while unsent:
                        unsent = unsent[os.write(stream.fileno(), unsent) :]
                return
            os.fsync(draft.fileno())
        if self._old:
            with suppress(OSError):  # only root may give a file to another user
                os.chown(self.draft, self._old.st_uid, self._old.st_gid)
            shutil.copymode(self.target, self.draft)
