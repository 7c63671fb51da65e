"""Where an output goes: a file that is replaced whole, or a stream that is written through."""

from __future__ import annotations

import io
import os
import stat
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.formats import windows


def file_identity(path: Path) -> object:
    """A value that is equal for all names of one file, whether or not it exists yet."""
    with suppress(OSError):
        status = path.stat()
        if status.st_ino:  # on Windows, devices and some network drives have no such numbers
            return status.st_dev, status.st_ino
    name = os.path.abspath(path)
    with suppress(OSError):  # Windows fails on some names that it reserves
        name = os.path.realpath(path)
    if sys.platform in ("win32", "darwin"):  # where a.png and A.PNG are one file
        return unicodedata.normalize("NFC", name).lower()
    return name


def rename(source: Path, target: Path) -> None:
    """Give a file the name `target`, in the place of any file that has it."""
    if sys.platform == "win32":
        windows.patiently(lambda: source.replace(target))
    else:
        source.replace(target)


class Destination:
    """An output's path, and the temporary file in which it is written first.

    Attributes:
        target: the path with its symlinks followed.
        is_stream: True for a FIFO, a device, and the file that stdout or stderr goes to.
        draft: the temporary file. A regular file's is beside it, so that a rename replaces it.
    """

    def __init__(self, path: Path) -> None:
        if sys.platform == "win32":
            windows.check_name(path)
        self.path, self.target = path, Path(os.path.realpath(path))
        self._old: os.stat_result | None = None
        with suppress(FileNotFoundError):
            self._old = path.stat()
        self._descriptor = next(filter(self._is_open_as, (1, 2)), None)
        self.is_stream = bool(self._old and (self._descriptor or not self.target.is_file()))
        folder = self.target.parent
        if self.is_stream:
            import tempfile  # slow to import, and most commands write nothing

            folder = Path(tempfile.gettempdir())
        self.draft = folder / f".{os.urandom(6).hex()}{path.suffix[:8]}"

    def _is_open_as(self, descriptor: int) -> bool:
        with suppress(OSError):
            if self._old and self._old.st_ino:
                return os.path.samestat(self._old, os.fstat(descriptor))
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
        for folder in (self.path.parent, self.draft.parent):
            if not folder.is_dir():
                raise BadInput(f"there is no folder {folder}")
        if self._old and not self._descriptor and not os.access(self.path, os.W_OK):
            raise BadInput("it is read-only")
        if self.path.is_char_device():
            with self._open_stream() as device:
                device.write(b"")  # a device that is full refuses even this
        elif self.path.is_socket() and not self._descriptor:
            raise BadInput("it is a socket")
        elif sys.platform == "win32" and self.holds_data:
            windows.check_not_open(self.target)
        with self._open_probe() as probe:
            probe.write(b"\0")

    def _open_probe(self) -> io.FileIO:
        """A file in the draft's folder, which is gone once it is closed."""
        if sys.platform == "win32":  # where tempfile would try names for hours in a locked folder
            name = self.draft.name.ljust(len(self.target.name), "_")  # a path's length is limited
            return io.FileIO(windows.create_temporary(self.draft.with_name(name)), "w")
        import tempfile

        return tempfile.TemporaryFile(dir=self.draft.parent, buffering=0)

    def create_draft(self) -> None:
        """A new file gets the umask's mode; a replacement is private until it has the old one's."""
        self.draft.touch(0o600 if self._old else 0o666, exist_ok=False)

    def finish_draft(self) -> None:
        """Copy the draft into a stream, or make it ready to be renamed to `target`."""
        with self.draft.open("r+b") as draft:  # Windows syncs only a file that is open to write
            if self.is_stream:
                with self._open_stream() as stream:
                    unsent = memoryview(draft.read())
                    while unsent:
                        unsent = unsent[os.write(stream.fileno(), unsent) :]
                return
            os.fsync(draft.fileno())
        if self._old and sys.platform != "win32":  # there, a file has its folder's permissions
            with suppress(OSError):  # only root may give a file to another user
                os.chown(self.draft, self._old.st_uid, self._old.st_gid)
            self.draft.chmod(stat.S_IMODE(self._old.st_mode))
