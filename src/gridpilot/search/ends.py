"""Says what is wrong with the ends of a search."""

from __future__ import annotations

from collections.abc import Sequence

from gridpilot.errors import BadInput
from gridpilot.grid.grid import UNKNOWN, Cell, Grid
from gridpilot.search.walls import blocked_cells


def refuse_wall(grid: Grid, allow_unknown: bool, cells: Sequence[Cell], name: str) -> None:
    """Raise BadInput if these cells are all blocked on the map itself, whatever the radius."""
    boxes = ((slice(row, row + 1), slice(col, col + 1)) for row, col in cells)
    if all(blocked_cells(grid, allow_unknown, box).item() for box in boxes):
        unknown = grid.occupancy[cells[0]] == UNKNOWN and not allow_unknown
        where = "unknown space, which allow_unknown would open" if unknown else "a wall"
        raise BadInput(f"the {name} {cells[0]} is in {where}")


def margin_message(cell: Cell, name: str, radius: float) -> str:
    return (
        f"no path: the {name} {cell} is in the safety margin, "
        f"nearer to a wall than the radius of {radius:g} m"
    )


def no_path_message(start: Cell, goals: Sequence[Cell], radius: float) -> str:
    goal = goals[0] if len(goals) == 1 else f"any of {len(goals)} goals"
    size = f" for a radius of {radius:g} m" if radius else ""
    return f"no path from {start} to {goal}{size}"
