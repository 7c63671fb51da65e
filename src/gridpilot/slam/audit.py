"""Says when a map is not to be trusted."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from gridpilot.slam.atlas import AROUND, Atlas, spaced

IN_CONFLICT = 0.25  # as Submap.conflict measures it; people and doors stay under it, or are brief
IN_A_ROW = 3  # submaps that must be in conflict, or match poorly
FEW_POINTS = 50  # too few to judge by
MIRRORED = 10  # more scans that turn against the odometry than with it


class Audit:
    """Compares each submap with earlier visits to its place, where a bad map is drawn twice."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self.in_conflict: set[int] = set()

    def inspect(self, nodes: Iterable[int]) -> None:
        """Look at these submaps, and again at those that were in conflict before."""
        unplaced = self._atlas.unplaced()
        nodes = self.in_conflict.union(nodes) - unplaced
        self.in_conflict = {node for node in nodes if self._is_in_conflict(node, unplaced)}

    def complaint(self, unplaced: set[int]) -> str | None:
        """`unplaced` are the submaps that nothing ties to the first."""
        submaps = self._atlas.submaps
        if sum(submap.turns_agreed for submap in submaps) < -MIRRORED:
            return "the scans turn against the odometry; is the lidar upside down?"
        excess = np.array([submap.misfits for submap in submaps])
        poor = set(np.flatnonzero(excess > FEW_POINTS).tolist())
        if excess.sum() > FEW_POINTS or _first_run(poor) is not None:
            return "the scans do not match each other; check the lidar and the odometry"
        # A few unplaced submaps, from a tilted lidar or a crowd, are no loss if the robot then
        # found its way. At the end even one is, so the submaps yet to come count as unplaced.
        to_come = range(len(submaps), len(submaps) + IN_A_ROW - 1)
        if (node := _first_run(unplaced.union(to_come))) is not None:
            where = self._where(node - 1)
            return f"the robot lost its way near {where}, and what it saw after that is left out"
        if (node := _first_run(self.in_conflict)) is not None:
            return f"two visits to the place near {self._where(node)} contradict each other"
        return None

    def _is_in_conflict(self, node: int, unplaced: set[int]) -> bool:
        others = self._atlas.overlapping(node)
        earlier = spaced(others[others < node - AROUND], AROUND, 2)
        return any(
            self._atlas.conflict(other, node) > IN_CONFLICT for other in set(earlier) - unplaced
        )

    def _where(self, node: int) -> str:
        x, y, _ = self._atlas.graph[node]
        return f"({x:.1f}, {y:.1f})"


def _first_run(nodes: set[int]) -> int | None:
    return min((n for n in nodes if nodes.issuperset(range(n, n + IN_A_ROW))), default=None)
