"""What the console's tasks have in common: places, patrols, zones, walls and mapping."""

from __future__ import annotations

import io
import math
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridpilot.errors import GridpilotError
from gridpilot.formats.maps import save_map
from gridpilot.geometry import Goal
from gridpilot.grid.grid import Grid
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console


class Task:
    """Its state is one message, called `NAME`, which every page gets when it changes."""

    NAME = ""

    def __init__(self, console: Console) -> None:
        self.console, self.client, self.robot = console, console.client, console.robot
        self._shown: dict[str, Any] | None = None

    def join(self, viewer: Viewer) -> None:
        viewer.send(self.NAME, lambda: self._shown)

    def close(self) -> None:
        pass

    def show(self, **state: Any) -> None:
        if state != self._shown:
            self._shown = state
            self.console.broadcast(self.NAME, lambda: self._shown)

    def require_map(self) -> Grid:
        if not (grid := self.robot.grid):
            raise GridpilotError("there is no map yet")
        return grid


def read_goal(request: Request) -> Goal:
    yaw = request.number("yaw", -math.tau, math.tau) if request.has("yaw") else None
    return Goal(request.number("x"), request.number("y"), yaw)


def zip_of(grids: Mapping[str, Grid]) -> bytes:
    """An archive of map_server files: for each name, NAME.yaml and NAME.pgm."""
    data = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        for name, grid in grids.items():
            save_map(grid, Path(folder, f"{name}.yaml"))
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(Path(folder).iterdir()):
                archive.write(file, file.name)
    return data.getvalue()
