"""Local SLAM: matches each scan to the last few submaps, and cuts the way into new ones."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization.view import Matrix, View
from gridpilot.sensors.scan import Scan
from gridpilot.slam._covariance import carried, fused, turned
from gridpilot.slam._surfels import Surfels
from gridpilot.slam.blind_drift import BlindDrift
from gridpilot.slam.matching import Match, match, search, thinned
from gridpilot.slam.motion_model import MotionModel
from gridpilot.slam.submap import Submap, joined

# Lengths are in tolerances, and angles in radians.
KEYFRAME = 2.0, 0.3  # of travel or of turn between two keyframes
KEYFRAMES, RECENT = 8, 5  # in a submap; finished submaps that a scan is matched to
# A surfel counts in full once it has stayed in place for so many seconds, or for so much of the
# robot's travel, and for at least three scans. That keeps passers-by out of the match.
PROVEN = 1.5, 4.0
# The newest walls were drawn from the last few poses, and share their error. So a match starts from
# only this share of the last pose's covariance. With all of it, someone who walks ahead in a
# corridor would be taken for its end wall.
UNSHARED = 0.6
# Shares of the usual number of inliers. Under the first, other starts are tried; under the second,
# a WINDOW is searched.
SUSPECT, POOR = 0.85, 0.45
FEW, CLEAR_TURN = 4, 0.05  # points; radians
WINDOW, WIDEST = (6.0, 0.5), 3  # it is up to so many times wider after a gap
SLIPPED = 1.0, 0.1  # standard deviations of a step that the scans have shown to be wrong
CHANGED = 0.3  # share of the scene; a scan that matches poorly and has changed so much misfits
# The pose is doubted after so many misfits in a row, and goes on by odometry: the robot may only
# have tilted, or be in a crowd. After so many seconds of that, its way is lost.
DOUBTED_AFTER, LOST_AFTER = 3, 3.0
IN_VIEW_FOR = 16  # keyframes, for about which a wall that has come into view checks the odometry
IDENTITY = np.eye(3)


class FrontEnd:
    """Tracks the pose from scan to scan. It drifts slowly, and loop closures never make it jump.

    Attributes:
        submap: the one being filled.
        pose: the robot's at the latest scan, in that submap.
        covariance: of that pose among the walls near it. It grows while there are none.
    """

    def __init__(self, odometry: Pose, tolerance: float) -> None:
        self._tolerance, self._motion = tolerance, MotionModel(tolerance)
        self.submap = Submap(odometry, Surfels(tolerance), BlindDrift(self._motion.calibration))
        self.pose = Pose()
        self.covariance: Matrix = np.zeros((3, 3))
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
    def is_in_doubt(self) -> bool:
        return self._failures >= DOUBTED_AFTER

    @property
    def is_lost(self) -> bool:
        last_fit = self._last_fit[0].stamp if self._last_fit else self._stamp
        return self.is_in_doubt and self._stamp - last_fit > LOST_AFTER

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
        self._odometry, self._stamp = view.odometry, view.stamp
        found = self._track(view, points, step, scan.turn_rate * scan.timing_error)
        self._failures = 0 if found else self._failures + 1
        if found:
            if len(self._walls) and len(points) > FEW:
                agreement = min(max(step.yaw * self._step.yaw / CLEAR_TURN**2, -1), 1)
                self.submap.points += len(points)
                self.submap.inliers += found.inliers
                self.submap.turns_agreed += agreement
                self._usual += 0.2 * (found.inliers / len(points) - self._usual)
            self._last_fit = view, self.pose
            self._enter(scan, seen)

    def begin_submap(self, is_adrift: bool) -> None:
        """Finish the submap, and begin one where the robot is. Adrift, it forgets the others."""
        old, pose = self.submap, self.pose
        inverse = pose.inverse()
        if is_adrift:
            self._recent, self._walls = [], Surfels(self._tolerance)
            self._last_fit, self._usual, self._failures = None, 0.0, 0
        else:
            odometry = self._began.inverse().compose(self._odometry)
            self._motion.calibrate(odometry, self._distance, pose, self._drift, old.blind.slopes)
            recent = [*self._recent[1 - RECENT :], (old, Pose())]
            self._recent = [(submap, inverse.compose(place)) for submap, place in recent]
            self._walls = joined(self._recent)
        blind = BlindDrift(self._motion.calibration)
        self.submap = Submap(pose, Surfels(self._tolerance), blind, self._drift, is_adrift)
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

    def _enter(self, scan: Scan, seen: Surfels) -> None:
        self.submap.surfels.merge(seen, self.pose)
        self._walls.merge(seen, self.pose)
        keyframes = self.submap.keyframes
        if not keyframes or self._keyframes_in(keyframes[-1][1].inverse().compose(self.pose)) > 1:
            keyframes.append((scan, self.pose))

    def _track(self, view: View, points: Matrix, odometry_step: Pose, blur: float) -> Match | None:
        """One step of a Kalman filter. Returns the match, unless the scan misfits."""
        step, noise = self._motion.predict(odometry_step, self._step, blur)
        before, expected = self.pose, self.pose.compose(step)
        noise, relative = turned(noise, before.yaw), carried(self._relative, before, expected)
        found, has_slipped = self._best_match(view, points, step, relative + noise)
        noise += self._slipped * has_slipped
        self.pose, inliers, information = found or (expected, 0, np.zeros((3, 3)))
        self._step = before.inverse().compose(self.pose)
        self._distance += math.hypot(step.x, step.y)
        if inliers > FEW:
            self._motion.learn(expected.inverse().compose(self.pose), self._step)
        self._relative = fused(relative + noise, information) * (UNSHARED if inliers > FEW else 1)
        self.covariance = fused(carried(self.covariance, before, expected) + noise, information)
        # Walls stay in view for many scans, so a match's error adds up only once a keyframe.
        scans_a_keyframe = 1 / min(max(self._keyframes_in(self._step), 0.01), 1)
        added = fused(noise, scans_a_keyframe * information)
        self._drift = carried(self._drift, before, expected) + added
        information = IN_VIEW_FOR * scans_a_keyframe * information
        unmeasured = IDENTITY - fused(noise, information) @ information
        self.submap.blind.add(before, self.pose, self._motion.scatter(step), unmeasured)
        return found

    def _best_match(
        self, view: View, points: Matrix, step: Pose, prior: Matrix
    ) -> tuple[Match | None, bool]:
        """The match if there is one, and whether it shows odometry's step to be wrong."""
        expected, usual = self.pose.compose(step), self._usual * len(points)
        near = match(self._walls, points, expected, expected, prior)
        if near.inliers < SUSPECT * usual:
            far = self._rematch(points, step, prior + self._slipped)
            is_better = far.inliers > 1.1 * near.inliers + FEW
            if is_better and not self._has_scene_changed(view, far.pose):
                return far, True
        misfits = near.inliers < POOR * usual and self._has_scene_changed(view, near.pose)
        return None if misfits else near, False

    def _rematch(self, points: Matrix, step: Pose, covariance: Matrix) -> Match:
        """The best match if the wheels have slipped, frozen, or counted reversing as forward."""
        expected, few = self.pose.compose(step), thinned(points, 90)
        steps = step, Pose(-step.x, -step.y, step.yaw), self._step, Pose()
        starts = [self.pose.compose(each) for each in steps]
        tries = [match(self._walls, few, start, expected, covariance) for start in starts]
        if max(each.inliers for each in tries) < POOR * self._usual * len(few):
            x, y, turn = (3 * np.sqrt(covariance.diagonal())).tolist()
            wider = min(max(1, max(x, y) / self._tolerance / WINDOW[0], turn / WINDOW[1]), WIDEST)
            metres = wider * WINDOW[0] * self._tolerance
            tries += search(self._walls, few, expected, metres, wider * WINDOW[1])
        best = max(tries, key=lambda each: each.inliers)
        return match(self._walls, points, best.pose, expected, covariance)

    def _has_scene_changed(self, view: View, pose: Pose) -> bool:
        """Round a corner little matches too, but there the scans do not contradict each other."""
        if self._last_fit is None:
            return False
        last, seen_from = self._last_fit
        return view.change_since(last, seen_from.inverse().compose(pose)) > CHANGED

    def _keyframes_in(self, step: Pose) -> float:
        distance = math.hypot(step.x, step.y) / self._tolerance
        return max(distance / KEYFRAME[0], abs(step.yaw) / KEYFRAME[1])
