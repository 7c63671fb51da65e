"""A part of a map at a size that fits a terminal or a picture."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridpilot.grid.grid import UNKNOWN, Box, Grid, box_of
from gridpilot.view.palette import Ink

Inks = NDArray[np.uint8]


def whole_box(grid: Grid) -> Box:
    return slice(0, grid.shape[0]), slice(0, grid.shape[1])


def exact_cells(grid: Grid, points: ArrayLike) -> NDArray[np.float64]:
    """Positions as unrounded (row, col), measured from the map's top-left corner."""
    dx, dy = (np.asarray(points, np.float64).reshape(-1, 2) - grid.origin[:2]).T
    cos, sin = math.cos(grid.origin.yaw), math.sin(grid.origin.yaw)
    up, right = (cos * dy - sin * dx) / grid.resolution, (cos * dx + sin * dy) / grid.resolution
    return np.column_stack((grid.shape[0] - up, right))


def known_corners(grid: Grid) -> NDArray[np.int64]:
    """The first and last (row, col) of the rectangle that holds every known cell."""
    box = box_of(grid.occupancy != UNKNOWN)
    if box is None:
        return np.empty((0, 2), np.int64)
    rows, cols = box
    return np.array([(rows.start, cols.start), (rows.stop - 1, cols.stop - 1)], np.int64)


def box_around(grid: Grid, cells: ArrayLike, margin: float = 0) -> Box:
    """The part of the map within `margin` cells of the rectangle that holds `cells`."""
    cells = np.asarray(cells, np.float64).reshape(-1, 2)
    cells = cells[np.isfinite(cells).all(axis=1)]
    if not len(cells):
        return whole_box(grid)
    last = np.subtract(grid.shape, 1)
    top, left = (cells.min(axis=0) - margin).clip(0, last).astype(int).tolist()
    bottom, right = (cells.max(axis=0) + margin).clip(0, last).astype(int).tolist()
    return slice(top, bottom + 1), slice(left, right + 1)


def blocks(combine: np.ufunc, cells: np.ndarray, step: int) -> np.ndarray:
    """One value for each `step` x `step` cells, such as their sum or their maximum."""
    kind = cells.dtype
    if combine is np.add:
        kind = np.promote_types(kind, np.min_scalar_type(step * step))
    for _ in ("rows", "columns"):
        combined = cells[::step].astype(kind)
        for offset in range(1, step):
            part = cells[offset::step]
            combine(combined[: len(part)], part, out=combined[: len(part)])
        cells = combined.T
    return cells


@dataclass(frozen=True)
class Canvas:
    """The part `box` of a map, scaled.

    A large map is reduced: `step` x `step` cells make one block. A small one is enlarged: a
    block is `zoom` x `zoom` pixels.
    """

    box: Box
    step: int = 1
    zoom: int = 1

    @classmethod
    def fitting(cls, box: Box, height: int, width: int, max_zoom: int = 1) -> Canvas:
        rows, cols = (side.stop - side.start for side in box)
        room = min(max(height, 1) / rows, max(width, 1) / cols)
        return cls(box, math.ceil(1 / room - 1e-9), max(1, min(int(room), max_zoom)))

    def terrain(self, grid: Grid) -> Inks:
        """Floor, wall and unknown. A block with some walls gets a shade, so that none is lost."""
        cells = grid.occupancy[self.box]
        if self.step == 1:
            is_wall = grid.blocked(True, self.box)
            return self._zoomed(is_wall * np.uint8(Ink.WALL) + (cells == UNKNOWN))
        # One mask at a time, and small types, since the map may be huge.
        area = blocks(np.add, np.broadcast_to(np.uint8(1), cells.shape), self.step)
        inks = (blocks(np.add, cells == UNKNOWN, self.step) > area // 2) * np.uint8(Ink.UNKNOWN)
        walls = blocks(np.add, grid.blocked(True, self.box), self.step)
        share = np.divide(walls, area, dtype=np.float32)
        for least, ink in ((0, Ink.FEW_WALLS), (0.48, Ink.MANY_WALLS), (0.7, Ink.WALL)):
            inks[share > least] = ink
        return self._zoomed(inks)

    def fitted(self, inks: Inks) -> Inks:
        """Crop and scale an array of one ink for each map cell to the canvas."""
        return self._zoomed(blocks(np.maximum, inks[self.box], self.step))

    def pixels(self, cells: ArrayLike) -> NDArray[np.float64]:
        """Where unrounded (row, col) lie on the canvas, as (down, across)."""
        corner = self.box[0].start, self.box[1].start
        return (np.asarray(cells, np.float64).reshape(-1, 2) - corner) * (self.zoom / self.step)

    def _zoomed(self, inks: Inks) -> Inks:
        return inks if self.zoom == 1 else inks.repeat(self.zoom, 0).repeat(self.zoom, 1)


def dot(inks: Inks, pixels: NDArray[np.float64], ink: Ink) -> None:
    """Set the (down, across) pixels to `ink`, skipping those off the canvas."""
    inside = ((pixels >= 0) & (pixels < inks.shape)).all(axis=1)
    rows, cols = pixels[inside].astype(np.intp).T
    inks[rows, cols] = ink


def line(inks: Inks, pixels: NDArray[np.float64], ink: Ink) -> None:
    """Draw a polyline through (down, across) pixels."""
    pixels = pixels[np.isfinite(pixels).all(axis=1)].clip(-1e4, 1e4)
    if len(pixels):
        along = np.r_[0, np.abs(np.diff(pixels, axis=0)).max(axis=1).cumsum()]
        at = np.r_[np.arange(0, along[-1], 0.5), along[-1]]
        dot(inks, np.column_stack([np.interp(at, along, axis) for axis in pixels.T]), ink)
