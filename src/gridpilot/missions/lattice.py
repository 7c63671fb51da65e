"""The built map read as a maze: cells a pitch apart, and the doorways between them."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from gridpilot.costmap.costmap import Costmap
from gridpilot.geometry import Goal, Points, Pose
from gridpilot.grid.grid import OCCUPIED, UNKNOWN, Cell, Grid, box_of
from gridpilot.robot.model import Robot

Room = tuple[int, int]  # a maze cell, counted east and north from the anchor
RING = 3  # unseen rooms kept on each side, so that a way round what is known is left
SAMPLED = 4  # one cell in this many each way tells how far the map is known


class Lattice:
    """A doorway is open until a wall is seen where the robot would pass through it.

    Attributes:
        maze: a thin-walled grid of the rooms in and round what has been seen.
    """

    def __init__(self, costmap: Costmap, robot: Robot, anchor: Pose, pitch: float) -> None:
        self._grid = grid = costmap.map
        self._anchor, self._pitch = np.array(anchor[:2]), pitch
        rows, cols = grid.shape
        corners = (grid.cells_to_world([(rows - 1, 0), (0, cols - 1)]) - self._anchor) / pitch
        known = (grid.cells_to_world(_known_corners(grid)) - self._anchor) / pitch
        self._low = np.ceil(np.maximum(corners[0], np.minimum(known[0], 0) - RING)).astype(int)
        self._high = np.floor(np.minimum(corners[1], np.maximum(known[1], 0) + RING)).astype(int)
        across, up = self._high - self._low + 1
        rooms = self._low + np.indices((across, up)).transpose(2, 1, 0)[::-1]
        self._shares = np.linspace(0, 1, 2 * math.ceil(pitch / robot.radius / 2) + 1)[:, None]

        def shut(starts: np.ndarray, step: Room) -> np.ndarray:
            points = self.centres(starts[:, :, None] + self._shares * step)
            room = costmap.clearance.along(points, 1.01 * robot.tight).reshape(points.shape[:3])
            return room.min(axis=2) < robot.tight

        cells = np.full((2 * up + 1, 2 * across + 1), OCCUPIED, np.int8)
        cells[1::2, 1::2] = 0
        cells[1::2, 2:-1:2] *= shut(rooms[:, :-1], (1, 0))
        cells[2:-1:2, 1::2] *= shut(rooms[1:], (0, 1))
        self.maze = Grid(cells, thin_walls=True)

    def centres(self, rooms: ArrayLike) -> Points:
        return self._anchor + self._pitch * np.asarray(rooms)

    def room_at(self, place: Pose | Goal) -> Room:
        """The room that holds a place, on the map or not."""
        east, north = (np.array(place[:2]) - self._anchor) / self._pitch
        return round(east), round(north)

    def cell(self, room: Room) -> Cell:
        """A room's cell in `maze`; for a room outside it, the nearest cell inside its rim."""
        east, north = room
        if not ((self._low <= room) & (room <= self._high)).all():
            east, north = np.clip(room, self._low + 1, self._high - 1)
        return int(2 * (self._high[1] - north) + 1), int(2 * (east - self._low[0]) + 1)

    def rooms(self, cells: ArrayLike) -> list[Room]:
        rows, cols = np.asarray(cells).T // 2
        easts, norths = self._low[0] + cols, self._high[1] - rows
        return list(zip(easts.tolist(), norths.tolist(), strict=True))

    def is_seen(self, room: Room, neighbour: Room) -> bool:
        """Whether the lidar has looked all the way from a room's centre to the next."""
        points = self.centres(room + self._shares * np.subtract(neighbour, room))
        rows, cols = self._grid.world_to_cells(points).T
        return bool((self._grid.occupancy[rows, cols] != UNKNOWN).all())


def _known_corners(grid: Grid) -> list[Cell]:
    """Roughly, the bottom left and top right cells of all that is known."""
    known = grid.occupancy[::SAMPLED, ::SAMPLED] != UNKNOWN
    down, across = box_of(known) or (slice(0, known.shape[0]), slice(0, known.shape[1]))
    bottom = grid.shape[0] - (known.shape[0] - down.stop) * SAMPLED
    right = grid.shape[1] - (known.shape[1] - across.stop) * SAMPLED
    return [(bottom, across.start * SAMPLED), (down.start * SAMPLED, right)]
