"""Fits a map into RViz's window, under a banner for the robot's state."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.geometry import FARTHEST
from gridpilot.grid.grid import UNKNOWN, Grid

# In pixels. The view is what the window of config/gridpilot.rviz leaves beside its panel.
VIEW_WIDTH, VIEW_HEIGHT = 800, 625
BANNER_HEIGHT = 90
MARGIN = 10


class Framing(NamedTuple):
    """The rectangle to be shown, in metres in the map's frame."""

    left: float = -5.0
    bottom: float = -5.0
    right: float = 5.0
    top: float = 5.0

    @classmethod
    def of_map(cls, grid: Grid) -> Framing:
        """The known part of a map; all of it, if none is known."""
        known = grid.occupancy != UNKNOWN
        known |= not known.any()
        rows = np.flatnonzero(known.any(axis=1))
        first = known.argmax(axis=1)[rows]
        last = grid.shape[1] - 1 - known[:, ::-1].argmax(axis=1)[rows]
        # However the map is turned, its outermost points are corners of the rows' end cells.
        corners = [(rows + up, cols) for up in (-0.5, 0.5) for cols in (first - 0.5, last + 0.5)]
        points = grid.cells_to_world(np.hstack(corners).T)
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @classmethod
    def parse(cls, text: str) -> Framing:
        """From two opposite corners, X0,Y0,X1,Y1. Raises BadInput."""
        try:
            x0, y0, x1, y1 = values = [float(part) for part in text.strip("()[] ").split(",")]
            if x0 != x1 and y0 != y1 and all(abs(value) < FARTHEST for value in values):
                return cls(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        except ValueError:
            pass
        raise BadInput(f"view must be two opposite corners, such as -5,-4,5,4; not {text!r}")

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @property
    def pixel(self) -> float:
        """The metres that one pixel spans when the rectangle and the banner fill the view."""
        across = (self.right - self.left) / (VIEW_WIDTH - 2 * MARGIN)
        return max(across, (self.top - self.bottom) / (VIEW_HEIGHT - BANNER_HEIGHT - 2 * MARGIN))

    @property
    def centre(self) -> tuple[float, float]:
        """The middle of the view."""
        top = self.top + BANNER_HEIGHT * self.pixel
        return (self.left + self.right) / 2, (self.bottom + top) / 2

    @property
    def banner(self) -> tuple[float, float]:
        """The middle of the banner."""
        return (self.left + self.right) / 2, self.top + BANNER_HEIGHT / 2 * self.pixel
