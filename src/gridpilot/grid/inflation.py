"""Grows walls by a robot's radius."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

ROUNDING = 1e-6  # cells; lets a radius such as 0.105 / 0.03 count as the 3.5 that was meant


def inflate(
    blocked: NDArray[np.bool_], radius_cells: float, to_edge: bool = True
) -> NDArray[np.bool_]:
    """The blocked cells, and those whose centre is nearer to one than the radius.

    Distance is to the edge of a blocked cell or of the map. With `to_edge` false it is to the
    centre of a blocked cell, and the map's edge does not count.
    """
    rows, cols = blocked.shape
    radius = min(radius_cells, rows + cols) - ROUNDING
    half_widths = _disc_half_widths(radius, to_edge)
    # Stamp that disc on every wall at once, a row of the disc at a time, narrowest first.
    # The work is done on bits, 64 cells to a word.
    packed = np.zeros((rows, -(-cols // 64) * 8), np.uint8)
    packed[:, : -(-cols // 8)] = np.packbits(blocked, axis=1, bitorder="little")
    widened, width = packed.view("<u8"), 0
    stamped = widened.copy()
    for k in reversed(range(min(len(half_widths), rows))):
        while width < min(half_widths[k], cols):
            widened, width = _one_cell_wider(widened), width + 1
        stamped[k:] |= widened[: rows - k]
        stamped[: rows - k] |= widened[k:]
    inflated = np.unpackbits(stamped.view(np.uint8), 1, cols, "little").view(bool)
    if to_edge and (rim := len(half_widths) - 1) > 0:
        inflated[:rim] = inflated[-rim:] = inflated[:, :rim] = inflated[:, -rim:] = True
    return inflated


def _one_cell_wider(words: np.ndarray) -> np.ndarray:
    """Set the bits to the left and right of each set bit, from one word into the next too."""
    wider = words | words << 1 | words >> 1
    if words.shape[1] > 1:  # the box of an update is seldom so wide
        wider[:, 1:] |= words[:, :-1] >> 63
        wider[:, :-1] |= words[:, 1:] << 63
    return wider


@lru_cache(maxsize=16)
def _disc_half_widths(radius: float, to_edge: bool) -> tuple[int, ...]:
    """The disc round one wall cell: k rows away, it covers item k cells to either side."""
    # gaps[k] is the distance, along one axis, from a cell's centre to a wall k cells away.
    gaps = np.maximum(np.arange(math.ceil(radius) + 2) - (0.5 if to_edge else 0.0), 0.0)
    gaps = gaps[gaps < radius]
    return tuple((np.searchsorted(gaps**2, radius**2 - gaps**2) - 1).tolist())
