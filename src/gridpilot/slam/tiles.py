"""A grid without edges, whose memory follows the area that has been seen."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import UNKNOWN, Box

SIDE = 128  # cells

Layers = NDArray[np.int8]  # (2, rows, cols): the occupancy of each cell, and its score


class Area(NamedTuple):
    """A rectangle of cells, counted from the map's (0, 0). `top` and `right` are just outside."""

    bottom: int
    top: int
    left: int
    right: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.top - self.bottom, self.right - self.left

    def union(self, other: Area) -> Area:
        bottom, top, left, right = zip(self, other, strict=True)
        return Area(min(bottom), max(top), min(left), max(right))

    def overlap(self, other: Area) -> Area:
        bottom, top, left, right = zip(self, other, strict=True)
        return Area(max(bottom), min(top), max(left), min(right))

    def grown(self, by: int) -> Area:
        return Area(self.bottom - by, self.top + by, self.left - by, self.right + by)

    def rounded_out(self, step: int) -> Area:
        """The smallest area round this one whose edges are multiples of `step`."""
        bottom, top, left, right = self
        return Area(
            bottom - bottom % step, top + -top % step, left - left % step, right + -right % step
        )

    def within(self, outer: Area, factor: int = 1) -> Box:
        """Its place in an array of `outer`, in which `factor` cells each way are one."""
        return (
            slice((self.bottom - outer.bottom) // factor, (self.top - outer.bottom) // factor),
            slice((self.left - outer.left) // factor, (self.right - outer.left) // factor),
        )


class Tiles:
    """Square tiles, each made when something is first known in it. Rows count upwards."""

    def __init__(self) -> None:
        self._tiles: dict[tuple[int, int], Layers] = {}

    def __iter__(self) -> Iterator[tuple[Area, Layers]]:
        for (bottom, left), tile in self._tiles.items():
            yield Area(bottom, bottom + SIDE, left, left + SIDE), tile

    def read(self, area: Area) -> Layers:
        """A copy of an area's cells."""
        layers = _blank(area.shape)
        for key, in_tile, in_area in _parts(area):
            if (tile := self._tiles.get(key)) is not None:
                layers[in_area] = tile[in_tile]
        return layers

    def write(self, area: Area, layers: Layers) -> None:
        for key, in_tile, in_area in _parts(area):
            part = layers[in_area]
            if key not in self._tiles:
                if part[0].max() == UNKNOWN and not part[1].any():
                    continue
                self._tiles[key] = _blank((SIDE, SIDE))
            self._tiles[key][in_tile] = part


def _blank(shape: tuple[int, int]) -> Layers:
    layers = np.empty((2, *shape), np.int8)
    layers[0], layers[1] = UNKNOWN, 0
    return layers


def _parts(area: Area) -> Iterator[tuple[tuple[int, int], tuple[slice, ...], tuple[slice, ...]]]:
    """For each tile that an area touches: its corner, and where their overlap is in each."""
    both = slice(None)
    for (bottom, tile_rows, rows), (left, tile_cols, cols) in product(
        _spans(area.bottom, area.top), _spans(area.left, area.right)
    ):
        yield (bottom, left), (both, tile_rows, tile_cols), (both, rows, cols)


def _spans(start: int, stop: int) -> Iterator[tuple[int, slice, slice]]:
    for edge in range(start - start % SIDE, stop, SIDE):
        low, high = max(start, edge), min(stop, edge + SIDE)
        yield edge, slice(low - edge, high - edge), slice(low - start, high - start)
