"""What it takes to draw a route on the picture that its maze was read from."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from scipy.spatial import cKDTree

from gridpilot.errors import BadInput
from gridpilot.formats.picture.ink import beside
from gridpilot.grid.grid import Grid

Line = NDArray[np.float64]

ROUNDS = 26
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
        clearance = self._clearance(line)
        for _ in range(ROUNDS):
            line = _resampled(line, np.minimum(clearance / 2, self.corridor / 5))
            clearance = self._clearance(line)
            inner, room = line[1:-1], clearance[1:-1, None]
            # The slope of the clearance points away from the walls, and is 0 midway between them.
            probe = np.minimum(room / 2, self.corridor / 8)
            ahead, behind = (
                np.column_stack([self._clearance(inner + probe * way) for way in sign * np.eye(2)])
                for sign in (1, -1)
            )
            push = (0.55 * self.corridor - room).clip(0, PUSH * self.corridor)
            move = push * (ahead - behind) / (2 * probe) + PULL * (line[:-2] + line[2:] - 2 * inner)
            length = np.linalg.norm(move, axis=1, keepdims=True)
            inner += move * np.minimum(1, 0.4 * room / (length + 1e-9))
        return line

    def _clearance(self, points: Line) -> NDArray[np.float64]:
        """The distance to the edge of the nearest wall, in pixels."""
        return np.maximum(self._walls.query(points)[0] - 0.5, 0.25)

    @cached_property
    def _walls(self) -> cKDTree:
        """The blocked pixels beside the floor. Beyond the picture all is blocked."""
        edges = beside(np.pad(~self._grid.blocked(), 1))
        return cKDTree(np.argwhere(edges) - 1, balanced_tree=False)


def _resampled(line: Line, spacing: NDArray[np.float64]) -> Line:
    """The line with its points about `spacing` apart, which is given for each of them."""
    steps = np.hypot(*np.diff(line, axis=0).T) / np.minimum(spacing[1:], spacing[:-1])
    along = np.concatenate(([0], steps.cumsum()))
    at = np.linspace(0, along[-1], max(3, int(along[-1]) + 2))
    return np.column_stack([np.interp(at, along, axis) for axis in line.T])
