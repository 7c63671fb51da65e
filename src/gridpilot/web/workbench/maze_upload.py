"""Takes the files that a page sends, and has them read in a process of their own.

Any file may be dropped in. In another process, one that takes long to read holds up no other page
and can be stopped, and the memory that it took goes back to the system.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.view.printable import printable
from gridpilot.web.request import Request

MAX_FILES = 8
MAX_BYTES = 50_000_000
TIME_LIMIT = 90  # seconds
READER = "gridpilot.web.workbench.maze_reader"
_readers = threading.BoundedSemaphore(2)


@dataclass(frozen=True)
class Upload:
    """Files by name, and what the user has said about how to read them. A name is only a label."""

    files: dict[str, bytes]
    legend: str = ""
    costs: bool = False
    start: str = ""
    goal: str = ""


def uploaded(request: Request) -> dict[str, Any]:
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
    return read_apart(Upload(files, legend, request.flag("costs"), start, goal))


@contextmanager
def _turn() -> Iterator[None]:
    """Two files are read at a time. Uploads that wait take memory, so they do not wait long."""
    if not _readers.acquire(timeout=10):
        raise BadInput("gridpilot is busy reading other files; try again in a moment")
    try:
        yield
    finally:
        _readers.release()


def read_apart(upload: Upload, time_limit: float = TIME_LIMIT) -> dict[str, Any]:
    names = " and ".join(upload.files)
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    with _turn(), tempfile.TemporaryDirectory(prefix="gridpilot-") as folder:
        try:
            done = subprocess.run(
                [sys.executable, "-m", READER],
                input=pickle.dumps(upload),
                capture_output=True,
                cwd=folder,
                env=os.environ | {"PYTHONPATH": path},
                timeout=time_limit,
                check=True,
            )
        except subprocess.TimeoutExpired:
            return {"problem": f"{names}: reading it took over {time_limit:g} s", "choices": []}
        except subprocess.CalledProcessError as error:
            sys.stderr.write(error.stderr.decode(errors="replace"))
            return {"problem": f"{names}: it could not be read as a maze", "choices": []}
    return pickle.loads(done.stdout)
