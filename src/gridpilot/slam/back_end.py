"""Global SLAM: ties each finished submap into the pose graph, and closes its loops."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.slam.atlas import AROUND, Atlas
from gridpilot.slam.audit import Audit
from gridpilot.slam.loop_closure import LoopCloser
from gridpilot.slam.pose_graph import Edge, PoseGraph
from gridpilot.slam.submap import Submap

# Covariances: of a step that is a mere guess, and of a pose that the user has given.
ADRIFT, PLACED = np.diag(np.square((30.0, 30.0, 3.0))), np.diag(np.square((0.2, 0.2, 0.2)))
# In tolerances and radians:
WORTH_SOLVING, FAR_OUT = (0.2, 0.008), (1.0, 0.04)  # by which a new edge is out
SAME_VISIT = 8.0, 0.8  # between two submaps that show the same
FIRST_VISITS = 3  # to a place, which are kept; of the later ones only the latest is


class Solution(NamedTuple):
    """What is known of the submaps so far."""

    graph: PoseGraph  # a copy, which any thread may read
    has_moved: bool  # whether its poses have
    unplaced: set[int]  # those that only a guess ties to the first
    doubt: float  # how far a loop that is not yet closed may move the last one, m
    loops: int  # how often the robot has come back to a place that it knew
    complaint: str | None  # why the map is not to be trusted


class BackEnd:
    """Owns the pose graph. Its work is slow, and only one thread at a time may use it."""

    def __init__(self, tolerance: float) -> None:
        self._atlas = Atlas(tolerance)
        self._graph, self._submaps = self._atlas.graph, self._atlas.submaps
        self._closer, self._audit = LoopCloser(self._atlas), Audit(self._atlas)
        self._loops, self._last_revisit = 0, -math.inf

    def add(self, submaps: list[Submap]) -> Solution:
        has_moved = False
        for node, submap in enumerate(submaps, len(self._submaps)):
            self._atlas.append(submap)
            self._graph.extend(submap.step, ADRIFT if submap.is_adrift else submap.drift)
            if submap.placed:
                self._graph.place(submap.placed, PLACED)
            if node:
                has_moved |= self._close_loops(node)
                self._audit.inspect([node])
                self._retire_repeats(node)
        return self._solution(has_moved, is_final=False)

    def refine(self) -> Solution:
        """Look at each submap again, now that all the others and their places are known."""
        nodes = range(len(self._submaps) if len(self._submaps) > 1 else 0)
        self._graph.optimize()
        self._graph.drop_outliers()
        for node in nodes:
            nearby, far = self._closer.edges(node)
            self._graph.tie(nearby + far)
            if any(self._is_out(edge, FAR_OUT) for edge in far):
                self._graph.optimize(len(far))
        self._graph.optimize()
        self._audit.inspect(nodes)
        return self._solution(True, is_final=True)

    def _close_loops(self, node: int) -> bool:
        """Says whether that has moved the submaps."""
        is_suspect = not self._audit.in_conflict.isdisjoint(range(node - AROUND, node))
        nearby, far = self._closer.edges(node, is_suspect)
        self._graph.tie(nearby + far)
        if any(node - edge.earlier > 2 * AROUND for edge in nearby + far):
            self._loops += node - self._last_revisit > AROUND
            self._last_revisit = node
        if any(self._is_out(edge, FAR_OUT) for edge in nearby + far):
            self._graph.optimize(len(far))
        elif any(self._is_out(edge, WORTH_SOLVING) for edge in nearby + far):
            self._graph.optimize(len(far), rounds=1)
        else:
            return False
        return True

    def _is_out(self, edge: Edge, limits: tuple[float, float]) -> bool:
        return not self._is_within(self._graph.between(*edge[:2]), edge.pose, limits)

    def _retire_repeats(self, node: int) -> None:
        """Keep memory to the area seen, however often the robot comes back."""
        others, here = self._atlas.overlapping(node), self._graph[node]
        tied = self._graph.neighbours(node)
        visits = [n for n in others.tolist() if self._is_within(self._graph[n], here, SAME_VISIT)]
        for other in sorted(visits)[FIRST_VISITS:]:
            if node - other > 2 * AROUND and tied.intersection(visits):
                self._atlas.retire(other)

    def _is_within(self, one: Pose, other: Pose, limits: tuple[float, float]) -> bool:
        return one.is_near(other, limits[0] * self._atlas.tolerance, limits[1])

    def _solution(self, has_moved: bool, is_final: bool) -> Solution:
        unplaced = self._atlas.unplaced()
        last = len(self._submaps) - 1
        doubt = 2 * self._atlas.tolerance * (last in self._audit.in_conflict)
        doubt = max(doubt, self._closer.pending(last))
        # A robot that has found its way again can still map what was left out.
        complaint = self._audit.complaint(unplaced if is_final or last in unplaced else set())
        return Solution(self._graph.copy(), has_moved, unplaced, doubt, self._loops, complaint)
