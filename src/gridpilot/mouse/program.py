"""Talks to a program through its pipes. Each has a thread, since Windows cannot poll a pipe."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from gridpilot.mouse.process_tree import ProcessTree
from gridpilot.mouse.record import Ending, printable
from gridpilot.mouse.simulation import Over

MAX_LINE = 4096  # bytes
CHUNK = 65_536
HEAD_LINES, TAIL_LINES, SHOWN_WIDTH = 10, 30, 300  # of stderr


def in_thread(job: Callable[[], Any]) -> threading.Thread:
    thread = threading.Thread(target=job, daemon=True)
    thread.start()
    return thread


class Program:
    """A running program. Raises BadInput if it cannot be started.

    Attributes:
        unfinished: what it has written since its last line end.
    """

    def __init__(self, command: Sequence[str], directory: str) -> None:
        self._tree = ProcessTree(command, directory)
        root = self._tree.root
        assert root.stdin and root.stdout and root.stderr
        self._stdin, self._stdout = root.stdin, root.stdout
        self.unfinished = b""
        self._is_killed = False
        self._backlog: SimpleQueue[bytes] | None = None
        self._log = _Log(root.stderr)

    def serve(self, answer: Callable[[str], str | None]) -> None:
        """Answer its commands until it has ended. Raises Over, unless its status is 0."""
        try:
            while chunk := self._stdout.read(CHUNK):
                *lines, self.unfinished = (self.unfinished + chunk).split(b"\n")
                replies = []
                for line in lines:
                    _check_length(line)
                    if reply := answer(line.decode("utf-8", "replace").replace("\r", "")):
                        replies.append(reply)
                _check_length(self.unfinished)
                if replies:
                    self._send(replies)
            if status := self._tree.root.wait():
                raise Over(Ending.FAILED, f"the program {_how_it_ended(status)}")
        except BaseException:
            self.kill()  # before its pipes close, or it would report that as an error of its own
            raise
        finally:
            self._stdout.close()
            if self._backlog:
                self._backlog.put(b"")
            else:
                self._stdin.close()

    @property
    def has_exited(self) -> bool:
        return self._tree.root.poll() is not None

    def kill(self) -> None:
        """End it and its children. What they had written can still be read."""
        if not self._is_killed:
            self._tree.kill()
            self._is_killed = True

    def stderr(self) -> str:
        """Call it after `kill`."""
        return self._log.text()

    def _send(self, replies: list[str]) -> None:
        """A program that asks ahead of its answers may never read them, and a pipe holds few."""
        data = "\n".join([*replies, ""]).encode()
        if len(replies) > 1 and not self._backlog:
            self._backlog = SimpleQueue()
            in_thread(self._write_backlog)
        if self._backlog:
            self._backlog.put(data)
        else:
            self._write(data)

    def _write_backlog(self) -> None:
        assert self._backlog
        with self._stdin:
            while data := self._backlog.get():
                self._write(data)

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._stdin.write(data) :]
        except OSError:  # it has ended, or closed its input; its last commands still count
            pass


def _check_length(line: bytes) -> None:
    if len(line) > MAX_LINE:
        raise Over(Ending.FAILED, f"the program wrote a line of over {MAX_LINE:,} bytes")


def _how_it_ended(status: int) -> str:
    with suppress(ValueError):
        return f"was ended by {signal.Signals(-status).name}"
    return f"exited with status {status if status < 256 else hex(status)}"


class _Log:
    """Drains a stream, and keeps its start and its end."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._kept, self._dropped_lines = stream, bytearray(), 0
        self._thread = in_thread(self._drain)

    def _drain(self) -> None:
        with self._stream:
            while chunk := self._stream.read(CHUNK):
                self._kept += chunk
                self._dropped_lines += self._kept.count(b"\n", CHUNK, -CHUNK)
                del self._kept[CHUNK:-CHUNK]

    def text(self) -> str:
        self._thread.join(1)
        lines = [line.decode("utf-8", "replace") for line in bytes(self._kept).splitlines()]
        left_out = max(len(lines) - HEAD_LINES - TAIL_LINES, 0) + self._dropped_lines
        if left_out:
            gap = f"[{left_out:,} lines left out]"
            lines = [*lines[:HEAD_LINES], gap, *lines[HEAD_LINES:][-TAIL_LINES:]]
        return "\n".join(printable(_shortened(line)) for line in lines)


def _shortened(line: str) -> str:
    half = SHOWN_WIDTH // 2
    return line if len(line) <= SHOWN_WIDTH else f"{line[:half]} [...] {line[-half:]}"
