"""The obstacle layer: things that the lidar sees and the map lacks."""

from __future__ import annotations

import numpy as np

from gridpilot.geometry import Points
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Grid
from gridpilot.robot.model import Robot
from gridpilot.sensors.rays import Rays

HEADING_ERROR = 0.04  # rad; a far hit may miss its wall on the map by this much
IDLE_MEMORY = 5.0  # s for which a robot that is not driving remembers what it cannot see


class ObstacleLayer:
    """`points` are the centres of cells, `size` across, in which something was seen.

    A cell is forgotten when beams pass through it. One that is out of sight is kept for the
    rest of the drive, so that the robot does not go to and fro between two shut doors.
    """

    def __init__(self, robot: Robot) -> None:
        self.points: Points = np.empty((0, 2))
        self.size = 0.05
        self.reach = max(2.5, 3 * robot.braking_distance(robot.max_speed) + robot.max_speed)
        self._tolerance = min(0.05, robot.radius / 2)  # m; a hit this near a wall is that wall
        self._seen_at = np.empty(0)

    def set_map(self, grid: Grid, walls: Clearance, parts: int) -> None:
        """Judge hits against this map, whose cells are split into `parts` each way."""
        self._grid, self._walls = grid, walls
        self.size = grid.resolution / parts

    def update(self, rays: Rays, now: float, driving: bool) -> None:
        hits = rays.ends[rays.hit]
        tolerance = self._tolerance + HEADING_ERROR * rays.free[rays.hit] + 3 * rays.noise
        unmapped = hits[self._walls.along(hits, tolerance.max(initial=0) + 0.01) > tolerance]
        if not (len(unmapped) or len(self.points)):
            return
        keep = ~rays.beams().emptied(self.points, self.size)
        if not driving:
            keep &= now - self._seen_at < IDLE_MEMORY
        points = np.vstack((self._cell_centres(unmapped), self.points[keep]))
        times = np.concatenate((np.full(len(unmapped), now), self._seen_at[keep]))
        _, first = np.unique(points.round(6).view(np.complex128), return_index=True)
        self._seen_at = times[first]
        if not np.array_equal(points[first], self.points):
            self.points = points[first]

    def clear(self) -> None:
        self.points, self._seen_at = np.empty((0, 2)), np.empty(0)

    def _cell_centres(self, points: Points) -> Points:
        """The centres of the parts of cells that hold these points."""
        x, y, yaw = self._grid.origin
        turn = np.exp(1j * yaw) * self.size
        local = (points[:, 0] + 1j * points[:, 1] - complex(x, y)) / turn
        centres = (np.floor(local.real) + 1j * np.floor(local.imag) + 0.5 + 0.5j) * turn
        return np.column_stack((centres.real + x, centres.imag + y))
