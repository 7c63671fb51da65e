"""What is known of a failed drive, cut down to what its picture shows."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.formats.masks import Masks
from gridpilot.geometry import Goal, Points, Pose, pose_text
from gridpilot.grid.grid import UNKNOWN, Grid
from gridpilot.view.canvas import box_around, exact_cells, known_corners

Cells = NDArray[np.int64]

MARGIN, NEAR = 12, 120  # robot radii: shown round everything, and within which detail matters
MOST_CELLS_ACROSS = 1500
MOST_PICTURES = 200  # in one folder, of all robots together
BLANK_CELL = 0.5  # robot radii; the cell of the ground that stands in for a missing map


@dataclass(frozen=True, eq=False)
class Incident:
    """Positions are on the map. Whatever was not known is None, or empty.

    Attributes:
        pose: the best guess, whether or not it `is_sure`.
        track: where the robot has been in the last minute.
        path: the last line that it was to drive.
        obstacles: the centres of cells of `obstacle_size` that hold what the map lacks.
    """

    code: str
    reason: str
    radius: float
    goal: Goal | None
    pose: Pose | None
    is_sure: bool
    track: Points
    path: Points
    scan: Points
    obstacles: Points
    obstacle_size: float
    grid: Grid | None
    masks: Masks

    @property
    def summary(self) -> str:
        goal = f"goal {pose_text(self.goal)}" if self.goal else "no goal on the map"
        if not self.pose:
            return f"{goal}; the robot's pose is unknown"
        return f"{goal}; robot {'at' if self.is_sure else 'perhaps at'} {pose_text(self.pose)}"

    def cropped(self) -> Incident:
        """With a map of just the view, which is unknown past the real map's edge."""
        grid = self.grid or Grid(np.full((1, 1), UNKNOWN, np.int8), BLANK_CELL * self.radius)
        cells = grid.world_to_cells(self._worth_showing(grid))
        margin = math.ceil(MARGIN * self.radius / grid.resolution)
        low, high = cells.min(axis=0) - margin, cells.max(axis=0) + margin + 1
        view = _window(grid, low, high, cells[0])
        masks = Masks(*(mask and _part_in_view(mask, view) for mask in self.masks))
        return replace(self, grid=view, masks=masks)

    def _worth_showing(self, grid: Grid) -> Points:
        """The middle of the view, and then what else should be in it."""
        goal = np.reshape(self.goal[:2] if self.goal and self.goal.is_finite else (), (-1, 2))
        if not self.pose:
            step = math.ceil(max(grid.shape) / MOST_CELLS_ACROSS)
            corners = step * known_corners(Grid(grid.occupancy[::step, ::step].copy()))
            corners = corners if len(corners) else np.zeros((1, 2), np.int64)
            return grid.cells_to_world([corners.mean(axis=0), *corners])
        here = np.array(self.pose[:2])
        # A robot that had a path was stopped by something near it. One with none, by anything.
        reach = NEAR * self.radius if len(self.path) else MOST_CELLS_ACROSS * grid.resolution
        if self.grid and len(goal) and not grid.contains(*grid.world_to_cell(*goal[0])):
            reach = NEAR * self.radius
        others = np.vstack((self.track, self.path, goal, self.scan[: 0 if self.is_sure else None]))
        is_near = np.abs(others - here).max(axis=1) < reach
        round_about = here + np.array([[-1], [1]]) * (0 if is_near.all() else reach / 10)
        return np.vstack((here, others[is_near], round_about))


def _window(grid: Grid, low: Cells, high: Cells, centre: Cells) -> Grid:
    """A copy of the cells from `low` up to `high`. Of too many, those nearest `centre` are kept."""
    size = np.minimum(high - low, MOST_CELLS_ACROSS)
    low = np.clip(centre - size // 2, low, high - size)
    cells = np.full(size, UNKNOWN, np.int8)
    first, last = low.clip(0, grid.shape), (low + size).clip(0, grid.shape)
    if (first < last).all():
        inside = tuple(map(slice, first - low, last - low))
        cells[inside] = grid.occupancy[tuple(map(slice, first, last))]
    return _placed(cells, grid, low[0], low[1])


def _part_in_view(mask: Grid, view: Grid) -> Grid:
    """A mask may have any layout. One with too many cells is thinned out."""
    corners = view.cells_to_world(np.multiply([(0, 0), (0, 1), (1, 0), (1, 1)], view.shape) - 0.5)
    rows, cols = box = box_around(mask, exact_cells(mask, corners))
    cells = mask.occupancy[box]
    step = math.ceil(max(cells.shape) / MOST_CELLS_ACROSS)
    return _placed(cells[::step, ::step].copy(), mask, rows.start, cols.start, step)


def _placed(cells: NDArray[np.int8], grid: Grid, top: int, left: int, step: int = 1) -> Grid:
    """Cells that were taken from `grid`, every `step`th from (top, left), as a map of their own."""
    x, y = grid.cell_to_world(top + step * len(cells) - 0.5, left - 0.5)
    return Grid(cells, step * grid.resolution, Pose(x, y, grid.origin.yaw))
