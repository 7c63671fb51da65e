"""Lists the places on a whole map from which a scan might have been taken."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose
from gridpilot.grid.grid import BLOCKED_FROM, Grid
from gridpilot.localization._faces import Faces
from gridpilot.localization._panoramas import SECTORS, compare, render
from gridpilot.localization.view import BEARINGS, View

MOST_PLACES = 150_000  # of 128 bytes each; on a larger floor they stand further apart
MOST_A_SIDE = 2000
MOST_CANDIDATES, SORTED = 300, 8000  # so many poses are picked from so many of the best
NEIGHBOURS = 3, 8  # places each way, and bearings, that give only one candidate


class Candidates(NamedTuple):
    poses: list[Pose]  # the likeliest first
    lead: float  # by how much the first suits the scan better than any pose that is left out


class Places:
    """What a lidar would see from each point of a lattice over the free floor. Slow to make."""

    def __init__(self, grid: Grid, view: View) -> None:
        self.grid, self.reach = grid, view.reach
        self.spacing = max(view.tolerance, max(grid.shape) * grid.resolution / MOST_A_SIDE)
        while len(points := _lattice(grid, self.spacing)) > MOST_PLACES:
            self.spacing *= 1.01 * math.sqrt(len(points) / MOST_PLACES)
        faces, size = Faces(grid), grid.resolution
        faces.speed_up_rays()
        self._panoramas = render(faces, points, self.reach / size, self.spacing / size)
        self._points = points * size

    def candidates(self, view: View) -> Candidates:
        """The best of every heading at every place, with only one from each neighbourhood."""
        costs, turns = map(np.ravel, compare(self._panoramas, view.panorama / self.spacing))
        if not len(costs):
            return Candidates([], 0.0)
        best = np.argpartition(costs, min(SORTED, len(costs) - 1))[:SORTED]
        best = best[np.argsort(costs[best], kind="stable")]
        to_base, side = view.lidar.inverse(), NEIGHBOURS[0] * self.spacing
        poses: dict[tuple[float, float, int], Pose] = {}
        for index in best:
            (x, y), turn = self._points[index // SECTORS].tolist(), int(turns[index])
            sector = (turn + NEIGHBOURS[1] // 2) % BEARINGS // NEIGHBOURS[1]
            if (key := (x // side, y // side, sector)) not in poses:
                lidar = self.grid.origin.compose(Pose(x, y, turn * math.tau / BEARINGS))
                poses[key], lead = lidar.compose(to_base), float(costs[index] - costs[best[0]])
                if len(poses) == MOST_CANDIDATES:
                    break
        return Candidates(list(poses.values()), lead)


def _lattice(grid: Grid, spacing: float) -> NDArray[np.float64]:
    """The points on free floor, in cells right of and above the map's bottom-left corner."""
    step = spacing / grid.resolution
    up, right = (np.arange(step / 2, size, step) for size in grid.shape)
    up, right = up[up < grid.shape[0]], right[right < grid.shape[1]]
    cells = grid.occupancy[::-1][np.ix_(up.astype(int), right.astype(int))]
    free = cells.view(np.uint8) < BLOCKED_FROM
    if np.count_nonzero(free) > MOST_PLACES:
        return np.empty((np.count_nonzero(free), 0))
    rows, columns = np.nonzero(free)
    return np.column_stack((right[columns], up[rows]))
