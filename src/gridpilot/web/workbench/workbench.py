"""The service behind `gridpilot web`."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridpilot.formats.files import naming
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer
from gridpilot.web.workbench import (
    drive_choices,
    drives,
    maze_download,
    maze_sources,
    maze_upload,
    mouse,
    searches,
)
from gridpilot.web.workbench.desk import Desk
from gridpilot.web.workbench.maze_messages import MAX_CELLS, MAX_TERRAIN_CELLS, maze_message
from gridpilot.web.workbench.search_choices import Choices


class Workbench:
    """Gives each page a desk of its own. Raises BadInput if the command line's map is bad."""

    mode = "workbench"

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options, self._choices = options, Choices(options.get("algorithm"))
        drive_choices.check_options(options)
        self._grid, name = maze_sources.first_maze(options)
        with naming(name):
            self._maze = maze_message(self._grid, name)
        self._source, self._run = _fingerprint(self._maze), secrets.token_hex(8)

    def join(self, viewer: Viewer) -> None:
        desk = Desk(viewer, self._options, self._grid)
        viewer.on("maze.about", self._about)
        viewer.on("maze.first", lambda request: {"maze": self._maze})
        viewer.on("maze.shipped", maze_sources.shipped)
        viewer.on("maze.generate", maze_sources.generated)
        viewer.on("maze.blank", maze_sources.blank)
        viewer.on("maze.read", lambda request: maze_upload.uploaded(request, viewer.left))
        maze_download.attach(desk)
        searches.attach(desk, self._choices)
        drives.attach(desk)
        mouse.attach(desk)

    def close(self) -> None:
        maze_upload.wait_for_readers()

    def _about(self, request: Request) -> dict[str, Any]:
        """What there is to open. By `source`, a page knows that a restart brought another map."""
        return {
            "source": self._source,
            "run": self._run,
            "isNamed": bool(self._options.get("map_file") or self._options.get("program")),
            "shipped": list(maze_sources.shipped_mazes()),
            "limits": {
                "cells": MAX_CELLS,
                "terrainCells": MAX_TERRAIN_CELLS,
                "files": maze_upload.MAX_FILES,
                "bytes": maze_upload.MAX_BYTES,
            },
        }


def _fingerprint(maze: dict[str, Any]) -> str:
    digest = hashlib.sha256()
    for value in maze.values():
        digest.update(value.tobytes() if isinstance(value, np.ndarray) else ascii(value).encode())
    return digest.hexdigest()[:16]
