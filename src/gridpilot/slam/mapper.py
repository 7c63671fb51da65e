"""Builds a robot's map as it drives, and shows it to the navigator as an ordinary grid."""

from __future__ import annotations

import math

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Box, Grid
from gridpilot.robot.model import Robot
from gridpilot.sensors.scan import Scan
from gridpilot.slam.occupancy import COARSEST, EXACT, LIVE, Occupancy, pooled
from gridpilot.slam.rays import is_exact
from gridpilot.slam.tiles import Area

CELLS_PER_RADIUS = 8
FIRST_REACH = 300  # cells round the robot that the first grid has
MARGIN = 5 * CELLS_PER_RADIUS  # cells kept beyond the rays, so that a way round any wall is left
# The most cells in the grid, by how many of the occupancy's are shown as one, each way. Large cells
# shut narrow gaps, so each step is put off for longer.
MOST_CELLS = {1: 4_000_000, 2: 6_000_000, 4: 12_000_000, COARSEST: 16_000_000}


class Mapper:
    """`occupancy` holds all that has been seen, and `grid` shows it.

    `grid` is changed in place, and replaced by a larger one before the rays reach its edge. When
    that would have too many cells, they are made twice as large.

    Attributes:
        seen: clearance from all that is not known to be free.
    """

    def __init__(self, robot: Robot, pose: Pose) -> None:
        size = float(f"{robot.radius / CELLS_PER_RADIUS:.1g}")
        self.occupancy = Occupancy(size, robot.radius)
        row, col = round(pose.y / size), round(pose.x / size)
        self._area = Area(row, row, col, col).grown(FIRST_REACH).rounded_out(COARSEST)
        self._factor = 1
        self._use(self.occupancy.blank_grid(self._area, self._factor))

    def update(self, scan: Scan, pose: Pose) -> Box | None:
        """Enter a cleaned scan. Returns the box that holds every change to the walls, if any.

        Raises NavigationError.
        """
        old = self.grid
        model = EXACT if is_exact(scan, self.occupancy.size) else LIVE
        change = self.occupancy.add(scan, pose, model)
        self._cover(change.area)
        if change.anything:
            part = change.anything.rounded_out(self._factor)
            box = self._box(part)
            cells = pooled(change.cells[part.within(change.area)], self._factor)
            self.grid.occupancy[box] = cells[::-1]
            self.seen.update(self.grid, box)
        changed = change.walls if self.grid is old else self._area
        return changed and self._box(changed.rounded_out(self._factor))

    def _use(self, grid: Grid) -> None:
        self.grid, self.seen = grid, Clearance(grid)

    def _box(self, area: Area) -> Box:
        """An area's place in `grid`, whose rows count downwards."""
        (rows, cols), height = area.within(self._area, self._factor), self.grid.shape[0]
        return slice(height - rows.stop, height - rows.start), cols

    def _cover(self, wanted: Area) -> None:
        """Enlarge the grid if need be: by a third on each side that is short, to make that rare."""
        old = self._area
        needed = old.union(wanted.grown(MARGIN))
        if needed == old:
            return
        rows, cols = old.shape
        steps = -(rows // 3), rows // 3, -(cols // 3), cols // 3
        edges = zip(needed, old, steps, strict=True)
        area = Area(*(new + step * (new != was) for new, was, step in edges)).rounded_out(COARSEST)
        count = math.prod(area.shape)
        factor = next((each for each, most in MOST_CELLS.items() if count <= most * each**2), 0)
        if not factor:
            raise NavigationError(Failure.MAP_TOO_LARGE, "the explored area is too large to map")
        grid = self.occupancy.blank_grid(area, factor)
        cells = pooled(self.grid.occupancy[::-1], factor // self._factor)
        grid.occupancy[::-1][old.within(area, factor)] = cells
        self._area, self._factor = area, factor
        self._use(grid)
