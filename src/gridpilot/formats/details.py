"""What a format has no place for, kept beside the cells so that saving loses nothing."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from gridpilot.errors import BadInput
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Cell, Grid

KEY = "gridpilot"


def details_of(grid: Grid) -> dict[str, Any]:
    """The scale and marks of a map, as plain values. Those at their defaults are left out."""
    details = {
        "resolution": grid.scaled and float(grid.resolution),
        "origin": grid.scaled and list(grid.origin),
        "start": grid.start and [int(index) for index in grid.start],
        "goals": [[int(index) for index in goal] for goal in grid.goals],
        "pitch": float(grid.pitch),
        "thin_walls": grid.thin_walls,
    }
    return {name: value for name, value in details.items() if value}


def with_details(grid: Grid, details: Any) -> Grid:
    """`grid` with what `details_of` gave, or its JSON, put back."""

    def cell(pair: Any) -> Cell:
        row, col = map(int, pair)
        if not grid.contains(row, col):
            raise ValueError(f"({row}, {col}) is off the map")
        return row, col

    try:
        details = {**(json.loads(details) if isinstance(details, str) else details)}
        return replace(
            grid,
            resolution=float(details.get("resolution", grid.resolution)),
            origin=Pose(*map(float, details.get("origin", grid.origin))),
            start=cell(details["start"]) if "start" in details else grid.start,
            goals=tuple(map(cell, details.get("goals", grid.goals))),
            pitch=float(details.get("pitch", 0)),
            thin_walls=bool(details.get("thin_walls")),
            scaled=bool(details.get("scaled", grid.scaled or "resolution" in details)),
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise BadInput(f"its {KEY} entry is damaged: {error}") from None
