"""What `map` and `save` have in common: the map file that they write."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import click
import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.files import check_outputs
from gridpilot.formats.maps import YAML, files_written, save_map
from gridpilot.grid.grid import FREE, Grid

RESOLUTIONS = 0.002, 1.0  # m

force_option = click.option("--force", "--overwrite", is_flag=True, help="Replace a map's files.")


class MapOutput:
    """Refuses a bad name or resolution at once. `files` are the YAML file and its image."""

    def __init__(self, name: str, resolution: float | None, force: bool) -> None:
        self._path, self._force = Path(os.path.expanduser(name)), force
        if self._path.suffix.lower() not in YAML:
            raise BadInput(f"{name}: the map's name must end in .yaml")
        if resolution is not None and not RESOLUTIONS[0] <= resolution <= RESOLUTIONS[1]:
            limits = "from {:g} to {:g} m".format(*RESOLUTIONS)
            raise BadInput(f"the resolution must be {limits}, not {resolution:g}")
        self.files = files_written(self._path)

    def check(self) -> None:
        check_outputs(self.files, (), self._force)

    def save(self, grid: Grid) -> tuple[dict[str, Any], str]:
        """Returns what was written: as values for JSON, and in words."""
        save_map(grid, self._path, self._force)
        height, width = (round(side * grid.resolution, 3) for side in grid.shape)
        floor = round(int(np.count_nonzero(grid.occupancy == FREE)) * grid.resolution**2, 2)
        names = " and ".join(map(click.format_filename, self.files))
        size = f"{width:.1f} x {height:.1f} m in cells of {grid.resolution:g} m"
        facts = {"map": str(self._path), "resolution": grid.resolution}
        facts |= {"width_m": width, "height_m": height, "floor_m2": floor}
        return facts, f"wrote {names}: {size}, with {floor:,.1f} m2 of floor"

    def exit_if_doubted(self, complaint: str | None) -> None:
        if complaint:
            name = click.format_filename(self._path)
            click.echo(f"do not trust {name}, which is only for a look: {complaint}", err=True)
            sys.exit(1)
