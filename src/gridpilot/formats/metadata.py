"""A map's scale, start and goals, saved in a `gridpilot` entry where a format lacks them."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Cell, Grid

KEY = "gridpilot"


def metadata_of(grid: Grid) -> dict[str, Any]:
    """The scale and marks of a map, as plain values. Those at their defaults are left out."""
    metadata = {
        "resolution": grid.scaled and float(grid.resolution),
        "origin": grid.scaled and list(grid.origin),
        "start": grid.start and [int(index) for index in grid.start],
        "goals": [[int(index) for index in goal] for goal in grid.goals],
        "pitch": float(grid.pitch),
        "thin_walls": grid.thin_walls,
    }
    return {name: value for name, value in metadata.items() if value}


def with_metadata(grid: Grid, metadata: Any) -> Grid:
    """`grid` with the values of `metadata`: a dict from `metadata_of`, or its JSON."""

    def cell(pair: Any) -> Cell:
        row, col = map(int, pair)
        if not grid.contains(row, col):
            raise ValueError(f"({row}, {col}) is off the map")
        return row, col

    try:
        metadata = {**(json.loads(metadata) if isinstance(metadata, str) else metadata)}
        return replace(
            grid,
            resolution=float(metadata.get("resolution", grid.resolution)),
            origin=Pose(*map(float, metadata.get("origin", grid.origin))),
            start=cell(metadata["start"]) if "start" in metadata else grid.start,
            goals=tuple(map(cell, metadata.get("goals", grid.goals))),
            pitch=float(metadata.get("pitch", 0)),
            thin_walls=bool(metadata.get("thin_walls")),
            scaled=bool(metadata.get("scaled", grid.scaled or "resolution" in metadata)),
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise BadInput(f"its {KEY} entry is damaged: {error}") from None
