"""Saves the picture of a failed drive, and deletes old ones. It is run as a process of its own.

That keeps Pillow, and the memory and the processor time of drawing, out of the robot's process.
"""

from __future__ import annotations

import os
import pickle
import re
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.view.incident import MOST_PICTURES, Incident
from gridpilot.view.incident_picture import draw_incident
from gridpilot.view.pictures import save_png

OURS = re.compile(r"gridpilot-(?P<robot>[\w.]*)-\d{8}-\d{6}\.\d{6}-\d+-[a-z_]+\.png")
LONGEST_NAMESPACE = 120  # characters of it that go into a file's name


def save_incident(
    incident: Incident, when: datetime, folder: Path, namespace: str, keep: int
) -> Path:
    """Keeps the newest `keep` pictures of this namespace's robot. Raises BadInput or OSError."""
    robot = namespace.strip("/").replace("/", ".")[-LONGEST_NAMESPACE:] or "robot"
    file = folder / f"gridpilot-{robot}-{when:%Y%m%d-%H%M%S.%f}-{os.getpid()}-{incident.code}.png"
    folder.mkdir(parents=True, exist_ok=True)
    save_png(file, draw_incident(incident, f"{when:%Y-%m-%d %H:%M:%S}, namespace {namespace}"))
    _prune(file, robot, keep)
    return file


def _prune(newest: Path, robot: str, keep: int) -> None:
    """The newest is kept whatever its date, since a robot's clock may have been set back."""
    older = []
    for entry in os.scandir(newest.parent):
        if entry.name != newest.name and (name := OURS.fullmatch(entry.name)):
            with suppress(OSError):  # another robot may be pruning too
                older.append((entry.stat().st_mtime_ns, entry.path, name["robot"]))
    older.sort(reverse=True)
    own = [path for _, path, owner in older if owner == robot]
    surplus = set(own[keep - 1 :])
    rest = [path for _, path, _ in older if path not in surplus]
    for path in (*surplus, *rest[MOST_PICTURES - 1 :]):
        with suppress(OSError):
            os.unlink(path)


if __name__ == "__main__":  # the driver sends the arguments, and is told the file or the error
    try:
        sys.stdout.buffer.write(bytes(save_incident(*pickle.load(sys.stdin.buffer))))
    except (BadInput, OSError) as error:
        sys.exit(str(error))
