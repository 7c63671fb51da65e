"""A pose graph: poses tied by measurements of one as seen from another, solved by least squares."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_matrix, csgraph
from scipy.sparse.linalg import splu

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix

OUTLIER = 3.0  # standard deviations of error at which a loop's edge has a quarter of its weight
SLIPPED = 4.0  # the same, at which a step from one node to the next has half
LOCAL = 8  # nodes; an edge between nearer ones lies along the way, and shares its bend
MOST_ROUNDS = 20
SETTLED = 1e-3  # m and rad


class Edge(NamedTuple):
    """Node `later` stands at `pose` in the frame of node `earlier`."""

    earlier: int
    later: int
    pose: Pose
    covariance: Matrix


class PoseGraph:
    """The first node is fixed. Edges that close loops may be wrong, so their loss is robust.

    Attributes:
        poses: a row of x, y and yaw for each node.
    """

    def __init__(self) -> None:
        self.poses = np.empty((0, 3))
        self._ends = np.empty((0, 2), int)
        self._measured, self._covariances = np.empty((0, 3)), np.empty((0, 3, 3))
        self._precisions, self._is_loop = np.empty((0, 3, 3)), np.empty(0, bool)

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, node: int) -> Pose:
        return Pose(*self.poses[node].tolist())

    def copy(self) -> PoseGraph:
        other = copy.copy(self)  # the other arrays are replaced, never changed
        other.poses = self.poses.copy()
        return other

    def between(self, earlier: int, later: int) -> Pose:
        return self[earlier].inverse().compose(self[later])

    def neighbours(self, node: int) -> set[int]:
        return set(self._ends[(self._ends == node).any(axis=1)].ravel().tolist())

    def extend(self, step: Pose, covariance: Matrix) -> None:
        """Add a node, a step on from the last; for the first, `step` is its pose."""
        self.poses = np.vstack((self.poses, self[-1].compose(step) if len(self) else step))
        if len(self) > 1:
            self._append([Edge(len(self) - 2, len(self) - 1, step, covariance)], False)

    def place(self, pose: Pose, covariance: Matrix) -> None:
        """The last node is known to stand about here."""
        self.poses[-1] = pose
        self.tie([Edge(0, len(self) - 1, self.between(0, -1), covariance)])

    def tie(self, edges: Sequence[Edge]) -> None:
        """Add edges that close loops."""
        if edges:
            self._append(edges, True)

    def optimize(self, trusted: int = 0, rounds: int = MOST_ROUNDS) -> None:
        """Gauss-Newton, with weights found anew each round.

        The newest `trusted` edges keep their full weight for the first rounds. The edge that closes
        a long loop starts far out, and would otherwise be taken for an outlier.
        """
        for number in range(rounds if len(self) > 1 else 0):
            errors, slopes = self._errors()
            weights = self._weights(errors)
            is_forced = trusted > 0 and number < 2
            if is_forced:
                weights[-trusted:] = 1
            solve = self._factorize(slopes, weights)
            step = -solve(self._gradient(errors, slopes, weights)).reshape(-1, 3)
            self.poses[1:] += step
            if np.abs(step).max() < SETTLED and not is_forced:
                break

    def drop_outliers(self) -> None:
        """Forget the edges that the rest have outvoted."""
        kept = (self._weights(self._errors()[0]) > 0.1) | ~self._is_loop
        self._ends, self._measured = self._ends[kept], self._measured[kept]
        self._covariances, self._precisions = self._covariances[kept], self._precisions[kept]
        self._is_loop = self._is_loop[kept]

    def spread(self, node: int) -> tuple[Matrix, Matrix]:
        """The standard deviations of a node's position and heading, as seen from each node.

        They are those of the best single chain of edges, so they err on the large side. An edge's
        error in heading moves the node the more, the further away it is.
        """
        doubt = 1 / (self._weights(self._errors()[0]) + 1e-9)
        turns = self._covariances[:, 2, 2] * doubt
        levers = np.square(self.poses[self._ends[:, 1], :2] - self.poses[node, :2]).sum(axis=1)
        shifts = (self._covariances[:, 0, 0] + self._covariances[:, 1, 1]) * doubt + turns * levers
        return self._cheapest(shifts, node) ** 0.5, self._cheapest(turns, node) ** 0.5

    def bend(self, node: int) -> tuple[Matrix, Matrix]:
        """How far a node's position and heading are out, as seen from each node, if every metre
        of the way is a radian out to the same side. Unlike noise, such a bias does not average."""
        lengths = np.hypot(self._measured[:, 0], self._measured[:, 1]) + 1e-9
        levers = np.hypot(*(self.poses[self._ends[:, 1], :2] - self.poses[node, :2]).T) + 1e-9
        return self._cheapest(lengths * levers, node), self._cheapest(lengths, node)

    def surprise(self, edge: Edge, bend: float = 0.0) -> float:
        """How far an edge is from what the graph expects, in standard deviations (Mahalanobis).

        `bend` is the standard deviation of a steady bend of the whole way, rad/m.
        """
        errors, slopes = self._errors()
        weights = self._weights(errors)
        solve = self._factorize(slopes, weights)
        error, free = self._linearized(*edge[:3])
        way = np.cumsum(np.r_[0, np.hypot(*np.diff(self.poses[:, :2], axis=0).T)])
        earlier, later = self._ends.T
        bias = np.outer((way[later] - way[earlier]) * (abs(later - earlier) <= LOCAL), (0, 0, bend))
        shift = free @ solve(self._gradient(bias, slopes, weights))
        covariance = free @ solve(free.T) + np.outer(shift, shift) + edge.covariance
        return math.sqrt(error @ np.linalg.solve(covariance, error))

    def gains(self, earlier: int, later: int) -> Matrix:
        """For each step, the 3 x 3 share of an error in it that ends up in `between` two nodes.

        A step that a loop bypasses has next to none.
        """
        errors, slopes = self._errors()
        weights = self._weights(errors)
        pulls = np.zeros((3 * len(self), 3))
        pulls[3:] = self._factorize(slopes, weights)(self._linearized(earlier, later, Pose())[1].T)
        gains = (slopes @ pulls[self._unknowns]).transpose(0, 2, 1) @ self._precisions
        return (gains * weights[:, None, None])[~self._is_loop]

    def _linearized(self, earlier: int, later: int, pose: Pose) -> tuple[Matrix, Matrix]:
        """One edge's error, and its Jacobian by the poses of all nodes but the first."""
        (error,), (slope,) = _linearize(self.poses[[[earlier], [later]]], [pose])
        jacobian = np.zeros((3, len(self), 3))
        jacobian[:, earlier], jacobian[:, later] = slope[:, :3], slope[:, 3:]
        return error, jacobian.reshape(3, -1)[:, 3:]

    def _cheapest(self, costs: Matrix, node: int) -> Matrix:
        order = np.argsort(costs)  # a matrix would add up two edges between the same nodes
        kept = order[np.unique(self._ends[order] @ (len(self), 1), return_index=True)[1]]
        matrix = coo_matrix((costs[kept], self._ends[kept].T), (len(self),) * 2)
        return csgraph.dijkstra(matrix, False, node)

    def _append(self, edges: Sequence[Edge], is_loop: bool) -> None:
        earlier, later, poses, covariances = zip(*edges, strict=True)
        self._ends = np.vstack((self._ends, np.column_stack((earlier, later))))
        self._measured = np.vstack((self._measured, poses))
        self._covariances = np.concatenate((self._covariances, covariances))
        self._precisions = np.concatenate((self._precisions, np.linalg.inv(covariances)))
        self._is_loop = np.append(self._is_loop, [is_loop] * len(edges))

    def _errors(self) -> tuple[Matrix, Matrix]:
        return _linearize(self.poses[self._ends.T], self._measured)

    def _weights(self, errors: Matrix) -> Matrix:
        """By Geman and McClure's loss for loops, and by Cauchy's milder one for steps."""
        squares = np.einsum("ni,nij,nj->n", errors, self._precisions, errors)
        loops, steps = 1 / (1 + squares / OUTLIER**2) ** 2, 1 / (1 + squares / SLIPPED**2)
        return np.where(self._is_loop, loops, steps)

    @property
    def _unknowns(self) -> NDArray[np.intp]:
        """For each edge, the indices of its two nodes' x, y and yaw."""
        return (3 * self._ends[:, :, None] + np.arange(3)).reshape(-1, 6)

    def _gradient(self, errors: Matrix, slopes: Matrix, weights: Matrix) -> Matrix:
        pulls = slopes.transpose(0, 2, 1) @ (self._precisions @ (errors.T * weights).T[:, :, None])
        return np.bincount(self._unknowns.ravel(), pulls.ravel()).astype(float)[3:]

    def _factorize(self, slopes: Matrix, weights: Matrix) -> Callable[[Matrix], Matrix]:
        """A solver of the normal equations, for all nodes but the first."""
        blocks = slopes.transpose(0, 2, 1) @ self._precisions @ slopes * weights[:, None, None]
        places = self._unknowns.repeat(6, axis=1).ravel(), np.tile(self._unknowns, 6).ravel()
        matrix = coo_matrix((blocks.ravel(), places)).tocsc()[3:, 3:]
        return splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve


def _linearize(ends: Matrix, measured: ArrayLike) -> tuple[Matrix, Matrix]:
    """Each edge's error, and how that changes with the earlier and the later node's pose."""
    earlier, later = ends
    cos, sin = np.cos(earlier[:, 2]), np.sin(earlier[:, 2])
    dx, dy, turn = (later - earlier).T
    x, y = cos * dx + sin * dy, cos * dy - sin * dx
    errors = np.column_stack((x, y, turn)) - np.asarray(measured)
    errors[:, 2] = (errors[:, 2] + math.pi) % math.tau - math.pi
    zero, one = np.zeros_like(x), np.ones_like(x)
    slopes = [
        (-cos, -sin, y, cos, sin, zero),
        (sin, -cos, -x, -sin, cos, zero),
        (zero, zero, -one, zero, zero, one),
    ]
    return errors, np.moveaxis(np.array(slopes), 2, 0)
