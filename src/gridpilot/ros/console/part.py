"""What the console's jobs have in common."""

from __future__ import annotations

import io
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridpilot.errors import GridpilotError
from gridpilot.formats.maps import save_map
from gridpilot.grid.grid import Grid
from gridpilot.web.viewer import Viewer

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console


class Part:
    """One job. Its state is one message, called `NAME`, which every page gets when it changes."""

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
