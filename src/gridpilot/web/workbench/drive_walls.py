"""Walls that are dropped into a drive's true world, which the robot's map knows nothing of."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridpilot.control.tracker import UNTRIED_PACE
from gridpilot.errors import BadInput
from gridpilot.geometry import as_xy
from gridpilot.grid.grid import BLOCKED_FROM, OCCUPIED
from gridpilot.grid.maze_cells import MazeCells
from gridpilot.grid.scale import CORRIDOR
from gridpilot.sim.loop import Loop

Wall = NDArray[np.int64]  # (n, 2) cells

MOST_WALLS, MOST_CELLS = 100, 200_000  # in all
REACH = 6  # radii of the robot to each side of a tap, within which a wall looks for its ends
THICKNESS = 0.6  # radii, on a map whose cells are smaller than that
THICKEST = 12  # cells
MOST_TRIED = 200  # places along the path, a radius apart, for a wall ahead
REACTION_TIME = 0.05  # s from a scan to the command that it causes, at most


class DroppedWalls:
    """Places are complex numbers, x + iy, in metres. Nothing here may run during a tick."""

    def __init__(self, loop: Loop) -> None:
        self._simulator, self._navigator = loop.simulator, loop.navigator
        self._robot = loop.scenario.robot
        self.grid = loop.simulator.grid  # without the dropped walls
        self.walls: list[Wall] = []
        self.has_changed = False  # whether the world has ever had one

    def drop_line(self, start: complex, end: complex) -> None:
        """Raises BadInput, as every drop does, if the wall cannot stand there."""
        self._drop(self._line(start, end))

    def drop_at(self, place: complex) -> None:
        self._drop(self._across(place))

    def drop_ahead(self) -> None:
        """Across the path, at the first place where the robot has time to see it and to turn."""
        if not (trajectory := self._navigator.trajectory):
            raise BadInput("the robot has no path now to drop a wall on")
        places = trajectory.points @ (1, 1j)
        along = np.append(0, np.cumsum(np.abs(np.diff(places))))
        begin = along[np.abs(places - complex(*self._simulator.pose[:2])).argmin()]
        step, end = self._robot.radius, along[-1] - 2 * self._robot.radius
        for distance in np.arange(begin, end, step)[:MOST_TRIED]:
            here, ahead = np.interp([distance, distance + step], along, places)
            wall = self._across(here, ahead - here)
            if self._gap(wall) > self._stopping_distance() + 2 * step:
                self._drop(wall)
                return
        raise BadInput("the robot is too near the end of its path for a wall to fit before it")

    def remove_at(self, place: complex, reach: float) -> bool:
        """Take out the nearest wall, if one is within `reach`."""
        gaps = [self._distance(wall, place) for wall in self.walls]
        if not gaps or min(gaps) > reach:
            return False
        del self.walls[int(np.argmin(gaps))]
        self._apply()
        return True

    def clear(self) -> None:
        self.walls = []
        self._apply()

    def take_over(self, other: DroppedWalls) -> None:
        """Keep an earlier drive's walls if its world was the same, except any by the start."""
        if (
            other.walls
            and self.grid.same_layout(other.grid)
            and not self.grid.changed_box(other.grid)
        ):
            self.walls = [w for w in other.walls if self._gap(w) >= self._stopping_distance()]
            self._apply()

    def outlines(self) -> NDArray[np.float64]:
        """(n, 4, 2) corners of rectangles that cover the walls, one for each run along a row."""
        cells = np.unique(np.concatenate([np.empty((0, 2), int), *self.walls]), axis=0)
        is_apart = (np.diff(cells, axis=0) != (0, 1)).any(axis=1)
        firsts = cells[np.append(True, is_apart)[: len(cells)]]
        lasts = cells[np.append(is_apart, True)[: len(cells)]]
        up_right = np.array((-0.5, 0.5))
        corners = firsts - 0.5, lasts + up_right, lasts + 0.5, firsts - up_right
        return self.grid.cells_to_world(np.stack(corners, axis=1)).reshape(-1, 4, 2)

    def _drop(self, wall: Wall) -> None:
        if len(self.walls) >= MOST_WALLS:
            raise BadInput(f"a drive has at most {MOST_WALLS} dropped walls; remove some first")
        if len(wall) + sum(map(len, self.walls)) > MOST_CELLS:
            raise BadInput(f"dropped walls may cover {MOST_CELLS:,} cells; remove some first")
        if not len(wall):
            raise BadInput("there is no floor there; drop the wall on open floor")
        if (gap := self._gap(wall)) <= 0:
            raise BadInput("a wall cannot be dropped on the robot")
        if gap < (needed := self._stopping_distance()):
            raise BadInput(
                f"the robot could not stop in time; drop the wall at least {needed:.2f} m from it"
            )
        self.walls.append(wall)
        self._apply()

    def _apply(self) -> None:
        occupancy = self.grid.occupancy.copy()
        self.has_changed |= bool(self.walls)
        for wall in self.walls:
            occupancy[tuple(wall.T)] = OCCUPIED
        self._simulator.set_map(replace(self.grid, occupancy=occupancy))

    def _stopping_distance(self) -> float:
        """How far the robot may go before a scan has shown it a new wall, and it has braked."""
        robot, flaws = self._robot, self._simulator.settings
        seeing = 2 / robot.lidar_rate + flaws.scan_delay
        delay = seeing + REACTION_TIME + flaws.delay + 2 * flaws.lag
        speed, top = self._simulator.velocity.speed, robot.max_speed
        if trajectory := self._navigator.trajectory:
            top = min(top, float(trajectory.limit.max()))
        elif not self._simulator.distance:
            top = min(top, UNTRIED_PACE * robot.radius)
        speed = max(speed, min(speed + robot.max_accel * delay, top))
        return speed * delay + robot.braking_distance(speed) + robot.comfortable - robot.radius

    def _gap(self, wall: Wall) -> float:
        """From the robot's body; an empty wall counts as touching it."""
        here = complex(*self._simulator.pose[:2])
        return self._distance(wall, here) - self._robot.radius if len(wall) else 0.0

    def _distance(self, wall: Wall, place: complex) -> float:
        centres = self.grid.cells_to_world(wall) @ (1, 1j)
        offsets = as_xy((centres - place) * np.exp(-1j * self.grid.origin.yaw))
        return float(np.hypot(*(np.abs(offsets) - self.grid.resolution / 2).clip(min=0).T).min())

    def _across(self, place: complex, way: complex = 0j) -> Wall:
        """The wall that shuts the passage at a place, across `way` if that is given."""
        grid, cell = self.grid, np.array(self.grid.world_to_cell(place.real, place.imag))
        if MazeCells(grid).has_thin_walls:
            return self._between_posts(cell)
        if grid.resolution >= 2 * self._robot.radius or not self._is_floor(cell[None])[0]:
            return self._floor(cell[None])
        turns = np.exp(1j * (grid.origin.yaw + np.arange(4) * math.pi / 4))
        if way:  # the two directions that are most nearly across it
            turns = turns[np.argsort(np.abs((turns / way).real))[:2]]
        spans = [(self._end(place, -turn), self._end(place, turn)) for turn in turns]
        return self._line(*min(spans, key=lambda span: round(abs(span[1] - span[0]), 6)))

    def _between_posts(self, cell: NDArray[np.int64]) -> Wall:
        """In a contest maze, the open side of a room that is nearest to this cell of the raster."""
        span = CORRIDOR + 1
        inside, corner = np.arange(1, span), cell // span * span
        sides = [np.column_stack((np.full(CORRIDOR, edge), inside)) for edge in (0, span)]
        sides += [side[:, ::-1] for side in sides]
        walls = [wall for side in sides if len(wall := self._floor(corner + side))]
        return min(walls, key=lambda w: np.hypot(*(w.mean(axis=0) - cell)), default=sides[0][:0])

    def _end(self, place: complex, direction: complex) -> complex:
        """Where the floor ends in this direction, or else `REACH` away."""
        steps = np.arange(0, REACH * self._robot.radius, self.grid.resolution / 2)
        places = place + steps * direction
        is_floor = self._is_floor(self.grid.world_to_cells(as_xy(places)))
        return complex(places[-1 if is_floor.all() else is_floor.argmin()])

    def _line(self, start: complex, end: complex) -> Wall:
        """The floor along a line, with no gap at a corner that a beam could slip through."""
        grid = self.grid
        count = min(math.ceil(2 * abs(end - start) / grid.resolution), 8 * max(grid.shape)) + 1
        cells = grid.world_to_cells(as_xy(np.linspace(start, end, count, dtype=np.complex128)))
        cells = np.concatenate((cells, np.column_stack((cells[1:, 0], cells[:-1, 1]))))
        width = min(max(round(THICKNESS * self._robot.radius / grid.resolution), 1), THICKEST)
        pen = np.argwhere(np.ones((width, width))) - (width - 1) // 2
        return self._floor((np.unique(cells, axis=0)[:, None] + pen).reshape(-1, 2))

    def _floor(self, cells: Wall) -> Wall:
        return np.unique(cells[self._is_floor(cells)], axis=0)

    def _is_floor(self, cells: Wall) -> NDArray[np.bool_]:
        is_on_map = np.all((cells >= 0) & (cells < self.grid.shape), axis=1)
        values = self.grid.occupancy[tuple((cells * is_on_map[:, None]).T)]
        return is_on_map & (values >= 0) & (values < BLOCKED_FROM)
