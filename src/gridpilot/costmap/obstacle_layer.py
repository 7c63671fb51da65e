"""The obstacle layer: things that the lidar or the bumper has found and the map lacks."""

from __future__ import annotations

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from gridpilot.costmap.costmap import split_factor
from gridpilot.costmap.local_view import LocalView
from gridpilot.geometry import ComplexPoints, Points, Pose, as_xy
from gridpilot.grid.clearance import Clearance
from gridpilot.grid.grid import Grid
from gridpilot.localization.localizers import Anchor
from gridpilot.robot.model import Robot

HEADING_ERROR = 0.03  # rad; a far echo may miss its wall on the map by this much
MOST_EVIDENCE = 3  # scans that must see through a well-known mark; beams can miss a thin leg
GLIMPSE = 1.0  # s; what was seen for no longer may have been someone passing
GLIMPSE_MEMORY, IDLE_MEMORY = 3.0, 5.0  # s for which such a mark, or any while idle, is kept unseen
BUMPER_ARC = 1.2  # rad to each side of straight ahead, in which the bumper may have been pressed

# A mark is the latest echo in one cell. `evidence` counts the scans for it, less those against.
# `first` and `last` are when it was seen; a `first` of -inf means that it is known to stay.
MARK = np.dtype(
    [("cell", complex), ("place", complex), ("first", float), ("last", float), ("evidence", int)]
)


