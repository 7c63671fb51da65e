"""A Kalman filter of the pose, of odometry's steady errors, and of where the furniture stands.

A piece of furniture may have been moved since the map was made. Then all its echoes are wrong by
the same offset, scan after scan. With that offset among the states, the piece still shows how the
robot moves, but says next to nothing about where it is. Only walls do that, and pieces that agree
with each other, since it is unlikely that they were all moved alike.
"""

from __future__ import annotations

import cmath
import copy
import math

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization._kalman import applied, inverse, propagated, update
from gridpilot.localization._mixture import mix
from gridpilot.localization.view import Fit, Matrix, Prior

# The states: x, y and yaw; the depth of surfaces in the map's walls; odometry's errors, as shares
# of the distance and of the turn, and in radians a metre; and for each slot the x, y and yaw by
# which a piece has been moved, and turned about its centre.
DEPTH, SCALE, OFFSETS, SLOTS = 3, 4, 7, 8
STATES = OFFSETS + 3 * SLOTS
UNLEARNT = 0.4**2, 0.03**2, 0.03**2, 0.03**2  # variances of the depth and of odometry's errors
LOWEST, HIGHEST = np.array([-0.2, -0.1, -0.1, -0.1]), np.array([1.2, 0.1, 0.1, 0.1])
UNCHANGED = np.eye(STATES)
OF_POSE = np.eye(4, STATES)  # the Jacobian of a fit to the walls

# Deviations of an offset, in tolerances and rad. ANYWHERE is wider than furniture is moved, so that
# a new box which is taken for a piece that has gone does not drag the pose.
ANYWHERE = 5.0, 0.1
IN_PLACE = (0.25, 0.02), (0.05, 0.004)  # on a rough map, and on an exact one
# The prior odds that a piece has not moved. They would be a cautious 1 to 4, so that two pieces
# which agree prove little. But ANYWHERE is too wide, which favours "in place" about tenfold.
ODDS_IN_PLACE = 0.025
# Deviations that a metre of travel adds: to each offset, since a piece looks different from each
# side; and to the pose and all offsets together, since no map is quite straight.
WANDER, WARP = (0.2, 0.015), (0.08, 0.008)
# Variances that a metre of travel adds to the depth, and to each of odometry's steady errors.
DEPTH_CHANGE, STEADY_CHANGE = 1e-3, 2e-6
WEAKEST = 0.04  # share of what a piece tells; noise in the normals can fake as much
SCANS_TO_CONFIRM = 3  # that must fix a direction which was unobservable, as along a corridor


def variances(deviations: tuple[float, float], tolerance: float) -> Matrix:
    """Of x, y and yaw, from deviations in tolerances and rad."""
    length, angle = deviations
    return np.array([length * tolerance, length * tolerance, angle]) ** 2


