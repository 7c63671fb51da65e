"""Finds edges between a submap and the others that show the same place."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization.view import Matrix, View
from gridpilot.slam._surfels import Surfels
from gridpilot.slam.matching import Match, match, search
from gridpilot.slam.pose_graph import Edge, PoseGraph
from gridpilot.slam.submap import Submap, joined

# Lengths are in tolerances.
SIGMAS = 3.0  # of the pose graph's spread, within which a submap is looked for
NEARBY = 5.0  # a window so small needs no search
MOST_NEARBY, MOST_FAR = 6, 4  # submaps that are tried each time
SKIPPED = 2  # submaps on each side, which the front end has already tied to it
AROUND = 4  # submaps on each side that are joined to one for a search
FLOOR = 0.08, 0.002  # least standard deviations of an edge; the second in rad
FEWEST_INLIERS, LEAST_OVERLAP = 25, 0.2  # points, and their share
FAR_INLIERS, FAR_OVERLAP = 50, 0.3  # the same, after a search
UNIQUE = 0.85  # no other pose may have this share of the best one's inliers
SAME = 4.0, 0.1  # poses this close, the second in rad, are no rivals
MOST_CONFLICT = 0.15  # share of the echoes that lie where the other side saw free space
BELIEVED_ALONE = 10.0  # a loop found in a wider window needs a second that agrees


class Candidate(NamedTuple):
    earlier: int
    found: Match
    window: float


class LoopCloser:
    """`submaps` and the graph's nodes have the same numbers."""

    def __init__(self, submaps: list[Submap], graph: PoseGraph, tolerance: float) -> None:
        self._submaps, self._graph, self._tolerance = submaps, graph, tolerance
        self._unconfirmed: list[Edge] = []

    def edges(self, node: int) -> tuple[list[Edge], list[Edge]]:
        """Those to submaps whose place is well known, and those that took a search."""
        graph, submap = self._graph, self._submaps[node]
        metres, radians = (SIGMAS * each for each in graph.spread(node))
        windows = metres + radians * submap.reach
        local = np.array([each.centre for each in self._submaps])
        centres = (
            graph.poses[:, 0] + 1j * graph.poses[:, 1] + local * np.exp(1j * graph.poses[:, 2])
        )
        gaps = np.abs(centres - centres[node])
        gaps[max(node - SKIPPED, 0) : node + SKIPPED + 1] = math.inf
        order = np.argsort(gaps)
        order = order[gaps[order] < 1.5 * submap.reach + windows[order]]
        is_near = windows[order] < NEARBY * self._tolerance
        near = _spaced(order[is_near], 1, MOST_NEARBY)
        linked = graph.neighbours(node)
        nearby = [self._nearby(other, node) for other in near if other not in linked]
        far = _spaced(order[~is_near & (np.abs(order - node) > 2 * AROUND)], AROUND, MOST_FAR)
        return [edge for edge in nearby if edge], self._far(far, node, metres, radians)

    def _nearby(self, other: int, node: int) -> Edge | None:
        points = self._submaps[node].points()
        found = match(self._submaps[other].surfels, points, self._graph.between(other, node))
        if found.inliers < max(FEWEST_INLIERS, LEAST_OVERLAP * len(points)):
            return None
        return self._edge(other, node, found, 1)

    def _far(self, others: list[int], node: int, metres: Matrix, radians: Matrix) -> list[Edge]:
        if not others:
            return []
        points = self._joined(node).points()
        points = points[points[:, 5] > 1]
        candidates = []
        for other in others:
            guess, window = self._graph.between(other, node), float(metres[other])
            extent = 2 * self._submaps[other].reach + AROUND * 16 * self._tolerance
            if window > extent + guess.distance(Pose()):
                guess, window = Pose(yaw=guess.yaw), extent
            matches = search(self._joined(other), points, guess, window, float(radians[other]))
            candidates += [Candidate(other, each, float(metres[other])) for each in matches]
        if not candidates:
            return []
        best = max(candidates, key=lambda each: each.found.inliers)
        edge = self._edge(best.earlier, node, best.found, 3)
        rivals = [
            each.found.inliers
            for each in candidates
            if not self._agree(self._edge(each.earlier, node, each.found, 3), edge)
        ]
        least = max(FAR_INLIERS, FAR_OVERLAP * len(points), max(rivals, default=0) / UNIQUE)
        is_fixed = np.trace(edge.covariance[:2, :2]) < self._tolerance**2
        if best.found.inliers < least or not is_fixed or self._conflict(edge) > MOST_CONFLICT:
            return []
        if best.window < BELIEVED_ALONE * self._tolerance:
            return [edge]
        return self._confirmed(edge)

    def _confirmed(self, edge: Edge) -> list[Edge]:
        """A loop is believed when a second, from some way further on, agrees with it."""
        recent = [old for old in self._unconfirmed if 0 < edge.later - old.later < 4 * AROUND]
        for old in recent:
            if edge.later - old.later >= 2 and self._agree(old, edge):
                self._unconfirmed = []
                return [old, edge]
        self._unconfirmed = [*recent, edge]
        return []

    def _agree(self, one: Edge, other: Edge) -> bool:
        """Whether two edges put the later node of the second in the same place."""
        graph = self._graph
        first = graph[one.earlier].compose(one.pose).compose(graph.between(one.later, other.later))
        second = graph[other.earlier].compose(other.pose)
        is_close = first.distance(second) < SAME[0] * self._tolerance
        return is_close and abs(wrap(first.yaw - second.yaw)) < SAME[1]

    def _conflict(self, edge: Edge) -> float:
        """How much scans from both sides of an edge, taken near each other, contradict it."""
        graph, shares = self._graph, []
        others = self._run(edge.earlier)
        places = [graph.between(edge.earlier, other) for other in others]
        for node in self._run(edge.later)[-AROUND:]:
            pose = edge.pose.compose(graph.between(edge.later, node))
            place, other = min(
                zip(places, others, strict=True), key=lambda at: at[0].distance(pose)
            )
            step = place.inverse().compose(pose)
            shares.append(conflict(self._submaps[other], self._submaps[node], step))
        return float(np.mean(shares))

    def _edge(self, earlier: int, later: int, found: Match, looseness: float) -> Edge:
        floor = looseness * np.array((FLOOR[0] * self._tolerance,) * 2 + (FLOOR[1],))
        covariance = np.linalg.inv(found.information + 0.01 * np.eye(3)) + np.diag(floor**2)
        return Edge(earlier, later, found.pose, covariance)

    def _run(self, node: int) -> list[int]:
        """A submap and those round it, as far as the robot kept its way."""
        first = last = node
        while first > max(node - AROUND, 0) and not self._submaps[first].is_adrift:
            first -= 1
        while last < min(node + AROUND, len(self._graph) - 1):
            if self._submaps[last + 1].is_adrift:
                break
            last += 1
        return list(range(first, last + 1))

    def _joined(self, node: int) -> Surfels:
        run, graph = self._run(node), self._graph
        return joined([self._submaps[each] for each in run], [graph[n] for n in run], graph[node])


def conflict(one: Submap, other: Submap, step: Pose) -> float:
    """The share of two submaps' first scans that contradict each other, if `step` lies between."""
    if not (one.keyframes and other.keyframes):
        return 0.0
    (scan, at), (later_scan, later_at) = one.keyframes[0], other.keyframes[0]
    tolerance = one.surfels.tolerance
    step = at.inverse().compose(step).compose(later_at)
    return View(later_scan, Pose(), tolerance).change_since(View(scan, Pose(), tolerance), step)


def _spaced(nodes: Matrix, apart: int, most: int) -> list[int]:
    """The first few that are not next to each other on the robot's way."""
    chosen: list[int] = []
    for node in nodes.tolist():
        if all(abs(node - other) > apart for other in chosen):
            chosen.append(node)
            if len(chosen) == most:
                break
    return chosen
