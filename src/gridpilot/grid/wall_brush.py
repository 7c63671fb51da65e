"""Which cells of a robot's map a stroke of the wall pen, or of the eraser, covers."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.errors import BadInput
from gridpilot.geometry import Points
from gridpilot.grid.grid import Grid
from gridpilot.grid.maze_cells import MazeCells
from gridpilot.grid.scale import CORRIDOR

PEN, ERASER = 0.75, 2.0  # widths in robot radii, but at least one cell
WIDEST = 64  # cells
MOST_SAMPLES = 200_000  # of a stroke, two to a cell
SPAN = CORRIDOR + 1  # cells from one thin wall to the next
REACH = 0.25  # share of a maze cell within which a drag takes a thin wall, round its middle

Boxes = NDArray[np.int32]  # (n, 4): the first row and column, and those just past the last


def stroke_boxes(grid: Grid, points: Points, is_wall: bool, radius: float) -> Boxes:
    """The boxes of cells under a line through `points`, which are finite and in metres.

    In a maze they are whole walls: blocks, or thin walls from post to post. Raises BadInput.
    """
    local = grid.origin.inverse().place_xy(points) / grid.resolution
    corners = np.column_stack((grid.shape[0] - local[:, 1], local[:, 0]))  # rows and columns
    if MazeCells(grid).has_thin_walls:
        boxes = _thin_walls(_samples(corners), is_wall)
    else:
        width = np.clip(round((PEN if is_wall else ERASER) * radius / grid.resolution), 1, WIDEST)
        first = np.floor(_samples(corners) - (width - 1) / 2)
        boxes = np.hstack((first, first + width))
    boxes = boxes.clip(0, grid.shape * 2).astype(np.int32)
    return np.unique(boxes[(boxes[:, 2:] > boxes[:, :2]).all(axis=1)], axis=0)


def _samples(corners: Points) -> Points:
    """The corners of a line, and points between them that are at most half a cell apart."""
    steps = np.ceil(2 * np.hypot(*np.diff(corners, axis=0).T))
    if steps.sum() > MOST_SAMPLES:
        raise BadInput("the stroke is too long; draw it in parts")
    reached = np.concatenate(([0], steps.cumsum()))
    every = np.arange(reached[-1] + 1)
    return np.column_stack([np.interp(every, reached, each) for each in corners.T])


def _thin_walls(samples: Points, is_wall: bool) -> NDArray[np.float64]:
    """A drag takes the walls whose middles it passes, and a tap takes the nearest.

    A wall is drawn with its two posts. An erased one leaves them, as other walls may need them.
    """
    places = (samples - 0.5) / SPAN  # posts are at whole numbers
    level = np.column_stack((places[:, 0].round(), np.floor(places[:, 1]) + 0.5))
    upright = np.column_stack((np.floor(places[:, 0]) + 0.5, places[:, 1].round()))
    middles = np.vstack((level, upright))
    distances = np.hypot(*(middles - np.vstack((places, places))).T)
    if np.ptp(places, axis=0).max() < 2 * REACH and distances.min() >= REACH:
        middles = middles[[distances.argmin()]]
    else:
        middles = middles[distances < REACH]
    inset = 0 if is_wall else middles % 1 > 0
    return np.hstack((np.floor(middles) * SPAN + inset, np.ceil(middles) * SPAN + 1 - inset))
