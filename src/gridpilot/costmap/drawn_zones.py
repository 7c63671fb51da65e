"""Rectangular zones that a person has drawn, and how they are added to a mask."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.costmap.zones import FULL_SPEED
from gridpilot.errors import BadInput
from gridpilot.geometry import FARTHEST, Pose
from gridpilot.grid.grid import OCCUPIED, Grid

MOST_ZONES = 100
MOST_CELLS = 16_000_000  # of a mask with zones added, unless the given mask has more
KEEP_OUT = 0  # the `percent` of a keep-out zone
TOUCHING = 1e-6  # cells by which a zone may reach into a cell without taking it


class Zone(NamedTuple):
    """A rectangle along the map frame's axes, in metres, with the share of top speed allowed."""

    left: float
    bottom: float
    right: float
    top: float
    percent: int = KEEP_OUT

    @classmethod
    def checked(cls, numbers: Sequence[float]) -> Zone:
        """From two opposite corners and a percentage. Raises BadInput."""
        if len(numbers) != 5 or not all(abs(each) < FARTHEST for each in numbers):
            raise BadInput("a zone is five finite numbers: x0, y0, x1, y1 and a percentage")
        x0, y0, x1, y1, percent = map(float, numbers)
        if x0 == x1 or y0 == y1:
            raise BadInput("a zone needs a width and a height")
        if percent not in range(FULL_SPEED):
            raise BadInput("a zone's percentage is 0 to keep out, or a whole number up to 99")
        return cls(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), int(percent))

    def distance(self, x: float, y: float) -> float:
        """From a position to the zone; 0 inside it."""
        return math.hypot(
            max(self.left - x, x - self.right, 0), max(self.bottom - y, y - self.top, 0)
        )


def keepout_with(zones: Sequence[Zone], mask: Grid, finest: float) -> Grid:
    """A keep-out mask with the keep-out zones among `zones` added. See `_Canvas`."""
    canvas = _Canvas(mask.blocked(allow_unknown=True) * np.int8(OCCUPIED), mask)
    canvas.paint([(each, OCCUPIED) for each in zones if each.percent == KEEP_OUT], finest)
    return canvas.grid(canvas.cells)


def speed_with(zones: Sequence[Zone], mask: Grid, finest: float) -> Grid:
    """A speed mask with the slow zones added. Where limits overlap, the lowest holds."""
    canvas = _Canvas(_mirrored(mask.occupancy), mask)
    canvas.paint([(each, FULL_SPEED - each.percent) for each in zones if each.percent], finest)
    return canvas.grid(_mirrored(canvas.cells))


def _mirrored(cells: NDArray[np.int8]) -> NDArray[np.int8]:
    """Turns a limit of 30 % into a slowing of 70 %, and back. No limit is 0 in both."""
    return np.where((cells > 0) & (cells < FULL_SPEED), FULL_SPEED - cells, 0).astype(np.int8)


class _Canvas:
    """A mask's cells, bottom row first, in which a higher value is stricter.

    It keeps the mask's own lattice, so what was given stays exactly where it was. The cells are
    split until they are fine enough, and more are added to reach every zone. Only if there would
    be too many are they merged, and then each takes the strictest of its parts.
    """

    def __init__(self, cells: NDArray[np.int8], mask: Grid) -> None:
        self.cells, self._size, self._origin = cells[::-1], mask.resolution, mask.origin

    def grid(self, cells: NDArray[np.int8]) -> Grid:
        return Grid(np.ascontiguousarray(cells[::-1]), self._size, self._origin)

    def paint(self, zones: Sequence[tuple[Zone, int]], finest: float) -> None:
        """Raise every cell that holds any part of a zone to at least that zone's value."""
        if not zones:
            return
        shapes, most = [zone for zone, _ in zones], max(MOST_CELLS, self.cells.size)
        while (needed := np.prod(np.ptp(self._extent(shapes), axis=0), dtype=float)) > most:
            self._merge()
        self._grow(self._extent(shapes))
        self._split(min(math.ceil(self._size / finest - 1e-6), int(math.sqrt(most / needed))))
        for zone, value in zones:
            (left, bottom), (right, top) = self._span(zone).clip(0, self.cells.shape[::-1])
            window = self.cells[bottom:top, left:right]
            is_inside = self._overlaps(zone, np.arange(left, right), np.arange(bottom, top))
            np.maximum(window, value, out=window, where=is_inside)

    def _span(self, zone: Zone) -> NDArray[np.int64]:
        """The first column and row that a zone reaches, and those just past its last."""
        corners = [(x, y) for x in (zone.left, zone.right) for y in (zone.bottom, zone.top)]
        local = self._origin.inverse().place_xy(np.array(corners)) / self._size
        first = np.floor(local.min(axis=0) + TOUCHING)
        return np.array([first, np.maximum(np.ceil(local.max(axis=0) - TOUCHING), first + 1)], int)

    def _extent(self, zones: Sequence[Zone]) -> NDArray[np.int64]:
        spans = np.vstack([(0, 0), self.cells.shape[::-1], *map(self._span, zones)])
        return np.array([spans.min(axis=0), spans.max(axis=0)])

    def _overlaps(self, zone: Zone, cols: NDArray, rows: NDArray) -> NDArray[np.bool_] | bool:
        """Which cells of a zone's span it overlaps: all of them, unless the lattice is turned."""
        if not self._origin.yaw:
            return True
        cos, sin = (self._size * f(self._origin.yaw) for f in (math.cos, math.sin))
        u, v, reach = cols + 0.5, rows[:, None] + 0.5, (abs(cos) + abs(sin)) / 2
        x = self._origin.x - (zone.left + zone.right) / 2 + cos * u - sin * v
        is_level = np.abs(x) < (zone.right - zone.left) / 2 + reach
        y = self._origin.y - (zone.bottom + zone.top) / 2 + sin * u + cos * v
        return is_level & (np.abs(y) < (zone.top - zone.bottom) / 2 + reach)

    def _grow(self, extent: NDArray[np.int64]) -> None:
        (left, bottom), (right, top) = extent.tolist()
        rows, cols = self.cells.shape
        self.cells = np.pad(self.cells, ((-bottom, top - rows), (-left, right - cols)))
        self._origin = self._origin.compose(Pose(left * self._size, bottom * self._size))

    def _split(self, parts: int) -> None:
        if parts > 1:
            self.cells = self.cells.repeat(parts, axis=1).repeat(parts, axis=0)
            self._size /= parts

    def _merge(self) -> None:
        cells = np.pad(self.cells, [(0, side % 2) for side in self.cells.shape])
        rows = np.maximum(cells[::2], cells[1::2])
        self.cells, self._size = np.maximum(rows[:, ::2], rows[:, 1::2]), 2 * self._size
