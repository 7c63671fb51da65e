"""Local SLAM: matches each scan to the last few submaps, and cuts the way into new ones."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix, View
from gridpilot.sensors.scan import Scan
from gridpilot.slam._surfels import Surfels
from gridpilot.slam.matching import Match, match, search, thinned
from gridpilot.slam.motion_model import MotionModel
from gridpilot.slam.submap import Submap, joined

# Lengths are in tolerances, and angles in radians.
KEYFRAME = 2.0, 0.3  # of travel and of turn between two keyframes
KEYFRAMES, RECENT = 8, 5  # in a submap; submaps that a scan is matched to
MOVED, STANDING_SCANS = (0.25, 0.02), 6  # a robot that has not moved so far enters only so many
SUSPECT = 0.85  # of the usual share of inliers; a match under it is tried from other starts
POOR = 0.45  # of the same; under it, a window is searched
WINDOW = 6.0, 0.5
BLIND_FOR = 3  # scans in a row that match nothing though the lidar sees, before the way is lost
# Variances of x and y in tolerances, and of yaw, after odometry has been found wrong.
SLIPPED = np.array((1.0, 1.0, 0.2**2))


class FrontEnd:
    """It drifts slowly, and never jumps.

    Attributes:
        submap: the one being filled.
        pose, covariance: the robot's at the latest scan, in that submap.
        odometry: where odometry had it then.
    """

    def __init__(self, odometry: Pose, tolerance: float) -> None:
        self.submap = Submap(odometry, Surfels(tolerance))
        self.pose, self.odometry = Pose(), odometry
        self.covariance: Matrix = np.zeros((3, 3))
        self._tolerance, self._motion = tolerance, MotionModel(tolerance)
        self._recent: list[tuple[Submap, Pose]] = []  # with their poses in `submap`
        self._walls = Surfels(tolerance)  # of those and of `submap`
        self._drift = np.zeros((3, 3))  # the covariance of `pose` from the submap's start
        self._began, self._distance = odometry, 0.0  # the submap, by odometry
        self._step = Pose()  # between the last two scans
        self._entered, self._standing = Pose(), 0
        self._usual = 0.0  # share of inliers
        self._previous: View | None = None
        self._previous_pose = Pose()
        self._failures = 0

    def track(self, view: View) -> bool:
        """Move to a scan's pose. Says whether the scan fits what was seen before."""
        self._seen = Surfels(self._tolerance)
        self._seen.add(view.points)
        self._points = self._seen.points()
        step, variances = self._motion.predict(self.odometry.inverse().compose(view.odometry))
        expected = self.pose.compose(step)
        noise = turned(np.diag(variances), self.pose.yaw)
        lever = np.eye(3)
        lever[:2, 2] = self.pose.y - expected.y, expected.x - self.pose.x
        covariance = lever @ self.covariance @ lever.T + noise
        found = match(self._walls, self._points, expected, expected, covariance)
        if found.inliers < SUSPECT * self._usual * len(self._points):
            slipped = np.diag(SLIPPED * (self._tolerance**2, self._tolerance**2, 1))
            if better := self._rematch(view, found, step, covariance + slipped):
                found, covariance, noise = better, covariance + slipped, noise + slipped
        share = found.inliers / max(len(self._points), 1)
        fits = not self._has_lost(view, found, share)
        self.covariance = np.linalg.inv(np.linalg.inv(covariance) + found.information)
        # The walls outlast many scans, so a scan's own error is carried on only in part.
        moved = math.hypot(step.x, step.y)
        outlast = KEYFRAME[0] / max(moved / self._tolerance + 4 * abs(step.yaw), 0.02)
        gained = np.linalg.inv(np.linalg.inv(noise) + max(outlast, 1) * found.information)
        self._drift = lever @ self._drift @ lever.T + gained * min(1, 20 / outlast)
        if outlast < 20:
            self._motion.on_surprise(expected.inverse().compose(found.pose))
        self._usual += 0.2 * (share - self._usual) if fits else 0
        self._step, self._distance = self.pose.inverse().compose(found.pose), self._distance + moved
        self.pose, self.odometry = found.pose, view.odometry
        self._failures = 0 if fits else self._failures + 1
        if fits:
            self._previous = view
            self._previous_pose = self.pose
        return fits

    @property
    def is_lost(self) -> bool:
        return self._failures >= BLIND_FOR

    @property
    def is_full(self) -> bool:
        return len(self.submap.keyframes) >= KEYFRAMES

    def enter(self, scan: Scan, view: View) -> None:
        """Add the scan that was tracked last."""
        if self._is_apart(self._entered, MOVED):
            self._entered, self._standing = self.pose, 0
        self._standing += 1
        if self._standing <= STANDING_SCANS or not len(self.submap.surfels):
            self.submap.surfels.merge(self._seen, self.pose)
            self._walls.merge(self._seen, self.pose)
        keyframes = self.submap.keyframes
        if not keyframes or self._is_apart(keyframes[-1][1], KEYFRAME):
            keyframes.append((scan, self.pose))

    def begin_submap(self) -> None:
        """Finish the present submap, and begin one where the robot is."""
        old, pose, is_lost = self.submap, self.pose, self.is_lost
        self.submap = Submap(pose, Surfels(self._tolerance), self._drift, is_lost)
        inverse = pose.inverse()
        if is_lost:
            self._recent, self._walls, self._usual = [], Surfels(self._tolerance), 0.0
            self._previous, self._failures = None, 0
        else:
            odometry = self._began.inverse().compose(self.odometry)
            self._motion.calibrate(odometry, self._distance, pose, self._drift)
            recent = [*self._recent[1 - RECENT :], (old, Pose())]
            self._recent = [(submap, inverse.compose(place)) for submap, place in recent]
            self._walls = joined([each for each, _ in recent], [at for _, at in recent], pose)
            self._previous_pose = inverse.compose(self._previous_pose)
        self.pose, self.covariance = Pose(), turned(self.covariance, -pose.yaw)
        self._drift, self._began, self._distance = np.zeros((3, 3)), self.odometry, 0.0
        self._entered, self._standing = Pose(), 0

    def _rematch(self, view: View, near: Match, step: Pose, covariance: Matrix) -> Match | None:
        """A clearly better match, if the wheels slipped, froze, or counted reversing as forward."""
        expected = self.pose.compose(step)
        steps = step, Pose(-step.x, -step.y, step.yaw), self._step, Pose()
        few = thinned(self._points, 90)
        tries = [
            match(self._walls, few, self.pose.compose(each), expected, covariance) for each in steps
        ]
        if max(each.inliers for each in tries) < POOR * self._usual * len(few):
            tries += search(self._walls, few, expected, WINDOW[0] * self._tolerance, WINDOW[1])
        start = max(tries, key=lambda each: each.inliers).pose
        far = match(self._walls, self._points, start, expected, covariance)
        return far if far.inliers > 1.1 * near.inliers + 3 else None

    def _has_lost(self, view: View, found: Match, share: float) -> bool:
        """Round a corner little matches too, but there the scans do not contradict each other."""
        if not self._previous or share >= POOR * self._usual:
            return False
        step = self._previous_pose.inverse().compose(found.pose)
        return view.change_since(self._previous, step) > 0.3

    def _is_apart(self, other: Pose, limits: tuple[float, float]) -> bool:
        x, y, turn = other.inverse().compose(self.pose)
        return math.hypot(x, y) > limits[0] * self._tolerance or abs(turn) > limits[1]


def turned(covariance: Matrix, yaw: float) -> Matrix:
    cos, sin = math.cos(yaw), math.sin(yaw)
    turn = np.array(((cos, -sin, 0), (sin, cos, 0), (0, 0, 1)))
    return turn @ covariance @ turn.T
