"""Builds a robot's map as it drives, and shows it to the navigator as an ordinary grid."""

from __future__ import annotations

import copy
import math
from array import array
from collections import deque
from collections.abc import Sequence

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
LATEST = 10  # scans that are kept
# The most cells in the grid, by how many of the occupancy's are shown as one, each way. Large cells
# shut narrow gaps, so each step is put off for longer.
MOST_CELLS = {1: 4_000_000, 2: 6_000_000, 4: 12_000_000, COARSEST: 16_000_000}


class Mapper:
    """`occupancy` holds all that has been seen, and `grid` shows it.

    `grid` is changed in place, and replaced by a larger one before the rays reach its edge. When
    that would have too many cells, they are made twice as large.

    Attributes:
        seen: clearance from all that is not known to be free.
        drawn_at: the stamp, x, y and yaw of each scan on this map, in a row.
        latest: the last few scans, with their poses.
    """

    def __init__(self, robot: Robot, pose: Pose) -> None:
        size = float(f"{robot.radius / CELLS_PER_RADIUS:.1g}")
        self.occupancy = Occupancy(size, robot.radius)
        row, col = round(pose.y / size), round(pose.x / size)
        self._area = Area(row, row, col, col).grown(FIRST_REACH).rounded_out(COARSEST)
        self._factor = 1
        self.drawn_at = array("d")
        self.latest: deque[tuple[Scan, Pose]] = deque(maxlen=LATEST)
        self._use(self.occupancy.blank_grid(self._area, self._factor))

    def update(self, scan: Scan, pose: Pose) -> Box | None:
        """Enter a cleaned scan. Returns the box that holds every change to the walls, if any.

        Raises NavigationError.
        """
        old = self.grid
        model = EXACT if is_exact(scan, self.occupancy.size) else LIVE
        change = self.occupancy.add(scan, pose, model)
        self.drawn_at.extend((scan.stamp, *pose))
        self.latest.append((scan, pose))
        self._cover(change.area)
        if change.anything:
            part = change.anything.rounded_out(self._factor)
            box = self._box(part)
            cells = pooled(change.cells[part.within(change.area)], self._factor)
            self.grid.occupancy[box] = cells[::-1]
            self.seen.update(self.grid, box)
        changed = change.walls if self.grid is old else self._area
        return changed and self._box(changed.rounded_out(self._factor))

    def with_occupancy(self, occupancy: Occupancy, scans: Sequence[tuple[Scan, Pose]]) -> Mapper:
        """A mapper that goes on from another drawing of this map, made of `scans`.

        Its grid has this one's layout if that is large enough. Raises NavigationError.
        """
        other = copy.copy(self)
        other.occupancy, other.latest = occupancy, deque(maxlen=LATEST)
        other.drawn_at = array("d", (n for scan, pose in scans for n in (scan.stamp, *pose)))
        other._area, other._factor = _layout(other._area, occupancy.area or other._area)
        other._use(occupancy.grid(other._area, other._factor))
        return other

    def _use(self, grid: Grid) -> None:
        self.grid, self.seen = grid, Clearance(grid)

    def _box(self, area: Area) -> Box:
        """An area's place in `grid`, whose rows count downwards."""
        (rows, cols), height = area.within(self._area, self._factor), self.grid.shape[0]
        return slice(height - rows.stop, height - rows.start), cols

    def _cover(self, wanted: Area) -> None:
        area, factor = _layout(self._area, wanted.grown(MARGIN))
        if area != self._area:
            grid = self.occupancy.blank_grid(area, factor)
            cells = pooled(self.grid.occupancy[::-1], factor // self._factor)
            grid.occupancy[::-1][self._area.within(area, factor)] = cells
            self._area, self._factor = area, factor
            self._use(grid)


def _layout(old: Area, wanted: Area) -> tuple[Area, int]:
    """The grid's next area, and how many cells each way it shows as one.

    A side that is too short grows by a third more than it must, so that this is rare; or by less,
    if that keeps the cells small.
    """
    rows, cols = old.shape
    edges = list(zip(old.union(wanted), old, (-rows, rows, -cols, cols), strict=True))
    for factor, most in MOST_CELLS.items():
        for parts in (3, 16):
            area = Area(*(new + side // parts * (new != was) for new, was, side in edges))
            if math.prod((area := area.rounded_out(COARSEST)).shape) <= most * factor**2:
                return area, factor
    raise NavigationError(Failure.MAP_TOO_LARGE, "the explored area is too large to map")
