"""Probabilistic occupancy: each cell has a score, its log-odds of being a wall."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose
from gridpilot.grid.grid import FREE, UNKNOWN, Grid, check_size
from gridpilot.grid.resample import known_part, without_hidden_walls
from gridpilot.sensors.scan import Scan
from gridpilot.slam._occupancy import Update
from gridpilot.slam._rays import extent
from gridpilot.slam.rays import REACH_CELLS, rays_of
from gridpilot.slam.tiles import Area, Layers, Tiles

Cells = NDArray[np.int8]

COARSEST = 8  # cells each way that may be shown as one
LEAST_REACH = 10.0  # m for which a recording's beams are followed, unless its cells are tiny


class SensorModel(NamedTuple):
    """What one scan adds to a cell's score or takes from it, and what the score then means.

    Attributes:
        hit: added for an echo in the cell.
        miss, graze: taken for a ray that crosses it in the open, or close to an echo.
        sparse_miss, sparse_graze: the same further out, where rays are over a cell apart. There a
            chair's leg or a thin wall is passed more often than it is hit.
        no_echo: the most that is taken for a ray with no echo.
        least, most: the score's limits. Narrow ones let the map follow a world that changes.
        wall: the score at which a cell becomes a wall. It stays one down to 0, so that noise does
            not make it flicker.
    """

    hit: int
    miss: int
    sparse_miss: int
    graze: int
    sparse_graze: int
    no_echo: int
    least: int
    wall: int
    most: int


# Four scans make a wall on well-known floor, and seven take a well-known wall away.
LIVE = SensorModel(
    hit=3, miss=4, sparse_miss=3, graze=2, sparse_graze=1, no_echo=2, least=-5, wall=7, most=26
)
# With no noise, one scan settles a cell.
EXACT = LIVE._replace(hit=40, miss=40, sparse_miss=2, graze=0, sparse_graze=0, no_echo=40)
# For the keyframes of a whole recording: what was there most of the time.
LASTING = LIVE._replace(miss=3, sparse_miss=2, graze=1, no_echo=1, least=-40, wall=1, most=80)
FLOOR_ONLY = LASTING._replace(hit=0, miss=0, sparse_miss=0, graze=0, sparse_graze=0)


class Change(NamedTuple):
    """The `cells` of an `area` after a scan, with the areas in which any changed, and walls did."""

    area: Area
    cells: Cells
    anything: Area | None
    walls: Area | None


class Occupancy:
    """The evidence of many scans, in cells of this `size`, from a robot of this `radius`.

    Attributes:
        area: holds all that is known, once there is any.
    """

    def __init__(self, size: float, radius: float, least_reach: float = 0.0) -> None:
        self.size, self.radius, self.tiles = size, radius, Tiles()
        self.area: Area | None = None
        self._reach = max(REACH_CELLS * size, least_reach)

    def add(self, scan: Scan, pose: Pose, model: SensorModel) -> Change:
        """Enter a cleaned scan that was taken at `pose`."""
        rays = rays_of(scan, pose, self.size, self._reach)
        x, y, radius = pose.x / self.size, pose.y / self.size, self.radius / self.size
        area = Area(*map(math.floor, extent(rays, x, y, radius))).grown(2).rounded_out(COARSEST)
        rays["x"] -= area.left
        rays["y"] -= area.bottom
        layers = self.tiles.read(area)
        update = Update(layers[0], layers[1], model._asdict())
        update.draw(rays, 1 / abs(scan.angle_step))
        update.stand(x - area.left, y - area.bottom, radius)
        self.write(area, layers)
        anything, walls = (
            Area(area.bottom + low, area.bottom + high + 1, area.left + left, area.left + right + 1)
            if high >= 0
            else None
            for low, high, left, right in np.asarray(update.bounds).tolist()
        )
        return Change(area, layers[0], anything, walls)

    def write(self, area: Area, layers: Layers) -> None:
        self.tiles.write(area, layers)
        self.area = area.union(self.area or area)

    def grid(self, area: Area, factor: int = 1) -> Grid:
        """An area as an ordinary map, with `factor` cells each way shown as one."""
        grid = self.blank_grid(area, factor)
        for square, (cells, _) in self.tiles:
            part = square.overlap(area)
            if min(part.shape) > 0:
                shown = pooled(cells[part.within(square)], factor)
                grid.occupancy[::-1][part.within(area, factor)] = shown
        return grid

    def blank_grid(self, area: Area, factor: int) -> Grid:
        rows, cols = (side // factor for side in area.shape)
        check_size(rows, cols)
        origin = Pose(round(area.left * self.size, 9), round(area.bottom * self.size, 9))
        return Grid(np.full((rows, cols), UNKNOWN, np.int8), round(self.size * factor, 9), origin)


def draw_map(scans: Sequence[tuple[Scan, Pose]], size: float, radius: float) -> Grid | None:
    """The cropped map of a recording's keyframes, if there are any. Raises BadInput."""
    occupancy = Occupancy(size, radius, min(LEAST_REACH, 3 * REACH_CELLS * size))
    for scan, pose in scans:
        occupancy.add(scan, pose, LASTING)
    # Stray beams have found floor behind walls that were marked only later. So look again.
    for _, (cells, scores) in occupancy.tiles:
        cells[(cells == FREE) & (scores > LASTING.least)] = UNKNOWN
    for scan, pose in scans:
        occupancy.add(scan, pose, FLOOR_ONLY)
    return occupancy.area and known_part(without_hidden_walls(occupancy.grid(occupancy.area)))


def pooled(cells: Cells, factor: int) -> Cells:
    """Squares of `factor` cells, a power of two, as one: a wall if any is, else floor if any is."""
    while factor > 1:
        cells = np.maximum(cells[::2], cells[1::2])
        cells, factor = np.maximum(cells[:, ::2], cells[:, 1::2]), factor // 2
    return cells
