"""Takes the files that a page sends, and has them read in a process of their own.

Any file may be dropped in. In another process, one that takes long to read holds up no other page
and can be stopped, and the memory that it took goes back to the system.
"""

from __future__ import annotations

import pickle
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gridpilot.child_process import start_module
from gridpilot.errors import BadInput
from gridpilot.view.printable import printable
from gridpilot.web.request import Request

MAX_FILES = 8
MAX_BYTES = 50_000_000
TIME_LIMIT = 90  # seconds
READER = "gridpilot.web.workbench.maze_reader"
QUESTION, ANSWER = "upload.pickle", "reply.pickle"  # files in the reader's folder
MOST_READERS = 2
_readers = threading.BoundedSemaphore(MOST_READERS)


@dataclass(frozen=True)
class Upload:
    """Files by name, and what the user has said about how to read them. A name is only a label."""

    files: dict[str, bytes]
    legend: str = ""
    costs: bool = False
    start: str = ""
    goal: str = ""


def uploaded(request: Request, left: threading.Event) -> dict[str, Any]:
    """Replies with the `maze`, or with a `problem` and the `choices` that may solve it."""
    files = {
        printable(part.text("name", 255)): part.array("data", np.uint8, MAX_BYTES).tobytes()
        for part in request.parts("files", MAX_FILES)
    }
    if not files:
        raise BadInput("there is no file to read")
    legend, start, goal = (
        request.text(name, 1000).strip() if request.has(name) else ""
        for name in ("legend", "start", "goal")
    )
    return read_apart(Upload(files, legend, request.flag("costs"), start, goal), left)


def read_apart(
    upload: Upload, unwanted: threading.Event, time_limit: float = TIME_LIMIT
) -> dict[str, Any]:
    """The reader's reply. It is stopped at the time limit, or once `unwanted` is set."""
    names, deadline = " and ".join(upload.files), time.monotonic() + time_limit
    with _turn(), tempfile.TemporaryDirectory(prefix="gridpilot-") as folder:
        Path(folder, QUESTION).write_bytes(pickle.dumps(upload))
        # In a session of its own, Ctrl-C reaches only the server, which then ends it quietly.
        with start_module(READER, cwd=folder, start_new_session=True) as reader:
            while reader.poll() is None:
                if unwanted.wait(0.02) or time.monotonic() > deadline:
                    reader.kill()
                    return {"problem": f"{names}: reading it took too long", "choices": []}
        if reader.returncode:
            return {"problem": f"{names}: it could not be read as a maze", "choices": []}
        return pickle.loads(Path(folder, ANSWER).read_bytes())


def wait_for_readers() -> None:
    """Call this once every viewer has left, so that no process or folder outlives the server."""
    with ExitStack() as turns:
        for _ in range(MOST_READERS):
            turns.enter_context(_turn())


@contextmanager
def _turn() -> Iterator[None]:
    """Few files are read at a time. Uploads that wait take memory, so they do not wait long."""
    if not _readers.acquire(timeout=10):
        raise BadInput("gridpilot is busy reading other files; try again in a moment")
    try:
        yield
    finally:
        _readers.release()
