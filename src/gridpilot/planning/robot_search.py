"""Finds a path between two exact positions for a robot of some size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np

from gridpilot.costmap.costmap import Costmap
from gridpilot.errors import NoPath, SearchFailed
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Points, Pose, as_xy
from gridpilot.grid.grid import UNKNOWN, Box, Cell, Grid, box_of
from gridpilot.grid.inflation import inflate
from gridpilot.planning.lazy_planner import LazyPlanner
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.planning.polyline import subdivide
from gridpilot.planning.way_out import ways_out
from gridpilot.robot.model import Robot
from gridpilot.search.planner import Planner
from gridpilot.search.settings import SearchSettings

MOST_HALVED_CELLS = 4_200_000  # the largest floor that is searched again at half its cell size
MOST_GOAL_CELLS = 1000  # the farthest that a goal is moved, whatever the tolerance
ENTRIES_TRIED = 200  # cells near a start or a goal, for one that can be reached from it
# The algorithms that find a shortest path. Another's path is shown as it is, with no second try.
SHORTEST = "auto", "bfs", "iddfs", "ucs", "bidirectional", "astar", "jps"
DETOUR = 0.1, 4  # a roomier way may be longer by this share, plus so many robot radii
LONG_DETOUR = 2, 12  # a tight way is taken if the other is so many times as long, plus radii
SIDESTEPS = np.array([-0.7, -0.45, -0.2, 0.2, 0.45, 0.7])  # shares of `Robot.roomy`


class RobotSearch:
    """Tries up to three grid searches, each of which is built when it is first needed.

    The first keeps the `wanted` clearance from walls, and the second the least that is allowed.
    The third has cells of half the size, since the middle of a gap may lie between two centres.
    A fourth looks for a way round the narrow gaps of the route that was found.
    """

    def __init__(
        self, costmap: Costmap, robot: Robot, search: SearchSettings, wanted: float
    ) -> None:
        self._costmap, self._robot, self._search, self._wanted = costmap, robot, search, wanted
        self._grid, self._clearance = costmap.grid, costmap.clearance
        self._planners: dict[float, LazyPlanner] = {}
        self._halved: Planner | None = None
        self._planner(wanted)

    def update(self, box: Box) -> None:
        """Take in a change to the costmap that has left its layout as it was."""
        self._grid, self._halved = self._costmap.grid, None
        for planner in self._planners.values():
            planner.update(self._grid, box)

    def find(self, start: Pose, goal: Goal, tolerance: float, trace: bool = False) -> CellPath:
        """Raises NavigationError."""
        if not (goal.is_finite and Goal(*start).is_finite):
            raise NavigationError(
                Failure.INVALID_GOAL, "the start or the goal holds NaN or infinity"
            )
        if not tolerance >= 0:
            reason = f"the tolerance must be 0 or more, not {tolerance:g}"
            raise NavigationError(Failure.INVALID_GOAL, reason)
        ways = ways_out(self._costmap, self._robot, start)
        if not ways and self._clearance.at(start.x, start.y, self._robot.radius) == 0:
            raise NavigationError(Failure.INVALID_START, f"the robot at {self._describe(start)}")
        goal, note = self._usable(goal, tolerance)
        for way in ways:  # the nearest may end on the wrong side of the zone
            try:
                path = self._find(Pose(*way[-1]), goal, trace)
                return replace(path, points=np.vstack((way, path.points)), note=note)
            except NavigationError:
                if way is ways[-1]:
                    raise
        return replace(self._find(start, goal, trace), note=note)

    def _find(self, start: Pose, goal: Goal, trace: bool) -> CellPath:
        first_failure = None
        for planner in self._searches():
            try:
                if path := self._path(planner, start, goal, trace):
                    path = self._without_long_detour(path, planner, start, goal, trace)
                    return self._roomier(path, start, goal, trace) or path
            except NoPath as error:
                first_failure = first_failure or error
            except SearchFailed as error:  # out of tries
                raise NavigationError(Failure.NO_PATH, str(error)) from error
        reason = f"no path to the goal for a robot {2 * self._robot.radius:.3g} m across"
        reason += " that stays out of the keep-out zones" if self._costmap.keepout else ""
        raise NavigationError(Failure.NO_PATH, reason) from first_failure

    def _path(self, planner: Planner, start: Pose, goal: Goal, trace: bool) -> CellPath | None:
        """None if the robot cannot get onto this planner's cells. Raises SearchFailed."""
        first, last = self._entry(planner, start), self._entry(planner, goal)
        if first is None or last is None:
            return None
        route = planner.plan(first, last, trace=trace)
        points = planner.grid.cells_to_world(route.corners)
        if np.hypot(*(points[-1] - goal[:2])) < 1e-6:
            points = points[:-1]
        return CellPath(np.vstack((points, goal[:2])), goal.yaw, Shaping.STRAIGHTEN, route=route)

    def _without_long_detour(
        self, path: CellPath, planner: Planner, start: Pose, goal: Goal, trace: bool
    ) -> CellPath:
        """An obstacle looks thicker than it is, so a tight way past it beats a far longer one."""
        enough = (path.length - LONG_DETOUR[1] * self._robot.radius) / LONG_DETOUR[0]
        is_worth_a_try = len(self._costmap.obstacles) and start.distance(goal) < enough
        if is_worth_a_try and self._search.algorithm in SHORTEST:
            for tighter in self._searches():
                with suppress(SearchFailed):
                    other = tighter is not planner and self._path(tighter, start, goal, trace)
                    if other and other.length < enough:
                        return other
        return path

    def _roomier(self, path: CellPath, start: Pose, goal: Goal, trace: bool) -> CellPath | None:
        """If a shortest path goes through a narrow gap: a way round it that is not much longer."""
        robot = self._robot
        is_wanted = self._wanted >= robot.comfortable and self._search.algorithm in SHORTEST
        if not (is_wanted and self._has_narrow_gap(path.points)):
            return None
        try:
            other = self._path(self._planner(robot.roomy), start, goal, trace)
        except SearchFailed:
            return None
        longest = (1 + DETOUR[0]) * path.length + DETOUR[1] * robot.radius
        return other if other and other.length < longest else None

    def _has_narrow_gap(self, line: Points) -> bool:
        """Whether the line passes a place that is short of room even a step to either side."""
        roomy = self._robot.roomy
        points = subdivide(line, self._robot.radius)[2:-2]
        near = self._clearance.along(points[:-1], roomy) < roomy
        places = points.view(np.complex128).ravel()
        sideways = 1j * np.exp(1j * np.angle(np.diff(places)[near]))
        beside = places[:-1][near, None] + np.outer(sideways, SIDESTEPS * roomy)
        room = self._clearance.along(as_xy(beside), roomy).reshape(beside.shape)
        return bool((room.max(axis=1) < roomy - 1e-9).any())

    def _searches(self) -> Iterator[Planner]:
        yield self._planner(self._wanted)
        yield self._planner(self._robot.tight)
        if self._halved is None and (halved := self._halve()):
            self._halved = Planner(halved, **asdict(self._search))
        if self._halved:
            yield self._halved

    def _planner(self, radius: float) -> Planner:
        if radius not in self._planners:
            planner = Planner(self._grid, radius=radius, **asdict(self._search))
            self._planners[radius] = LazyPlanner(planner)
        return self._planners[radius].get()

    def _halve(self) -> Grid | None:
        """A grid whose cells are the floor's centres, edges and corners, free where the robot fits.

        The point of a wall that is nearest to a centre, an edge's middle or a corner is itself
        one of those three, so distances measured on this grid are exact.
        """
        grid = self._grid
        blocked = grid.blocked(self._search.allow_unknown)
        box = box_of(~blocked)
        if box is None or (floor := blocked[box]).size > MOST_HALVED_CELLS:
            return None
        walls = np.pad(floor.repeat(2, axis=0).repeat(2, axis=1), 1, constant_values=True)
        walls = walls[1:] | walls[:-1]
        walls = walls[:, 1:] | walls[:, :-1]
        half = grid.resolution / 2
        corner = grid.cell_to_world(box[0].stop - 0.25, box[1].start - 0.75)
        too_near = inflate(walls, self._robot.tight / half, to_edge=False)
        return Grid.from_array(too_near, half, (*corner, grid.origin.yaw))

    def _entry(self, planner: Planner, place: Pose | Goal) -> Cell | None:
        """The nearest passable cell that can be reached from a place in a straight line."""
        grid = planner.grid
        for cells in _cells_around(grid, place, 2 * self._robot.comfortable + grid.resolution):
            passable = cells[planner.passable(cells)][:ENTRIES_TRIED]
            for (row, col), centre in zip(
                passable.tolist(), grid.cells_to_world(passable), strict=True
            ):
                if self._clearance.first_blocked((place[:2], centre), self._robot.safe) is None:
                    return row, col
        return None

    def _usable(self, goal: Goal, tolerance: float) -> tuple[Goal, str]:
        """The goal, moved by up to `tolerance` if the robot cannot stand on it, and a note."""
        need = self._robot.tight
        if self._clearance.at(goal.x, goal.y, 2 * need) >= need:
            return goal, ""
        problem = f"the goal {self._describe(goal)}"
        # Look nearby first, so that a large tolerance costs no more than it must.
        farthest = min(tolerance, MOST_GOAL_CELLS * self._grid.resolution)
        for reach in (farthest / 64, farthest / 8, farthest) if farthest > 0 else ():
            places = goal[:2] + _square(reach, min(self._grid.resolution, farthest / 4))
            moves = np.hypot(*(places - goal[:2]).T)
            moves[self._clearance.along(places, 2 * need) < need] = math.inf
            if moves[best := moves.argmin()] <= reach:
                x, y = places[best].tolist()
                return Goal(x, y, goal.yaw), f"{problem}; it was moved by {moves[best]:.3f} m"
        raise NavigationError(Failure.INVALID_GOAL, problem)

    def _describe(self, place: Pose | Goal) -> str:
        """What is wrong with a place."""
        cell = self._grid.world_to_cell(place.x, place.y)
        where = f"({round(place.x, 2):g}, {round(place.y, 2):g})"
        if not self._grid.contains(*cell):
            return f"{where} is off the map"
        what, room = "a wall", self._clearance.at(place.x, place.y, self._robot.tight)
        keepout = self._costmap.keepout
        if keepout and self._costmap.overlaps_zone(place, self._robot.tight):
            what, room = "a keep-out zone", keepout.distances(np.array([place[:2]]), 1.0).item()
        if room:
            size = 2 * self._robot.radius
            return f"{where} is {room:.3f} m from {what}, too near for a robot {size:.3g} m across"
        if self._grid.occupancy[cell] == UNKNOWN:
            return f"{where} is in unknown space"
        return f"{where} is in {what}"


def _square(reach: float, step: float) -> np.ndarray:
    """Offsets `step` apart, that fill a square from -reach to reach."""
    steps = math.ceil(reach / step)
    return (np.indices((2 * steps + 1,) * 2).reshape(2, -1).T - steps) * step


def _cells_around(grid: Grid, place: Pose | Goal, reach: float) -> Iterator[np.ndarray]:
    """The cell of a place, which mostly does; then all those within `reach`, the nearest first."""
    yield (own := np.array([grid.world_to_cell(place.x, place.y)]))
    cells = own + _square(reach / grid.resolution, 1)
    yield cells[np.hypot(*(grid.cells_to_world(cells) - place[:2]).T).argsort(kind="stable")]
