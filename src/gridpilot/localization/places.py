"""Lists the places on a whole map from which a scan might have been taken."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridpilot.geometry import Pose
from gridpilot.grid.grid import BLOCKED_FROM, Grid
from gridpilot.localization._faces import Faces
from gridpilot.localization._panoramas import BEARINGS, SECTORS, compare, render
from gridpilot.localization.view import View

MOST_PLACES = 150_000  # of 128 bytes each; on a larger floor they stand further apart
MOST_A_SIDE = 2000
MOST_CANDIDATES, SORTED = 300, 8000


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
        points, turn = self._points[best // SECTORS], turns[best]
        column, row = (points // (3 * self.spacing)).astype(np.int64).T
        neighbourhood = (column * MOST_A_SIDE + row) * BEARINGS + (turn + 4) % BEARINGS // 8
        kept = np.sort(np.unique(neighbourhood, return_index=True)[1])[:MOST_CANDIDATES]
        to_base = view.lidar.inverse()
        poses = [
            self.grid.origin.compose(Pose(x, y, heading * math.tau / BEARINGS)).compose(to_base)
            for (x, y), heading in zip(points[kept].tolist(), turn[kept].tolist(), strict=True)
        ]
        return Candidates(poses, float(costs[best[kept[-1]]] - costs[best[0]]))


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
