"""Turns shades of grey into occupancy and back, by the rules of ROS's map_server."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN, Grid

SAVED_SHADES = {OCCUPIED: 0, UNKNOWN: 205, FREE: 254}  # what ROS map savers write


class Greys(NamedTuple):
    """An image as a byte for each pixel, row by row, which `translate` maps quickly."""

    shades: bytearray
    shape: tuple[int, int]
    is_transparent: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Shading:
    """How shades become occupancy. The names and rules are map_server's."""

    mode: str = "trinary"
    negate: bool = False
    free_thresh: float = 0.196
    occupied_thresh: float = 0.65

    def table(self) -> NDArray[np.int8]:
        """The occupancy of each of the 256 shades."""
        shades = np.arange(256)
        if self.mode == "raw":
            return np.where(shades <= OCCUPIED, shades, UNKNOWN).astype(np.int8)
        darkness = (shades if self.negate else 255 - shades) / 255
        table = np.full(256, UNKNOWN, np.int8)
        low, high = self.free_thresh, self.occupied_thresh
        if self.mode == "scale" and low < high:
            table[:] = np.rint(((darkness - low) / (high - low)).clip(0, 1) * OCCUPIED)
        table[darkness <= low] = FREE
        table[darkness >= high] = OCCUPIED
        return table


def occupancy_of(
    image: Greys, shading: Shading, keeps_unknown: bool = True
) -> tuple[NDArray[np.int8], list[str]]:
    """The cells of an image, and notes for the user.

    With `keeps_unknown`, the grey of a saved map is unknown whatever the thresholds say.
    """
    table, notes, grey = shading.table(), [], SAVED_SHADES[UNKNOWN]
    may_be_saved = keeps_unknown and shading.mode == "trinary" and not shading.negate
    if may_be_saved and table[grey] != UNKNOWN and grey in image.shades:
        others = image.shades.translate(None, delete=bytes(SAVED_SHADES.values()))
        if not others:
            table[grey] = UNKNOWN
            notes.append(f"grey {grey} is read as unknown, as the map saver meant it")
    cells = np.frombuffer(image.shades.translate(table.tobytes()), np.int8).reshape(image.shape)
    if image.is_transparent is not None and shading.mode != "raw":
        cells[image.is_transparent] = UNKNOWN
    return cells, notes


def shades_of(grid: Grid) -> tuple[bytes, str]:
    """A lossless picture of the map, row by row, and its map_server mode: trinary or raw."""
    raw = grid.occupancy.tobytes()
    values = bytes(value % 256 for value in SAVED_SHADES)
    if raw.translate(None, delete=values):
        return raw, "raw"
    return raw.translate(bytes.maketrans(values, bytes(SAVED_SHADES.values()))), "trinary"
