"""Local SLAM: matches each scan to the last few submaps, and cuts the way into new ones."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix, View
from gridpilot.sensors.scan import Scan
from gridpilot.slam._surfels import Surfels
from gridpilot.slam.covariance import carried, fused, turned
from gridpilot.slam.matching import Match, match, search, thinned
from gridpilot.slam.motion_model import MotionModel
from gridpilot.slam.submap import Submap, joined

# Lengths are in tolerances, and angles in radians.
KEYFRAME = 2.0, 0.3  # of travel or of turn between two keyframes
KEYFRAMES, RECENT = 8, 5  # in a submap; finished submaps that a scan is matched to
# A surfel is proven to stand still, unlike a passer-by, by staying for so many seconds, or for so
# much of the robot's travel; and by at least three scans.
PROVEN = 1.5, 4.0
# The newest walls were drawn from the last few poses, and share their error. So a match starts from
# only this share of the last pose's covariance. With all of it, someone who walks ahead in a
# corridor would be taken for its end wall.
UNSHARED = 0.6
# Shares of the usual number of inliers. Under the first, other starts are tried; under the second,
# a WINDOW is searched.
SUSPECT, POOR = 0.85, 0.45
WINDOW = 6.0, 0.5
SLIPPED = 1.0, 0.1  # standard deviations of a step that the scans have shown to be wrong
CHANGED, LOST_AFTER = 0.3, 3  # the way is lost if so much of the scene changes for so many scans


class FrontEnd:
    """It drifts slowly, and never jumps.

    Attributes:
        submap: the one being filled.
        pose: the robot's at the latest scan, in that submap.
        covariance: of that pose among the walls near it. It grows while there are none.
    """

    def __init__(self, odometry: Pose, tolerance: float) -> None:
        self.submap, self.pose = Submap(odometry, Surfels(tolerance)), Pose()
        self.covariance: Matrix = np.zeros((3, 3))
        self._tolerance, self._motion = tolerance, MotionModel(tolerance)
        self._slipped = np.diag(np.square((SLIPPED[0] * tolerance,) * 2 + (SLIPPED[1],)))
        self._recent: list[tuple[Submap, Pose]] = []  # with their poses in `submap`
        self._walls = Surfels(tolerance)  # of those, and of `submap`
        # Covariances of `pose`: among the newest walls, and from the start of the submap.
        self._relative: Matrix = np.zeros((3, 3))
        self._drift: Matrix = np.zeros((3, 3))
        self._began, self._distance = odometry, 0.0  # by odometry: the submap, and the way since
        self._odometry, self._stamp, self._step = odometry, -math.inf, Pose()  # of the last scan
        self._last_fit: tuple[View, Pose] | None = None
        self._usual, self._failures = 0.0, 0  # the share of inliers; scans in a row that misfit

    @property
    def is_lost(self) -> bool:
        return self._failures >= LOST_AFTER

    @property
    def is_full(self) -> bool:
        return len(self.submap.keyframes) >= KEYFRAMES

    def update(self, scan: Scan, view: View) -> None:
        """Move to a scan's pose, and enter the scan unless it contradicts the one before."""
        # As surfels, the echoes count by their length of wall: a person close by has many beams.
        seen = Surfels(self._tolerance)
        travel = math.hypot(self._step.x, self._step.y) / self._tolerance
        proof = max(abs(view.stamp - self._stamp) / PROVEN[0], travel / PROVEN[1])
        seen.add(view.points, min(proof, 1 / 3))
        points = seen.points()
        step = self._odometry.inverse().compose(view.odometry)
        inliers = self._track(points, step, scan.turn_rate * scan.timing_error)
        self._odometry, self._stamp = view.odometry, view.stamp
        if len(self._walls):
            self.submap.record += len(points), inliers, step.yaw * self._step.yaw
        if inliers < POOR * self._usual * len(points) and self._has_scene_changed(view):
            self._failures += 1
            return
        self._usual += 0.2 * (inliers / max(len(points), 1) - self._usual)
        self._failures, self._last_fit = 0, (view, self.pose)
        self.submap.surfels.merge(seen, self.pose)
        self._walls.merge(seen, self.pose)
        keyframes = self.submap.keyframes
        if not keyframes or self._keyframes_in(keyframes[-1][1].inverse().compose(self.pose)) > 1:
            keyframes.append((scan, self.pose))

    def begin_submap(self, is_adrift: bool) -> None:
        """Finish the submap, and begin one where the robot is. Adrift, it forgets the others."""
        old, pose = self.submap, self.pose
        self.submap = Submap(pose, Surfels(self._tolerance), self._drift, is_adrift)
        inverse = pose.inverse()
        if is_adrift:
            self._recent, self._walls = [], Surfels(self._tolerance)
            self._last_fit, self._usual, self._failures = None, 0.0, 0
        else:
            odometry = self._began.inverse().compose(self._odometry)
            self._motion.calibrate(odometry, self._distance, pose, self._drift)
            recent = [*self._recent[1 - RECENT :], (old, Pose())]
            self._recent = [(submap, inverse.compose(place)) for submap, place in recent]
            self._walls = joined(self._recent)
        if self._last_fit:
            self._last_fit = self._last_fit[0], inverse.compose(self._last_fit[1])
        self.pose, self._drift = Pose(), np.zeros((3, 3))
        self.covariance = turned(self.covariance, -pose.yaw)
        self._relative = turned(self._relative, -pose.yaw)
        self._began, self._distance = self._odometry, 0.0

    def restart(self, odometry: Pose) -> None:
        """Begin a submap after the robot has been carried."""
        self._odometry = odometry
        self.begin_submap(True)

    def _track(self, points: Matrix, odometry_step: Pose, blur: float) -> float:
        """One step of a Kalman filter. Returns the number of points that lie on walls."""
        step, noise = self._motion.predict(odometry_step, self._step, blur)
        before, expected = self.pose, self.pose.compose(step)
        noise = turned(noise, before.yaw)
        prior = UNSHARED * carried(self._relative, before, expected) + noise
        found = match(self._walls, points, expected, expected, prior)
        if found.inliers < SUSPECT * self._usual * len(points):
            other = self._rematch(points, step, prior + self._slipped)
            if other.inliers > 1.1 * found.inliers + 3:
                found, prior, noise = other, prior + self._slipped, noise + self._slipped
        self.pose, self._step = found.pose, before.inverse().compose(found.pose)
        self._distance += math.hypot(step.x, step.y)
        self._motion.learn(expected.inverse().compose(self.pose), self._step)
        self._relative = fused(prior, found.information)
        covariance = carried(self.covariance, before, expected) + noise
        self.covariance = fused(covariance, found.information)
        # Walls stay in view for many scans, so a match's error adds up only once a keyframe.
        scans_a_keyframe = 1 / min(max(self._keyframes_in(self._step), 0.01), 1)
        added = fused(noise, scans_a_keyframe * found.information)
        self._drift = carried(self._drift, before, expected) + added
        return found.inliers

    def _rematch(self, points: Matrix, step: Pose, covariance: Matrix) -> Match:
        """The best match if the wheels have slipped, frozen, or counted reversing as forward."""
        expected, few = self.pose.compose(step), thinned(points, 90)
        steps = step, Pose(-step.x, -step.y, step.yaw), self._step, Pose()
        starts = [self.pose.compose(each) for each in steps]
        tries = [match(self._walls, few, start, expected, covariance) for start in starts]
        if max(each.inliers for each in tries) < POOR * self._usual * len(few):
            tries += search(self._walls, few, expected, WINDOW[0] * self._tolerance, WINDOW[1])
        best = max(tries, key=lambda each: each.inliers)
        return match(self._walls, points, best.pose, expected, covariance)

    def _has_scene_changed(self, view: View) -> bool:
        """Round a corner little matches too, but there the scans do not contradict each other."""
        if self._last_fit is None:
            return False
        last, pose = self._last_fit
        return view.change_since(last, pose.inverse().compose(self.pose)) > CHANGED

    def _keyframes_in(self, step: Pose) -> float:
        distance = math.hypot(step.x, step.y) / self._tolerance
        return max(distance / KEYFRAME[0], abs(step.yaw) / KEYFRAME[1])
