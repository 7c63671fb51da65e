"""Global SLAM: keeps the finished submaps in a pose graph, and closes its loops."""

from __future__ import annotations

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.slam.loop_closure import LoopCloser
from gridpilot.slam.pose_graph import Edge, PoseGraph
from gridpilot.slam.submap import Submap

ADRIFT = np.diag((30.0**2, 30.0**2, 3.0**2))  # the covariance of a step that is a mere guess
WORTH_SOLVING = 0.15, 0.005  # tolerances and rad by which a new edge is out


class BackEnd:
    """It is slow, and only one thread at a time may use it.

    Attributes:
        loops: how many it has found by a search, after the robot had drifted.
    """

    def __init__(self, tolerance: float) -> None:
        self.submaps: list[Submap] = []
        self.graph, self.loops = PoseGraph(), 0
        self._tolerance = tolerance
        self._closer = LoopCloser(self.submaps, self.graph, tolerance)

    def add(self, submap: Submap) -> bool:
        """Says whether that has moved the submaps."""
        self.submaps.append(submap)
        self.graph.extend(submap.step, ADRIFT if submap.is_adrift else submap.drift)
        return len(self.submaps) > 1 and self._close(len(self.submaps) - 1, True)

    def poses(self) -> list[Pose]:
        return [Pose(x, y, wrap(yaw)) for x, y, yaw in self.graph.poses.tolist()]

    def unplaced(self) -> set[int]:
        """The submaps that only a guess ties to the first."""
        if not any(submap.is_adrift for submap in self.submaps):
            return set()
        return set(np.flatnonzero(self.graph.spread(0)[1] > 1).tolist())

    def refine(self) -> None:
        """Look at each submap again, now that all the others and their places are known."""
        self.graph.optimize()
        self.graph.drop_outliers()
        for node in range(len(self.submaps) if len(self.submaps) > 1 else 0):
            self._close(node, False)
        self.graph.optimize()

    def _close(self, node: int, is_eager: bool) -> bool:
        nearby, far = self._closer.edges(node)
        self.graph.tie(nearby + far)
        self.loops += bool(far)
        if not (far or (is_eager and any(map(self._is_news, nearby)))):
            return False
        self.graph.optimize(len(far))
        return True

    def _is_news(self, edge: Edge) -> bool:
        expected = self.graph.between(edge.earlier, edge.later)
        is_off = expected.distance(edge.pose) > WORTH_SOLVING[0] * self._tolerance
        return is_off or abs(wrap(expected.yaw - edge.pose.yaw)) > WORTH_SOLVING[1]
