"""Finds edges between a submap and the others that show the same place."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix
from gridpilot.slam.atlas import AROUND, Atlas
from gridpilot.slam.matching import Match, match, search
from gridpilot.slam.pose_graph import Edge
from gridpilot.slam.submap import lasting
from gridpilot.slam.windows import BEND, SIGMAS, Window, candidates

# Lengths are in tolerances, and angles in radians.
NEXT_DOOR = 3.0, 13.0  # one to three cells of a contest maze
UNSURPRISING = 4.0  # standard deviations
STRETCH = 64.0  # about the length of the way in a submap's stretch, to each side
FLOOR = 0.08, 0.002  # the least standard deviations of an edge; thrice that between stretches
NEAR_INLIERS, NEAR_OVERLAP = 25, 0.2  # the fewest points that must match, and their least share
FAR_INLIERS, FAR_OVERLAP = 50, (0.3, 0.6)  # the same after a search: of its stretch, or of its own
UNIQUE = 0.85  # no other pose may have this share of the best one's inliers
SAME = 4.0, 0.1  # poses that are so close agree
MOST_CONFLICT, CLEARLY_LESS = 0.2, 0.1  # as Submap.conflict measures it
BELIEVED_ALONE = 10.0  # a loop that was found in a wider window needs a second that agrees,
FURTHER_ON = 8.0  # from at least so far away


class Hit(NamedTuple):
    edge: Edge
    inliers: float
    window: Window


class LoopCloser:
    """A submap whose place among the others is well known is matched to them by ICP alone.

    After a long way it has drifted, and is searched for. What the search finds is believed only if
    enough of it matches, no other pose matches nearly as well, it is fixed in every direction, and
    neither side has seen through the other's walls.
    """

    def __init__(self, atlas: Atlas) -> None:
        self._atlas, self._graph, self._tolerance = atlas, atlas.graph, atlas.tolerance
        self._unconfirmed: list[Edge] = []

    def edges(self, node: int, is_suspect: bool = False) -> tuple[list[Edge], list[Edge]]:
        """Those from ICP alone, and those from a search. `is_suspect` widens the windows."""
        near, windows = candidates(self._atlas, node, is_suspect, self.pending(node) > 0)
        is_worth_it = windows and self._atlas.submaps[node].misfits <= 0
        return self._nearby(near, node), self._far(windows, node) if is_worth_it else []

    def pending(self, node: int) -> float:
        """How far a loop that awaits its second would move a submap, m."""
        edges = [edge for edge in self._unconfirmed if 0 <= node - edge.later < AROUND]
        return max(
            (self._graph.between(*edge[:2]).distance(edge.pose) for edge in edges), default=0
        )

    def _nearby(self, others: list[int], node: int) -> list[Edge]:
        submaps, edges = self._atlas.submaps, []
        points = lasting(submaps[node].surfels)
        for other in others:
            found = match(submaps[other].surfels, points, self._graph.between(other, node))
            if found.inliers >= max(NEAR_INLIERS, NEAR_OVERLAP * len(points)):
                edges.append(self._edge(other, node, found, 1))
        return edges

    def _far(self, windows: list[Window], node: int) -> list[Edge]:
        points = lasting(self._atlas.surfels_round(node))
        own = len(lasting(self._atlas.submaps[node].surfels))
        enough = max(FAR_INLIERS, min(FAR_OVERLAP[0] * len(points), FAR_OVERLAP[1] * own))
        hits = [
            Hit(self._edge(window.other, node, found, 3), found.inliers, window)
            for window in windows
            for found in self._search(window, node, points)
        ]
        if not hits:
            return []
        edge, inliers, window = max(hits, key=lambda hit: hit.inliers)
        if (
            inliers < enough
            or np.trace(edge.covariance[:2, :2]) > self._tolerance**2
            or not self._is_unique(edge, inliers, hits, enough)
            or not self._is_borne_out(edge)
        ):
            return []
        return [edge] if window.metres < BELIEVED_ALONE * self._tolerance else self._confirmed(edge)

    def _search(self, window: Window, node: int, points: Matrix) -> list[Match]:
        """A window need be no larger than the other's stretch."""
        other, metres, radians = window
        guess = self._graph.between(other, node)
        extent = 2 * self._atlas.submaps[other].reach + STRETCH * self._tolerance
        if metres > extent + math.hypot(guess.x, guess.y):
            guess, metres = Pose(yaw=guess.yaw), extent
        return search(self._atlas.surfels_round(other), points, guess, metres, radians)

    def _is_unique(self, best: Edge, inliers: float, hits: list[Hit], enough: float) -> bool:
        """Whether the best hit has no rival with nearly as many inliers.

        A maze looks much the same from the next corridor, where more of it may have been seen.
        So a hit there does not beat a sound one close by, and is no rival to one right here.
        """
        rivals = [hit for hit in hits if not self._agree(hit.edge, best)]
        if self._shift(best) < 1:
            rivals = [hit for hit in rivals if not self._is_next_door(hit.edge)]
        elif self._is_next_door(best) and any(
            hit.inliers >= enough
            and self._shift(hit.edge) < NEXT_DOOR[0]
            and self._conflict(hit.edge) <= MOST_CONFLICT
            for hit in rivals
        ):
            return False
        return all(hit.inliers <= UNIQUE * inliers for hit in rivals)

    def _is_borne_out(self, edge: Edge) -> bool:
        """A correction must mend a conflict, unless drift explains it.

        Not even that will do for one of about a corridor's width. In a maze the next corridor may
        look just like this one, whereas a true loop would have drawn walls across the floor.
        """
        guess, conflict = self._graph.between(edge.earlier, edge.later), self._conflict(edge)
        if conflict > MOST_CONFLICT or self._shift(edge) < 1:
            return conflict <= MOST_CONFLICT
        if (
            not self._is_next_door(edge)
            and self._graph.surprise(edge, BEND / SIGMAS) < UNSURPRISING
        ):
            return True
        return conflict + CLEARLY_LESS < self._conflict(edge._replace(pose=guess))

    def _shift(self, edge: Edge) -> float:
        """How far an edge would move its later node, in tolerances."""
        return self._graph.between(edge.earlier, edge.later).distance(edge.pose) / self._tolerance

    def _is_next_door(self, edge: Edge) -> bool:
        return NEXT_DOOR[0] < self._shift(edge) < NEXT_DOOR[1]

    def _confirmed(self, edge: Edge) -> list[Edge]:
        recent = [old for old in self._unconfirmed if 0 < edge.later - old.later < 4 * AROUND]
        for old in recent:
            way = self._graph[old.later].distance(self._graph[edge.later])
            if way > FURTHER_ON * self._tolerance and self._agree(old, edge):
                self._unconfirmed = []
                return [old, edge]
        self._unconfirmed = [*recent, edge]
        return []

    def _agree(self, one: Edge, other: Edge) -> bool:
        """Whether two edges put the later node of the second in the same place."""
        graph = self._graph
        first = graph[one.earlier].compose(one.pose).compose(graph.between(one.later, other.later))
        second = graph[other.earlier].compose(other.pose)
        return first.is_near(second, SAME[0] * self._tolerance, SAME[1])

    def _conflict(self, edge: Edge) -> float:
        """Between the submaps on the edge's later side and the nearest on the other; the worst."""
        graph, submaps, shares = self._graph, self._atlas.submaps, []
        others = [(graph.between(edge.earlier, n), n) for n in self._atlas.stretch(edge.earlier)]
        others = [(place, n) for place, n in others if submaps[n].keyframes]
        for node in self._atlas.stretch(edge.later):
            pose = edge.pose.compose(graph.between(edge.later, node))
            place, other = min(others, key=lambda each: each[0].distance(pose))
            shares.append(submaps[other].conflict(submaps[node], place.inverse().compose(pose)))
        return float(np.mean(sorted(shares)[-2:]))

    def _edge(self, earlier: int, later: int, found: Match, looseness: float) -> Edge:
        floor = looseness * np.array((FLOOR[0] * self._tolerance,) * 2 + (FLOOR[1],))
        covariance = np.linalg.inv(found.information + 0.01 * np.eye(3)) + np.diag(floor**2)
        return Edge(earlier, later, found.pose, covariance)
