"""The map with its keep-out zones and obstacles. It answers every question about clearance."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.costmap.zones import Keepout
from gridpilot.geometry import Goal, Points, Pose, as_xy
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import BLOCKED_FROM, OCCUPIED, UNKNOWN, Box, Grid, Layout, grow_box
from gridpilot.grid.inflation import inflate
from gridpilot.robot.model import Robot

MOST_CELLS = 16_000_000  # that splitting a coarse map, or extending one, may make
COARSE_CELL, SPLIT_CELL = 0.6, 0.4  # robot radii; cells over the first are split to the second
BORDER = 1.5  # m of unknown ground that an extended map has beyond what it must cover
ZONE_MARGIN = 0.05  # m, or 0.4 robot radii, round a zone; in whole cells, and one at least
CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
VIEW_RAYS = np.exp(1j * np.linspace(0, math.tau, 36, endpoint=False))
FARTHEST_VIEW = 6.0  # m; further off, a dark wall may give no echo

ZoneCells = tuple[Layout, NDArray[np.bool_]]


def split_factor(grid: Grid, robot: Robot) -> int:
    """Into how many parts to split a cell's side, so that an obstacle does not fill a corridor.

    An obstacle takes every cell that it touches, so it looks up to a cell thicker than it is.
    The number is odd, which keeps the cell centres.
    """
    cell = grid.resolution / robot.radius
    wanted = math.ceil(cell / SPLIT_CELL) | 1 if cell > COARSE_CELL else 1
    allowed = (math.isqrt(MOST_CELLS // grid.occupancy.size) - 1) | 1
    return max(min(wanted, allowed), 1)


class Costmap:
    """The `set_` methods and `cover` return the box of `grid` that changed, if any.

    Attributes:
        map: the map as given.
        obstacles: the centres of the cells that hold what the map lacks.
        keepout: the keep-out zones, if there are any.
        grid, clearance: the map, the zones and the obstacles together. A change of the grid's size,
            cell size or origin makes a new `clearance`; any other is entered in the old one.
        version: counts the changes.
    """

    def __init__(self, grid: Grid, robot: Robot, allow_unknown: bool) -> None:
        self.map = self.grid = grid
        self.clearance = Clearance(grid, allow_unknown)
        self.obstacles: Points = np.empty((0, 2))
        self.version = 0
        self._robot, self._allow_unknown = robot, allow_unknown
        self.keepout: Keepout | None = None
        self._ground = grid  # the map, extended to cover `_wanted`
        self._floor = grid  # that, with the zones as walls
        self._zone_cells: ZoneCells | None = None  # of the floor
        self._prepared: tuple[Keepout, ZoneCells] | None = None
        self._wanted: Points = np.empty((0, 2))

    def set_map(self, grid: Grid, box: Box | None = None) -> Box | None:
        """Take a new map. `box`, if the caller knows it, holds all that has changed."""
        is_overlaid = (len(self.obstacles) or self.keepout) and self._ground is self.map
        if box and is_overlaid and grid is self.map and grid.same_layout(self.grid):
            return self._copy_in(box)
        self.map, self._ground = grid, _extended(grid, self._wanted)
        self._floor = self._with_zones(self._ground)
        return self._rebuild(box if self._floor is grid and not len(self.obstacles) else None)

    def set_keepout(self, keepout: Keepout | None) -> Box | None:
        if (keepout or None) is self.keepout:
            return None
        prepared, self._prepared = self._prepared, None
        self.keepout = keepout or None
        self._zone_cells = prepared[1] if prepared and prepared[0] is keepout else None
        return self.set_map(self.map)

    def prepare(self, keepout: Keepout) -> None:
        """Do the slow part of `set_keepout` beforehand. This alone needs no lock."""
        if keepout:
            grid = self._split(self._ground)
            self._prepared = keepout, (grid.layout, self._cells_to_avoid(keepout, grid))

    def cover(self, points: Points) -> Box | None:
        """If unknown space is allowed, let it go on past the map's edge and round these points."""
        if not self._allow_unknown:
            return None
        points = (points[:, None] + self._robot.comfortable * CORNERS).reshape(-1, 2)
        inside = _on(self.map, self.map.world_to_cells(points)).all()
        if inside and not len(self._wanted):
            return None
        self._wanted = points[:0] if inside else points
        return self.set_map(self.map)

    def set_obstacles(self, points: Points) -> Box | None:
        """After the first obstacle, the time taken does not depend on the size of the map."""
        if np.array_equal(points, self.obstacles):
            return None
        old, self.obstacles, grid = self.obstacles, points, self.grid
        parts = grid.shape[0] // self._floor.shape[0]
        if grid is self._floor or (parts > 1 and not len(points)):
            return self._rebuild(None)
        gone, new = self._cells(grid, old), self._cells(grid, points)
        touched = np.hstack((gone, new))
        before = grid.occupancy[tuple(touched)]
        grid.occupancy[tuple(gone)] = self._floor.occupancy[tuple(gone // parts)]
        grid.occupancy[tuple(new)] = OCCUPIED
        rows, cols = touched[:, grid.occupancy[tuple(touched)] != before].tolist()
        if not rows:
            return None
        box = slice(min(rows), max(rows) + 1), slice(min(cols), max(cols) + 1)
        self.clearance.update(grid, box)
        self.version += 1
        return box

    def has_walls_in_view(self, pose: Pose, reach: float) -> bool:
        """Whether the map has a wall within `reach` in at least a tenth of all directions."""
        grid = self.map
        ranges = np.arange(0, min(reach, FARTHEST_VIEW), grid.resolution / 2)
        samples = complex(pose.x, pose.y) + np.outer(VIEW_RAYS, ranges)
        cells = grid.world_to_cells(as_xy(samples))
        on_map = _on(grid, cells)
        walls = np.zeros(len(cells), bool)
        walls[on_map] = grid.occupancy[tuple(cells[on_map].T)] >= BLOCKED_FROM
        return bool(walls.reshape(samples.shape).any(axis=1).mean() >= 0.1)

    def overlaps_zone(self, place: Pose | Goal, radius: float = 0.0) -> bool:
        """Whether a zone is nearer than `radius`, by default the robot's, and than any wall."""
        radius = radius or self._robot.radius
        if not self.keepout or (room := self.clearance.at(place.x, place.y, radius)) == radius:
            return False
        solid = Clearance(self.near(place, 2 * radius, zones=False))
        return solid.at(place.x, place.y, radius) > room + 1e-6

    def near(self, place: Pose | Goal, reach: float, zones: bool) -> Grid:
        """The part of `grid` within `reach` of a place, as free and blocked cells."""
        grid, size = self.grid, self.grid.resolution
        row, col = grid.world_to_cells([place[:2]])[0].clip(0, np.subtract(grid.shape, 1)).tolist()
        cell = slice(row, row + 1), slice(col, col + 1)
        rows, cols = box = grow_box(cell, math.ceil(reach / size), grid.shape)
        corner = Pose(cols.start * size, (grid.shape[0] - rows.stop) * size)
        part = Grid(grid.occupancy[box].copy(), size, grid.origin.compose(corner))
        if not zones:
            parts = grid.shape[0] // self._ground.shape[0]
            part.occupancy[:] = self._ground.occupancy[tuple(at // parts for at in np.ogrid[box])]
            part.occupancy[tuple(self._cells(part, self.obstacles))] = OCCUPIED
        return Grid.from_array(part.blocked(self._allow_unknown), size, part.origin)

    def _copy_in(self, box: Box) -> Box:
        """Copy only `box` of a map that has been changed in place, as ours is at every scan."""
        if self._zone_cells:
            is_zone = self._zone_cells[1][box]
            self._floor.occupancy[box] = np.where(is_zone, OCCUPIED, self.map.occupancy[box])
        self.grid.occupancy[box] = self._floor.occupancy[box]
        self.grid.occupancy[tuple(self._cells(self.grid, self.obstacles))] = OCCUPIED
        self.clearance.update(self.grid, box)
        self.version += 1
        return box

    def _rebuild(self, box: Box | None) -> Box | None:
        old, self.grid = self.grid, self._overlaid()
        if not self.grid.same_layout(old):
            self.clearance = Clearance(self.grid, self._allow_unknown)
            box = slice(0, self.grid.shape[0]), slice(0, self.grid.shape[1])
        elif box := box or self.grid.changed_box(old):
            self.clearance.update(self.grid, box)
        self.version += box is not None
        return box

    def _overlaid(self) -> Grid:
        if not len(self.obstacles):
            return self._floor
        grid = self._split(self._floor)
        grid.occupancy[tuple(self._cells(grid, self.obstacles))] = OCCUPIED
        return grid

    def _with_zones(self, ground: Grid) -> Grid:
        if not self.keepout:
            return ground
        grid = self._split(ground)
        if not (self._zone_cells and self._zone_cells[0] == grid.layout):
            self._zone_cells = grid.layout, self._cells_to_avoid(self.keepout, grid)
        np.putmask(grid.occupancy, self._zone_cells[1], OCCUPIED)
        return grid

    def _cells_to_avoid(self, keepout: Keepout, grid: Grid) -> NDArray[np.bool_]:
        """The zones with their margin. A mask may repeat the map's walls, which get none."""
        cells = keepout.cells_on(grid)
        if keepout.is_exact:
            return cells
        margin = max(min(ZONE_MARGIN, 0.4 * self._robot.radius) / grid.resolution, 1)
        painted = cells & ~grid.blocked(allow_unknown=True)
        return cells | inflate(painted, margin + 0.5, to_edge=False)

    def _split(self, grid: Grid) -> Grid:
        """A copy to draw on, in smaller cells if the grid's are large."""
        parts, cells = split_factor(grid, self._robot), grid.occupancy
        cells = cells.repeat(parts, axis=1).repeat(parts, axis=0) if parts > 1 else cells.copy()
        return replace(grid, occupancy=cells, resolution=grid.resolution / parts)

    @staticmethod
    def _cells(grid: Grid, points: Points) -> NDArray[np.int64]:
        """The rows and the columns of those points that are on the grid."""
        cells = grid.world_to_cells(points)
        return cells[_on(grid, cells)].T


def _on(grid: Grid, cells: NDArray[np.int64]) -> NDArray[np.bool_]:
    return np.asarray(((cells >= 0) & (cells < grid.shape)).all(axis=1))


def _extended(grid: Grid, points: Points) -> Grid:
    """The map with unknown cells added as far as the points, unless that makes too many."""
    cells = grid.world_to_cells(points)
    if _on(grid, cells).all():
        return grid
    border = math.ceil(BORDER / grid.resolution)
    beyond = np.concatenate((-cells.min(axis=0), cells.max(axis=0) + 1 - grid.shape))
    top, left, bottom, right = np.where(beyond > 0, beyond + border, 0).tolist()
    if (grid.shape[0] + top + bottom) * (grid.shape[1] + left + right) > MOST_CELLS:
        return grid
    occupancy = np.pad(grid.occupancy, ((top, bottom), (left, right)), constant_values=UNKNOWN)
    origin = grid.origin.compose(Pose(-left * grid.resolution, -bottom * grid.resolution))
    return Grid(occupancy, grid.resolution, origin)