class ObstacleLayer:
    """`points` are the centres of the cells, `size` across, that hold something.

    A mark goes when beams pass it on both sides, however far off it is. One that is out of sight
    is kept for the rest of the drive, so that the robot does not go to and fro between two shut
    doors. What the bumper has found may be glass, so no beam clears that.
    """

    def __init__(self, robot: Robot, allow_unknown: bool = False) -> None:
        self.points: Points = np.empty((0, 2))
        self.size = 0.05
        self._robot = robot
        self._tolerance = min(0.03, robot.radius / 4)  # m; an echo this near a wall is that wall
        self._marks = np.empty(0, MARK)
        self._doubtful: set[complex] = set()  # cells that this drive has cleared on weak evidence
        self._bumps: list[tuple[float, Anchor]] = []  # when, and where the robot stood
        self._origin, self._axis = 0j, complex(self.size)
        self._allow_unknown, self._extent = allow_unknown, 0j  # the map's width and height, m

    def set_map(self, grid: Grid) -> None:
        """Put the marks in this map's cells, or in parts of them if they are large."""
        self.size = grid.resolution / split_factor(grid, self._robot)
        self._origin, self._axis = complex(*grid.origin[:2]), cmath.rect(self.size, grid.origin.yaw)
        self._extent = complex(*grid.shape[::-1]) * grid.resolution
        self._marks["cell"] = self._cells(self._marks["place"])

    def update(
        self, view: LocalView, walls: Clearance, to_map: Pose, now: float, driving: bool
    ) -> None:
        """Take the view's latest scan. `to_map` is the pose of its frame on the map of `walls`."""
        still = ~view.moving
        ranges, noise = view.ranges[still], view.noise[still]
        # The shortest of many noisy echoes would thicken everything, so each is set back a bit.
        echoes = to_map.place((view.echoes + (view.noise + 2e-5) * view.directions)[still])
        tolerance = self._tolerance + (HEADING_ERROR + view.blur) * ranges + 2 * noise
        to_wall = walls.along(as_xy(echoes), tolerance.max(initial=0) + 0.01)
        if self._allow_unknown:  # the robot may leave the map, so what lies out there matters
            to_wall = np.maximum(to_wall, self._beyond_edge(echoes))
        found = echoes[to_wall > tolerance]
        if len(found) or len(self._marks):
            self._fade(view, to_map, now, driving)
            self._add(found, now)
            self._publish()

    def fade(self, view: LocalView, to_map: Pose, now: float, driving: bool) -> None:
        """In place of `update`, for a robot that enters all that it sees in a map of its own."""
        if len(self._marks):
            self._fade(view, to_map, now, driving)
            self._publish()

    def on_map_moved(self) -> None:
        """Bumps go with their anchors. What the lidar has marked it will find again."""
        self._marks = self._marks[:0]
        self._publish()

    def on_bump(self, robot: Anchor, now: float) -> None:
        self._bumps.append((now, robot))
        self._publish()

    def insist(self, echoes: ComplexPoints, now: float) -> None:
        """Mark echoes that have stopped the robot, however near they are to a wall on the map."""
        self._add(echoes, now)
        self._marks["first"][_among(self._marks["cell"], set(self._cells(echoes)))] = -math.inf
        self._publish()

    def forget_unseen(self, now: float) -> None:
        """Drop the marks that no scan has shown lately, so that the robot goes to look."""
        self._marks = self._marks[now - self._marks["last"] < GLIMPSE]
        self._publish()

    def forget_bumps(self, until: float) -> None:
        self._bumps = [(time, robot) for time, robot in self._bumps if time > until]
        self._publish()

    def clear(self) -> None:
        self._marks = self._marks[:0]
        self.forget_bumps(math.inf)

    def _fade(self, view: LocalView, to_map: Pose, now: float, driving: bool) -> None:
        """Weaken the marks that beams pass, and drop those that are spent or too old.

        Clearing from afar or by age may be a mistake, so such cells are noted as doubtful.
        """
        marks, age = self._marks, now - self._marks["last"]
        places = to_map.inverse().place(marks["place"])
        is_far = np.abs(places - view.centre) > 1.2 * view.reach  # no echo would mark it anew
        is_stubborn = is_far & (marks["first"] == -math.inf)
        marks["evidence"] -= (view.sees_past(places) > self.size / 2) & ~is_stubborn
        was_glimpse = marks["last"] - marks["first"] < GLIMPSE
        is_old = age > np.where(was_glimpse, GLIMPSE_MEMORY, math.inf if driving else IDLE_MEMORY)
        is_gone = is_old | (marks["evidence"] <= 0)
        if driving:
            self._doubtful.update(marks["cell"][is_gone & (is_old | is_far)].tolist())
        else:
            self._doubtful.clear()
        self._marks = marks[~is_gone]

    def _add(self, echoes: ComplexPoints, now: float) -> None:
        """Keep one mark for each cell: its latest echo, with the history of the mark before."""
        old, new = self._marks, np.empty(len(echoes), MARK)
        new["cell"], new["place"], new["first"], new["last"] = self._cells(echoes), echoes, now, now
        new["evidence"] = 1
        if self._doubtful:  # a mark that comes back was real: only a near look clears it again
            new["first"][_among(new["cell"], self._doubtful)] = -math.inf
        both = np.concatenate((new, old))
        _, first, cell_of = np.unique(both["cell"], return_index=True, return_inverse=True)
        marks, again = both[first], cell_of[len(new) :]
        marks["first"][again] = old["first"]
        evidence = old["evidence"] + (marks["last"][again] == now)
        marks["evidence"][again] = np.minimum(evidence, MOST_EVIDENCE)
        self._marks = marks

    def _publish(self) -> None:
        """`points` stays the same object for as long as nothing changes."""
        cells = self._marks["cell"]
        if self._bumps:  # something stands just before the robot; a bumper does not say where
            reach = self._robot.radius + 0.75 * self.size
            count = math.ceil(4 * BUMPER_ARC * reach / self.size)
            arc = reach * np.exp(1j * np.linspace(-BUMPER_ARC, BUMPER_ARC, count))
            bumps = np.concatenate([robot.pose.place(arc) for _, robot in self._bumps])
            cells = np.array(list({*cells, *self._cells(bumps)}))
        points = as_xy((cells + 0.5 + 0.5j) * self._axis + self._origin)
        if not np.array_equal(points, self.points):
            self.points = points

    def _beyond_edge(self, places: ComplexPoints) -> NDArray[np.float64]:
        """How far off the map each place is; negative if it is on it."""
        half = self._extent / 2
        local = (places - self._origin) / self._axis * self.size - half
        return np.maximum(np.abs(local.real) - half.real, np.abs(local.imag) - half.imag)

    def _cells(self, places: ComplexPoints) -> ComplexPoints:
        local = (places - self._origin) / self._axis
        return np.floor(local.real) + 1j * np.floor(local.imag)


def _among(cells: ComplexPoints, chosen: set[complex]) -> NDArray[np.bool_]:
    """`np.isin` would load `numpy.ma`, and with it a megabyte."""
    return np.array([cell in chosen for cell in cells.tolist()], bool)
