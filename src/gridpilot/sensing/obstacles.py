"""Things that the lidar sees and the map lacks."""

from __future__ import annotations

import numpy as np

from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Grid
from gridpilot.motion.lines import Line
from gridpilot.motion.robot import Robot
from gridpilot.sensing.sweep import Sweep

HEADING_DOUBT = 0.04  # rad; a far hit may miss its wall on the map by this much
IDLE_MEMORY = 5.0  # s for which a robot that is not driving remembers what it cannot see


class Obstacles:
    """`points` are the centres of cells, `size` across, in which something was seen.

    A cell is forgotten when beams pass through it. One that is out of sight is kept for the
    rest of the drive, so that the robot does not go to and fro between two shut doors.
    """

    def __init__(self, robot: Robot) -> None:
        self.points: Line = np.empty((0, 2))
        self.size = 0.05
        self.reach = max(2.5, 3 * robot.braking_distance(robot.max_speed) + robot.max_speed)
        self._doubt = min(0.05, robot.radius / 2)
        self._seen_at = np.empty(0)

    def set_map(self, grid: Grid, walls: Clearance, parts: int) -> None:
        """Judge hits against this map, whose cells are split into `parts` each way."""
        self._grid, self._walls = grid, walls
        self.size = grid.resolution / parts

    def update(self, sweep: Sweep, now: float, driving: bool) -> None:
        hits = sweep.ends[sweep.hit]
        doubt = self._doubt + HEADING_DOUBT * sweep.free[sweep.hit] + 3 * sweep.noise
        strange = hits[self._walls.along(hits, doubt.max(initial=0) + 0.01) > doubt]
        if not (len(strange) or len(self.points)):
            return
        keep = ~sweep.beams().emptied(self.points, self.size)
        if not driving:
            keep &= now - self._seen_at < IDLE_MEMORY
        points = np.vstack((self._snapped(strange), self.points[keep]))
        times = np.concatenate((np.full(len(strange), now), self._seen_at[keep]))
        _, first = np.unique(points.round(6).view(np.complex128), return_index=True)
        self._seen_at = times[first]
        if not np.array_equal(points[first], self.points):
            self.points = points[first]

    def clear(self) -> None:
        self.points, self._seen_at = np.empty((0, 2)), np.empty(0)

    def _snapped(self, points: Line) -> Line:
        """The centres of the parts of cells that hold these points."""
        x, y, yaw = self._grid.origin
        turn = np.exp(1j * yaw) * self.size
        local = (points[:, 0] + 1j * points[:, 1] - complex(x, y)) / turn
        centres = (np.floor(local.real) + 1j * np.floor(local.imag) + 0.5 + 0.5j) * turn
        return np.column_stack((centres.real + x, centres.imag + y))
