"""Mask files: map_server maps whose cells mean keep-out zones, or speed limits."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming
from gridpilot.formats.maps import YAML
from gridpilot.grid.grid import BLOCKED_FROM, OCCUPIED, Grid

NO_ZONE = "no cell is dark enough to be a keep-out zone"
NO_LIMIT = "no cell limits the speed; shades of grey need `mode: scale` or `mode: raw`"


class Masks(NamedTuple):
    keepout: Grid | None = None
    speed: Grid | None = None

    @property
    def notes(self) -> list[str]:
        """Remarks for the user on how the files were read."""
        return [note for mask in self if mask for note in mask.notes]


def load_masks(keepout: str, speed: str) -> Masks:
    """The masks in two files, either of which may have no name. Raises BadInput."""
    return Masks(
        _load(keepout, BLOCKED_FROM, OCCUPIED, NO_ZONE), _load(speed, 1, OCCUPIED - 1, NO_LIMIT)
    )


def _load(name: str, low: int, high: int, if_none: str) -> Grid | None:
    """A mask with no value from `low` to `high` binds nothing, and gets a note that says so."""
    if not name:
        return None
    from gridpilot.formats.map_server import read_map_server  # it imports PyYAML

    file = Path(os.path.expanduser(name))
    with naming(file):
        if file.suffix.lower() not in YAML:
            raise BadInput("a mask must be a map_server .yaml file, which gives its scale")
        grid = read_map_server(file, is_mask=True)
    binds = ((grid.occupancy >= low) & (grid.occupancy <= high)).any()
    notes = grid.notes if binds else (*grid.notes, if_none)
    return replace(grid, notes=tuple(f"{name}: {note}" for note in notes))
