"""A scene's maps and masks as the page draws them, and the patch from one to the next."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose
from gridpilot.grid.grid import BLOCKED_FROM, OCCUPIED, Grid, box_of

Cells = NDArray[np.uint8]

BLANK, FLOOR, WALL = 0, 1, 2  # a map's cells. A mask's are blank, or hold their own value
KEEP = 255  # in a patch: the page's cell stays as it is
LONGEST_RUN = 65_535
LONGEST_SIDE = 4096  # cells; a phone's canvas may be no larger


@dataclass(frozen=True, eq=False)
class Layer:
    """A copy of a grid that nobody changes. `origin` is its bottom left corner, as a Grid's is."""

    cells: Cells
    resolution: float
    origin: Pose

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Layer)
            and (self.resolution, self.origin) == (other.resolution, other.origin)
            and np.array_equal(self.cells, other.cells)
        )


def map_layer(grid: Grid) -> Layer:
    known, wall = grid.occupancy >= 0, grid.occupancy >= BLOCKED_FROM
    return _layer(known.view(np.uint8) + wall.view(np.uint8), grid)


def keepout_layer(grid: Grid) -> Layer:
    return _layer((grid.occupancy >= BLOCKED_FROM).view(np.uint8), grid)


def speed_layer(grid: Grid) -> Layer:
    """A cell is the limit as a percentage of the top speed."""
    binds = (grid.occupancy > 0) & (grid.occupancy < OCCUPIED)
    return _layer(grid.occupancy.view(np.uint8) * binds, grid)


def patch(old: Layer | None, new: Layer) -> dict[str, Any]:
    """What turns a page's `old` into `new`.

    The page starts from blank cells. If there is a `shift`, it copies its old cells into them, that
    many rows down and columns to the right: so a map that grows is not sent again. It then fills
    the `box` (top, left, rows, columns), row by row, with `lengths[i]` cells of `values[i]`.
    `known` is the box round all that is not blank.
    """
    rows, cols = new.cells.shape
    shift = _shift(old, new) if old else None
    before = _shifted(old.cells, shift, (rows, cols)) if old and shift else BLANK
    is_changed = new.cells != before
    box = box_of(is_changed) or np.s_[0:0, 0:0]
    values, lengths = _runs(np.where(is_changed[box], new.cells[box], np.uint8(KEEP)).ravel())
    return {
        "rows": rows,
        "cols": cols,
        "resolution": new.resolution,
        "origin": new.origin._asdict(),
        "known": _listed(known) if (known := box_of(new.cells != BLANK)) else None,
        "shift": shift,
        "box": _listed(box),
        "values": values,
        "lengths": lengths,
    }


def _layer(cells: Cells, grid: Grid) -> Layer:
    """Where a huge map's cells are merged, the highest wins, so that no wall is lost."""
    factor = math.ceil(max(cells.shape) / LONGEST_SIDE)
    if factor > 1:
        rows, cols = cells.shape
        padded = np.pad(cells, ((-rows % factor, 0), (0, -cols % factor)))  # the origin stays
        cells = np.maximum.reduce([padded[i::factor] for i in range(factor)])
        cells = np.maximum.reduce([cells[:, i::factor] for i in range(factor)])
    return Layer(cells, grid.resolution * factor, grid.origin)


def _shift(old: Layer, new: Layer) -> tuple[int, int] | None:
    """Where the old top left cell lies among the new cells, to the nearest one."""
    if (old.resolution, old.origin.yaw) != (new.resolution, new.origin.yaw):
        return None
    right, up, _ = new.origin.inverse().compose(old.origin)
    down = len(new.cells) - len(old.cells) - round(up / new.resolution)
    return down, round(right / new.resolution)


def _shifted(cells: Cells, shift: tuple[int, int], shape: tuple[int, int]) -> Cells:
    if shift == (0, 0) and cells.shape == shape:
        return cells
    moved, (down, right) = np.zeros(shape, np.uint8), shift
    source = cells[max(-down, 0) :, max(-right, 0) :]
    target = moved[max(down, 0) :, max(right, 0) :]
    rows, cols = map(min, source.shape, target.shape)
    target[:rows, :cols] = source[:rows, :cols]
    return moved


def _runs(cells: Cells) -> tuple[Cells, NDArray[np.uint16]]:
    begins = np.ones(len(cells), bool)
    begins[1:] = cells[1:] != cells[:-1]
    begins[::LONGEST_RUN] = True
    starts = np.flatnonzero(begins)
    return cells[starts], np.diff(starts, append=len(cells)).astype(np.uint16)


def _listed(box: tuple[slice, slice]) -> list[int]:
    rows, cols = box
    return [rows.start, cols.start, rows.stop - rows.start, cols.stop - cols.start]
