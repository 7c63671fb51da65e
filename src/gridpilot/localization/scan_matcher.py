"""Follows one pose from scan to scan, correcting the drift of odometry against the map.

Where walls stand all round, a scan is fitted to the map as it is drawn. Elsewhere furniture that
has moved could draw the pose to it, so the walls are fitted first, and then each piece on its own.
If a scan suits the map or the scan before badly, the step that odometry gave is questioned.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization._pieces import Pieces
from gridpilot.localization.furniture import Furniture
from gridpilot.localization.pose_filter import PoseFilter
from gridpilot.localization.view import WALLS, Fit, Matrix, Prior, View

# Variances of x, y and yaw: of a pose placed by hand; of one that a search found, which may rest
# on furniture that has moved; and round each start of a wider fit.
PLACED = np.diag([0.15**2, 0.15**2, 0.2**2])
FOUND = np.diag([0.35**2, 0.35**2, 0.15**2])
BETWEEN_STARTS = np.diag([0.06**2, 0.06**2, 0.05**2])
OF_POSITION = np.diag([1.0, 1.0, 0.0])
OFFSETS = [
    Pose(x, y, yaw)
    for yaw in (0.0, -0.17, 0.17)
    for x, y in ((0, 0), (0.12, 0), (0, 0.12), (-0.12, 0), (0, -0.12))
]
FEW_POINTS, SOME_POINTS = 40, 100  # to choose among the starts, and to judge the best

MIN_ROUGHNESS, MAX_ROUGHNESS = 0.004, 0.035  # m between the true walls and the map's
JITTER = 3.0  # the variance of odometry's random error, over that of the corrections which show it
ERRATIC = 0.03  # m of that error from one scan to the next, above which odometry is hardly trusted
SUSPECT_MISFIT, SUSPECT_CHANGE = 0.04, 0.06  # a rise, and a share, that call odometry into question
ALL_ROUND = 0.1  # share of the view that must be wall in the direction that has the least
# A few echoes fit some wall by chance. A fit counts if it has this share of the view; or else this
# share, and this number, of the echoes that are near walls.
MUCH_WALL, LEAST_MATCHED, FEWEST_MATCHED = 0.15, 0.4, 4
WIDEST_BOX = 6.0  # tolerances; anything narrower may stand in front of the wall that it fits


class Match(NamedTuple):
    """A fit to the map as it is drawn, furniture and all."""

    fit: Fit
    misfit: float  # against the map
    change: float  # against the scan before

    def is_clearly_better(self, other: Match, is_erratic: bool) -> bool:
        """Unless odometry `is_erratic` the scan before must agree, or furniture that has moved
        could draw the pose to it."""
        steadier, closer = other.change - self.change, other.misfit - self.misfit
        has_more_wall = self.fit.on_walls > 1.15 * other.fit.on_walls + 0.02
        if is_erratic:
            return self.fit.on_walls > other.fit.on_walls and max(closer, closer + steadier) > 0.03
        return has_more_wall and closer > 0 and steadier > 0.01 and closer + steadier > 0.05


class ScanMatcher:
    """It never gives up: `misfit` and `change` say how well the latest scan went.

    Attributes:
        pose, odometry: where the robot was at the latest scan, on the map and by odometry.
        misfit, change: as in View. `usual_misfit` is the mean of the last few scans before it.
    """

    def __init__(
        self, pose: Pose, odometry: Pose, pieces: Pieces, view: View | None = None
    ) -> None:
        """`view` is the scan from which the pose was found, if it was not placed by hand."""
        self.pose, self.odometry, self._view = pose, odometry, view
        self.misfit = self.usual_misfit = self.change = 0.0
        self._covariance = FOUND if view else PLACED  # of `pose`
        self._furniture = Furniture(PoseFilter(pose, self._covariance, pieces.tolerance), pieces)
        self._roughness = 0.015
        self._jitter = np.zeros(2)  # mean squares of the recent corrections, in m and rad
        self._before, self._step = pose, Pose()  # the filter's last pose, and its step to there
        self._has_matched = self._has_walls_all_round = False

    @property
    def map_to_odom(self) -> Pose:
        return self.pose.compose(self.odometry.inverse())

    @property
    def covariance(self) -> Matrix:
        """Of x, y and yaw. No number of scans makes a pose better than the walls it rests on."""
        return self._covariance + OF_POSITION * (0.7 * self._roughness) ** 2

    @property
    def _filter(self) -> PoseFilter:
        return self._furniture.state

    def match(self, view: View, pieces: Pieces) -> Pose:
        """Where the robot was on the map at the time of the scan."""
        if self._furniture.pieces is not pieces:
            self._furniture = Furniture(self._filter, pieces)
        step = self.odometry.inverse().compose(view.odometry)
        self._filter.predict(step, self._jitter)
        self.usual_misfit += 0.3 * (self.misfit - self.usual_misfit)
        if not view.has_echoes:
            self._take_estimate(view)
        elif self._has_matched:
            self._track(view, step)
        else:
            self._begin(view)
        if not self._has_matched:
            self.usual_misfit, self._has_matched = self.misfit, view.has_echoes
        self.odometry, self._view, now = view.odometry, view, self._filter.pose
        self._before, self._step = now, self._before.inverse().compose(now)
        return self.pose

    def shift(self, transform: Pose) -> None:
        """Move the pose, which has been found to be a little way off."""
        self.pose = self._before = transform.compose(self.pose)
        self._furniture.forget()
        self._filter.move_to(self.pose)
        self._filter.doubt(BETWEEN_STARTS)

    def _begin(self, view: View) -> None:
        """The first match. A placed pose may be far out, but only walls can show that it is."""
        start = best = self._filter.pose
        spread, pieces = BETWEEN_STARTS, self._furniture.pieces
        if self._view is None:
            starts = [start.compose(offset) for offset in OFFSETS]
            best = self._fit_widely(view, starts, self._filter.prior()).pose
            if best.distance(start) < view.tolerance / 2 or view.favours(pieces, best, start):
                start, spread = best, BETWEEN_STARTS / 4
        self._correct(view, start, spread, best)

    def _track(self, view: View, step: Pose) -> None:
        """Correct the expected pose, unless that goes badly and another is clearly better."""
        uncorrected, last, expected = self._furniture.copy(), self.pose, self._filter.pose
        guess = last.compose(self._before.inverse().compose(expected))
        self._correct(view, guess, self._filter.covariance, guess)
        if self.misfit > self.usual_misfit + SUSPECT_MISFIT or self.change > SUSPECT_CHANGE:
            change = self.change
            if other := self._after_another_step(view, uncorrected.state, last, step, guess):
                self._furniture = uncorrected
                self._correct(view, other.fit.pose, BETWEEN_STARTS / 4, other.fit.pose)
                # Unless that explains the change, the robot may be in a place that looks alike.
                self.change = other.change if other.change < SUSPECT_CHANGE else change

    def _after_another_step(
        self, view: View, state: PoseFilter, last: Pose, step: Pose, guess: Pose
    ) -> Match | None:
        """The wheels may have slipped, counted reversing as forward, frozen, or been pushed aside.

        Returns the match if that is clearly so. Widens the `state`, which has not been corrected.
        """
        faces = self._furniture.pieces.faces
        fit = view.fit(faces, guess, state.covariance, state.prior(), self._roughness, SOME_POINTS)
        near = Match(fit, self.misfit, self.change)
        steps = Pose(), Pose(-step.x, -step.y, step.yaw), self._step
        starts = [last.compose(each) for each in steps]
        starts += [guess.compose(offset) for offset in (*OFFSETS[1:6], OFFSETS[10])]
        state.doubt(PLACED)
        fit = self._fit_widely(view, starts, state.prior()._replace(pose=guess))
        far = Match(fit, view.misfit(faces, fit.pose), self._change(view, last, fit.pose))
        return far if far.is_clearly_better(near, bool(self._jitter[0] > ERRATIC**2)) else None

    def _fit_widely(self, view: View, starts: list[Pose], prior: Prior) -> Fit:
        """Fit a few of the points from each start, then more from the best."""
        faces, expected = self._furniture.pieces.faces, prior.pose

        def attempt(start: Pose) -> tuple[float, Pose]:
            fit = view.fit(faces, start, BETWEEN_STARTS, prior, self._roughness, FEW_POINTS)
            away = fit.pose.distance(expected) + abs(fit.pose.yaw - expected.yaw)
            return fit.on_walls - 0.2 * away, fit.pose

        start = max(map(attempt, starts))[1]
        return view.fit(faces, start, BETWEEN_STARTS / 4, prior, self._roughness, SOME_POINTS)

    def _correct(self, view: View, start: Pose, spread: Matrix, guess: Pose) -> None:
        """Seek the walls from `start`, which is good to `spread`, and new pieces from `guess`."""
        furniture, prior, roughness = self._furniture, self._filter.prior(), self._roughness
        pieces, faces = furniture.pieces, furniture.pieces.faces
        if self._has_walls_all_round:
            fit = view.fit(faces, start, spread, prior, roughness, pieces=pieces)
            self._has_walls_all_round = fit.weakest > ALL_ROUND
        if self._has_walls_all_round:
            furniture.forget()
            self._correct_by_walls(fit, prior)
        else:
            owners = furniture.sort(view, start)
            walls = view.points.compress(owners == WALLS, 0)
            fit = view.fit(faces, start, spread, prior, roughness, points=walls)
            if _is_of_walls(fit, len(walls), view, start):
                self._correct_by_walls(fit, prior)
            furniture.follow(view, owners, guess, roughness)
            self._has_walls_all_round = fit.weakest > ALL_ROUND
        self._take_estimate(view)

    def _correct_by_walls(self, fit: Fit, prior: Prior) -> None:
        self._filter.correct_by_walls(fit, prior)
        if self._has_matched:
            pose = self._filter.pose
            shift, turn = pose.distance(prior.pose), abs(wrap(pose.yaw - prior.pose.yaw))
            squares = JITTER * min(shift, 0.05) ** 2, JITTER * min(turn, 0.1) ** 2
            self._jitter += 0.1 * (squares - self._jitter)
        roughness = min(max(fit.roughness, MIN_ROUGHNESS), MAX_ROUGHNESS)
        self._roughness += 0.3 * (roughness - self._roughness)

    def _take_estimate(self, view: View) -> None:
        self.pose, self._covariance = self._filter.estimate()
        self.misfit = view.misfit(self._furniture.pieces.faces, self.pose)
        self.change = self._change(view, self._before, self._filter.pose)

    def _change(self, view: View, before: Pose, pose: Pose) -> float:
        step = before.inverse().compose(pose)
        return view.change_since(self._view, step) if self._view else 0.0


def _is_of_walls(fit: Fit, echoes: int, view: View, start: Pose) -> bool:
    """Whether a fit of the echoes near walls is more than chance, or a box taken for a wall."""
    is_narrow = fit.on_walls * view.breadth < WIDEST_BOX * view.tolerance
    if is_narrow and fit.pose.distance(start) > view.tolerance:
        return False
    is_sound = fit.matched > LEAST_MATCHED and fit.matched * echoes > FEWEST_MATCHED
    return is_sound or fit.on_walls > MUCH_WALL
