"""A grid search that takes in the map's changes only when it is needed."""

from __future__ import annotations

from gridpilot.grid.grid import Box, Grid
from gridpilot.search.planner import Planner

MOST_CELLS = 250_000  # in the box of changes that is put off; a millisecond or two of work


class LazyPlanner:
    """Noise changes some wall cells at every scan, while few scans call for a search."""

    def __init__(self, planner: Planner) -> None:
        self._planner, self._grid = planner, planner.grid
        self._changed: Box | None = None

    def update(self, grid: Grid, box: Box) -> None:
        """Add a change to the box that is put off. If that grows too large, enter the old part."""
        self._grid, old = grid, self._changed
        both = _union(old, box) if old else box
        if old and _cells(both) > max(MOST_CELLS, _cells(old), _cells(box)):
            self.get()
            both = box
        self._changed = both

    def get(self) -> Planner:
        if self._changed:
            self._planner.update(self._grid, self._changed)
            self._changed = None
        return self._planner


def _union(one: Box, other: Box) -> Box:
    rows, cols = (
        slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(one, other, strict=True)
    )
    return rows, cols


def _cells(box: Box) -> int:
    return int((box[0].stop - box[0].start) * (box[1].stop - box[1].start))
