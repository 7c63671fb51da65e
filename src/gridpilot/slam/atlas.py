"""The finished submaps, at the poses that the pose graph gives them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.slam._surfels import Surfels
from gridpilot.slam.pose_graph import PoseGraph
from gridpilot.slam.submap import Submap, joined

AROUND = 4  # submaps on each side of one that make up its stretch


class Atlas:
    """A submap has the number of its node in the graph."""

    def __init__(self, tolerance: float) -> None:
        self.tolerance, self.graph = tolerance, PoseGraph()
        self.submaps: list[Submap] = []
        self._centres = np.empty(0, complex)  # each in its own frame; NaN if it saw nothing

    def append(self, submap: Submap) -> None:
        self.submaps.append(submap)
        self._centres = np.append(self._centres, submap.centre if submap.reach else np.nan)

    def retire(self, node: int) -> None:
        self.submaps[node].retire()
        self._centres[node] = np.nan

    def overlapping(self, node: int, slack: NDArray[np.floating] | float = 0.0) -> NDArray[np.intp]:
        """The other submaps that may show the same walls if each is `slack` out, nearest first."""
        x, y, yaw = self.graph.poses.T
        centres = x + 1j * y + self._centres * np.exp(1j * yaw)
        gaps = np.abs(centres - centres[node])
        gaps[node] = np.nan
        near = np.flatnonzero(gaps < 1.5 * self.submaps[node].reach + slack)
        return near[np.argsort(gaps[near])]

    def unplaced(self) -> set[int]:
        """The submaps that only a guess ties to the first."""
        if not any(submap.is_adrift for submap in self.submaps):
            return set()
        return set(np.flatnonzero(self.graph.spread(0)[1] > 2).tolist())

    def stretch(self, node: int, around: int = AROUND) -> list[int]:
        """A submap and those round it on the robot's way, as far as it kept that way."""
        submaps, first, last = self.submaps, node, node
        while first > max(node - around, 0) and not submaps[first].is_adrift:
            first -= 1
        while last < min(node + around, len(submaps) - 1) and not submaps[last + 1].is_adrift:
            last += 1
        return list(range(first, last + 1))

    def surfels_round(self, node: int) -> Surfels:
        """Those of a submap's whole stretch, in its frame."""
        return joined([(self.submaps[n], self.graph.between(node, n)) for n in self.stretch(node)])

    def conflict(self, one: int, other: int) -> float:
        return self.submaps[one].conflict(self.submaps[other], self.graph.between(one, other))


def spaced(nodes: NDArray[np.intp], apart: int, most: int) -> list[int]:
    """The first few that are not next to each other on the robot's way."""
    chosen: list[int] = []
    for node in nodes.tolist():
        if len(chosen) == most:
            break
        if all(abs(node - other) > apart for other in chosen):
            chosen.append(node)
    return chosen
