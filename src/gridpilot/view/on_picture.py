"""What it takes to draw a route on the picture that its maze was read from."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from scipy import ndimage

from gridpilot.errors import BadInput
from gridpilot.grid.grid import Grid
from gridpilot.grid.picture import pooled

Line = NDArray[np.float64]

SAMPLES_ACROSS = 12  # of the distance to the walls, across a corridor
ROUNDS = 24
PUSH, PULL = 0.07, 0.25  # a round's step from the walls, in corridors; its share of smoothing


class OnPicture:
    """For a grid that has a `picture`. Make one for all the frames of an animation.

    Attributes:
        corridor: the usual width of the corridors in pixels, at least 1.
    """

    def __init__(self, grid: Grid) -> None:
        if grid.picture is None:
            raise BadInput("this map was not read from a picture of a maze")
        self._grid, self._picture = grid, grid.picture
        self.corridor = max(grid.picture.corridor, 1.0)
        self._step = max(1, int(self.corridor // SAMPLES_ACROSS))

    def image(self) -> Image.Image:
        """The original in RGB, a pixel to a cell. `grid.picture.upright` turns a photo upright."""
        pixels = self._picture.pixels
        return Image.fromarray(pixels if pixels.shape[2] == 3 else pixels[..., 0]).convert("RGB")

    def middle_line(self, cells: ArrayLike) -> Line:
        """A path of (n, 2) cells, moved to the middle of its corridors, as fractional cells.

        A shortest path grazes every corner. Here it is an elastic band with its ends held, which
        the walls push away. No point moves as far as the nearest wall, so it never crosses one.
        """
        line = np.asarray(cells, np.float64).reshape(-1, 2)
        if self.corridor < 3 or len(line) < 3:
            return line
        for each in range(ROUNDS):
            # Points stay close together until they have left the walls, so as to cut no corner.
            line = _resampled(line, min(1.3**each, max(1, self.corridor / 5)))
            inner = line[1:-1]
            clearance, down, across = self._sample(inner)
            short = (0.55 * self.corridor - clearance).clip(0, PUSH * self.corridor)
            move = np.column_stack((down, across)) * short[:, None]
            move += PULL * (line[:-2] + line[2:] - 2 * inner)
            allowed = np.maximum(0.6 * clearance, 0.4)
            inner += move * np.minimum(1, allowed / (np.hypot(*move.T) + 1e-9))[:, None]
        return line

    def _sample(self, points: Line) -> list[np.ndarray]:
        at = (points.T + 0.5) / self._step + 0.5
        return [ndimage.map_coordinates(field, at, order=1) for field in self._fields]

    @cached_property
    def _fields(self) -> list[np.ndarray]:
        """The distance to the nearest wall in pixels, and its slope down and across."""
        walls = np.pad(pooled(self._grid.blocked(), self._step), 1, constant_values=True)
        distance = ndimage.distance_transform_edt(~walls).astype(np.float32)
        return [(distance - 0.5).clip(0) * self._step, *np.gradient(distance)]


def _resampled(line: Line, spacing: float) -> Line:
    along = np.concatenate(([0], np.hypot(*np.diff(line, axis=0).T).cumsum()))
    at = np.linspace(0, along[-1], max(3, int(along[-1] / spacing) + 2))
    return np.column_stack([np.interp(at, along, axis) for axis in line.T])
