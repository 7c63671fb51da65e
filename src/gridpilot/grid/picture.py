"""What a grid keeps of the picture that it was read from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# For each EXIF orientation: whether to swap rows and columns, then the step along each.
TURNS = {
    1: (False, 1, 1),
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture of a maze. Each pixel, as the file stores it, is a cell of the grid.

    Attributes:
        pixels: uint8 (rows, cols, 3), or (rows, cols, 1) if it is grey; with no transparency.
        corridor: the usual width of the corridors in pixels; 0 if no maze was found.
        orientation: the file's EXIF orientation, by which a viewer turns a photo upright.
    """

    pixels: NDArray[np.uint8]
    corridor: float = 0.0
    orientation: int = 1

    def upright(self, array: np.ndarray) -> np.ndarray:
        """An array with an entry for each pixel, turned as a viewer shows the picture."""
        swapped, down, across = TURNS[self.orientation]
        return (array.swapaxes(0, 1) if swapped else array)[::down, ::across]

    def upright_cells(self, cells: np.ndarray) -> np.ndarray:
        """Where (n, 2) cells, which may be fractional, are in an `upright` array."""
        swapped, *steps = TURNS[self.orientation]
        last = np.subtract(self.pixels.shape[:2], 1)
        if swapped:
            cells, last = cells[:, ::-1], last[::-1]
        return np.where(np.less(steps, 0), last - cells, cells)


def pooled(mask: NDArray[np.bool_], step: int) -> NDArray[np.bool_]:
    """A mask `step` times smaller each way, true where any pixel was: thin lines stay whole."""
    for _ in range(2 * (step > 1)):
        smaller = mask[::step].copy()
        for offset in range(1, step):
            rows = mask[offset::step]
            smaller[: len(rows)] |= rows
        mask = smaller.T
    return np.ascontiguousarray(mask)