class PoseFilter:
    """`pose` rests on no piece's being in place, and so moves smoothly. `estimate` is better."""

    def __init__(self, pose: Pose, covariance: Matrix, tolerance: float) -> None:
        self._mean = np.zeros(STATES)
        self._covariance = np.diag([0.0, 0, 0, *UNLEARNT, *[0] * 3 * SLOTS])
        self._mean[:3], self._covariance[:3, :3] = pose, covariance
        self._in_place = np.array([variances(each, tolerance) for each in IN_PLACE])
        self._anywhere, self._wander = variances(ANYWHERE, tolerance), variances(WANDER, tolerance)
        self._warp = np.diag(variances(WARP, tolerance))
        self._centres: dict[int, complex] = {}  # on the map, of the piece in each slot
        self._unseen, self._unseen_for = 0.0, 0

    @property
    def pose(self) -> Pose:
        x, y, yaw = self._mean[:3].tolist()
        return Pose(x, y, wrap(yaw))

    @property
    def covariance(self) -> Matrix:
        return self._covariance[:3, :3].copy()

    @property
    def depth(self) -> float:
        return float(self._mean[DEPTH])

    def copy(self) -> PoseFilter:
        other = copy.copy(self)
        other._mean, other._covariance = self._mean.copy(), self._covariance.copy()
        other._centres = dict(self._centres)
        return other

    def estimate(self) -> tuple[Pose, Matrix]:
        """The pose and its covariance, given that each piece may well be in place."""
        if not self._centres:
            return self.pose, self.covariance
        states = [0, 1, 2, *(OFFSETS + 3 * slot + i for slot in self._centres for i in range(3))]
        covariance = self._covariance.take(states, 0).take(states, 1)
        (x, y, yaw), covariance = mix(
            self._mean.take(states), covariance, self._in_place, self._anywhere, ODDS_IN_PLACE
        )
        return Pose(x, y, wrap(yaw)), covariance

    def prior(self) -> Prior:
        """For a fit to the walls."""
        return Prior(self.pose, self.depth, inverse(self._covariance[:4, :4]))

    def prior_for_piece(self, slot: int, damping: Matrix) -> Prior:
        """For a fit to the piece as the map has it. `damping` is added to the precision."""
        pose, jacobian = self._relative_to(slot)
        return Prior(pose, self.depth, inverse(propagated(jacobian, self._covariance)) + damping)

    def seen_by(self, slot: int, pose: Pose) -> Pose:
        """Where a robot would stand to see the mapped piece as it sees the real one from `pose`."""
        first, centre = OFFSETS + 3 * slot, self._centres[slot]
        x, y, turn = self._mean[first : first + 3].tolist()
        place = centre + (complex(pose.x - x, pose.y - y) - centre) * cmath.rect(1, -turn)
        return Pose(place.real, place.imag, pose.yaw - turn)

    def predict(self, step: Pose, jitter: Matrix) -> None:
        """Take odometry's step. `jitter` has the variances of its random error, m and rad."""
        old = self.pose
        new = old.compose(step)
        dx, dy, turn = new.x - old.x, new.y - old.y, step.yaw
        distance = math.hypot(dx, dy)
        change = UNCHANGED.copy()
        change[:3, 2:OFFSETS] = (-dy, 0, dx, 0, 0), (dx, 0, dy, 0, 0), (1, 0, 0, turn, distance)
        stretch, overturn, veer = self._mean[SCALE:OFFSETS].tolist()
        turn_error = overturn * turn + veer * distance
        self._mean[:3] = new.x + stretch * dx, new.y + stretch * dy, new.yaw + turn_error
        # The warp moves the robot and every piece together, as it turns them about the robot.
        warp = UNCHANGED[:, :3].copy()
        for slot, centre in self._centres.items():
            first, arm = OFFSETS + 3 * slot, centre - complex(new.x, new.y)
            warp[first : first + 3] = (1, 0, -arm.imag), (0, 1, arm.real), (0, 0, 1)
        self._covariance = propagated(change, self._covariance)
        self._covariance += propagated(warp, distance * self._warp)
        # Odometry's random error: what was learnt, unless the robot stands; and what all have.
        slip, spin = (jitter * min(20 * (distance + abs(turn)), 1)).tolist()
        slip += 0.0005**2 + 0.005**2 * distance + (0.04 * distance) ** 2
        spin += 0.001**2 + 0.02**2 * (distance + abs(turn)) + (0.1 * turn) ** 2
        noise = [slip, slip, spin, DEPTH_CHANGE * distance, *[STEADY_CHANGE * distance] * 3]
        self._covariance.flat[:: STATES + 1] += noise + (distance * self._wander).tolist() * SLOTS

    def doubt(self, covariance: Matrix) -> None:
        """The pose may be this much further out."""
        self._covariance[:3, :3] += covariance

    def move_to(self, pose: Pose) -> None:
        self._mean[:3] = pose

    def forget_pieces(self) -> None:
        self._centres = {}

    def add_piece(self, slot: int, centre: complex) -> None:
        """Put a piece of which nothing is known yet in this slot, in place of any other."""
        states = slice(OFFSETS + 3 * slot, OFFSETS + 3 * slot + 3)
        self._mean[states] = self._covariance[states] = self._covariance[:, states] = 0
        self._covariance[states, states] = np.diag(self._anywhere)
        self._centres[slot] = centre

    def correct_by_walls(self, fit: Fit, prior: Prior) -> None:
        self._unseen_for -= 1
        if not math.isnan(fit.unseen):
            self._unseen, self._unseen_for = fit.unseen, SCANS_TO_CONFIRM
        before = self.copy() if self._unseen_for > 0 else None
        gradient = fit.gradient(prior, self.pose)
        update(self._mean, self._covariance, OF_POSE, fit.information.copy(), gradient, 0)
        if before:
            self._undo_along(self._unseen, before)
        self._limit()

    def correct_by_piece(self, slot: int, fit: Fit, prior: Prior, echoes: Matrix) -> None:
        """`echoes` are the rows of View.points that were fitted."""
        pose, jacobian = self._relative_to(slot)
        # Measure how far the echoes move, so that a turn can be weighed against a shift.
        middle, radius = _extent(echoes)
        arm = middle * cmath.rect(1 / radius, pose.yaw)
        to_pose = UNCHANGED[:4, :4].copy()
        to_pose[:, 2], to_pose[DEPTH, DEPTH] = (arm.imag, -arm.real, 1 / radius, 0), 0
        jacobian[2] *= radius
        jacobian[:2] -= to_pose[:2, 2:3] * jacobian[2]
        information = propagated(to_pose.T, fit.information)
        gradient = applied(to_pose.T, fit.gradient(prior, pose))
        update(self._mean, self._covariance, jacobian, information, gradient, WEAKEST)
        self._limit()

    def _relative_to(self, slot: int) -> tuple[Pose, Matrix]:
        """The pose as `seen_by` a piece, and the Jacobian of that and the depth."""
        first, pose = OFFSETS + 3 * slot, self.seen_by(slot, self.pose)
        turn, arm = float(self._mean[first + 2]), complex(pose.x, pose.y) - self._centres[slot]
        cos, sin, jacobian = math.cos(turn), math.sin(turn), OF_POSE.copy()
        jacobian[:2, :2] = (cos, sin), (-sin, cos)
        jacobian[:3, first : first + 3] = (-cos, -sin, arm.imag), (sin, -cos, -arm.real), (0, 0, -1)
        return pose, jacobian

    def _undo_along(self, heading: float, before: PoseFilter) -> None:
        """In a corridor the distance along it cannot be observed, but noise would seem to measure
        it. So that distance, and the scale error of the wheels, stay as they were."""
        along = math.cos(heading), math.sin(heading)
        frozen = np.zeros((STATES, STATES))  # projects onto the directions that are not updated
        frozen[SCALE, SCALE], onto = 1, np.outer(along, along)
        for first in (0, *(OFFSETS + 3 * slot for slot in self._centres)):
            frozen[first : first + 2, first : first + 2] = onto
        self._mean += applied(frozen, before._mean - self._mean)
        self._covariance += propagated(frozen, before._covariance - self._covariance)

    def _limit(self) -> None:
        learnt = self._mean[DEPTH:OFFSETS]
        np.minimum(np.maximum(learnt, LOWEST), HIGHEST, out=learnt)


def _extent(echoes: Matrix) -> tuple[complex, float]:
    """The middle of some echoes, and their usual distance from it."""
    places = echoes.view(np.complex128)[:, 0]
    middle = complex(places.sum()) / len(places)
    offsets = places - middle
    return middle, math.sqrt(np.vdot(offsets, offsets).real / len(places)) + 0.02
