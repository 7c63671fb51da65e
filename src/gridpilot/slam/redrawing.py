"""Draws the live map afresh, after a loop closure has moved the poses that it was drawn from."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gridpilot.failures import NavigationError
from gridpilot.geometry import Pose
from gridpilot.grid.grid import FREE, OCCUPIED, UNKNOWN
from gridpilot.grid.inflation import inflate
from gridpilot.sensors.scan import Scan
from gridpilot.slam.mapper import Mapper
from gridpilot.slam.occupancy import EXACT, LASTING, LIVE, Occupancy
from gridpilot.slam.rays import is_exact
from gridpilot.slam.tiles import SIDE, Area, Layers

PINHOLE = 3  # cells to each side
# Keyframes are few, so one marks a wall. Four outweigh older ones that saw a door open.
KEYFRAMES = LASTING._replace(graze=2, least=-9, most=LIVE.most)


class Move(NamedTuple):
    """A pose on the old map, and the step that takes poses near it onto the new one."""

    start: Pose
    step: Pose


class Redrawing:
    """A job for another thread, while `old` goes on taking scans.

    `keyframes` have their new poses. `step` takes a pose near the robot onto the new map.
    """

    def __init__(self, old: Mapper, keyframes: list[tuple[Scan, Pose]], step: Pose) -> None:
        self.step, self._old, self._keyframes = step, old, keyframes
        self._drawn_at = np.array(old.drawn_at).reshape(-1, 4)
        self._squares = [square for square, _ in old.occupancy.tiles]
        self._latest = list(old.latest)
        self._later: deque[tuple[Scan, Pose]] = deque()
        self._mapper: Mapper | None = None

    def add(self, scan: Scan, pose: Pose) -> None:
        """Note a scan that has come meanwhile, with its pose on the old map."""
        self._later.append((scan, pose))

    def run(self) -> None:
        try:
            self._mapper = self._caught_up(self._redrawn(self._moves()))
        except NavigationError:  # it is too large, as the old map will soon say itself
            self._mapper = self._old

    def result(self) -> Mapper | None:
        """Once `run` has ended: the mapper to go on with."""
        mapper = self._mapper
        return mapper if mapper is None or mapper is self._old else self._caught_up(mapper)

    def _moves(self) -> list[Move]:
        """Of each keyframe that is on the old map, oldest first."""
        stamps = [scan.stamp for scan, _ in self._keyframes]
        rows = self._drawn_at[np.isin(self._drawn_at[:, 0], stamps)].tolist()
        before = {stamp: Pose(*pose) for stamp, *pose in rows}
        return [
            Move(old, new.compose(old.inverse()))
            for scan, new in self._keyframes
            if (old := before.get(scan.stamp))
        ]

    def _redrawn(self, moves: list[Move]) -> Mapper:
        old = self._old.occupancy
        new = Occupancy(old.size, old.radius)
        for scan, pose in self._keyframes:
            new.add(scan, pose, EXACT if is_exact(scan, new.size) else KEYFRAMES)
        for _, (cells, scores) in new.tiles:  # into the scores that later scans expect
            np.maximum(scores, LIVE.least, out=scores)
            scores[cells == OCCUPIED] = (scores[cells == OCCUPIED] + LIVE.wall).clip(max=LIVE.most)
        places = np.array([complex(*move.start[:2]) for move in moves]) / old.size
        # There and back, since what is carried into one square may lead on into the one before.
        for square in (*self._squares, *self._squares[::-1]) if moves else ():
            centre = complex(square.left + SIDE / 2, square.bottom + SIDE / 2)
            x, y, yaw = moves[np.abs(places - centre).argmin()].step
            _carry_over(old, new, centre, Pose(x / old.size, y / old.size, yaw))
        mapper = self._old.with_occupancy(new, self._keyframes)
        # A robot that stands makes no keyframes, but may see a door shut.
        for scan, pose in self._latest if moves else ():
            mapper.update(scan, moves[-1].step.compose(pose))
        return mapper

    def _caught_up(self, mapper: Mapper) -> Mapper:
        while self._later:
            scan, pose = self._later.popleft()
            mapper.update(scan, self.step.compose(pose))
        return mapper


def _carry_over(old: Occupancy, new: Occupancy, centre: complex, move: Pose) -> None:
    """Round one place, copy what only the scans between keyframes saw, lest it be explored again.

    That is old floor which joins the new, and the walls beside it. Where the old map had a room
    twice, the spare copy lies behind the new walls, and is left out. Lengths are in cells.
    """
    area = _round(move.place(np.array([centre]))).grown(SIDE * 3 // 4)
    layers = new.tiles.read(area)
    cells, before = layers[0], _moved(old, area, move)
    is_unknown = cells == UNKNOWN
    # A pinhole in a new wall must not let the spare copy in.
    is_found = is_unknown & (before[0] == FREE) & ~_grown(cells == OCCUPIED, PINHOLE)
    if not is_found.any():
        return
    regions, _ = ndimage.label(is_found)
    is_found &= np.isin(regions, regions[_grown(cells == FREE, 1)])
    is_found |= _grown(is_found, 2) & is_unknown & (before[0] == OCCUPIED)
    layers[:, is_found] = before[:, is_found]
    new.write(area, layers)


def _grown(mask: NDArray[np.bool_], cells: int) -> NDArray[np.bool_]:
    return inflate(mask, cells + 0.1, to_edge=False)


def _moved(occupancy: Occupancy, area: Area, move: Pose) -> Layers:
    """What an area would hold if the whole map were moved."""
    rows, cols = np.ogrid[area.bottom : area.top, area.left : area.right]
    places = move.inverse().place(cols + 0.5 + 1j * (rows + 0.5))
    source = _round(places)
    rows, cols = (places.imag - source.bottom).astype(int), (places.real - source.left).astype(int)
    return occupancy.tiles.read(source)[:, rows, cols]


def _round(places: NDArray[np.complex128]) -> Area:
    """The smallest area that holds these places."""
    ys, xs = np.floor(places.imag), np.floor(places.real)
    return Area(int(ys.min()), int(ys.max()) + 1, int(xs.min()), int(xs.max()) + 1)
