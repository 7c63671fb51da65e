"""Our own localizer: tracks a pose, notices when it is wrong, and finds the right one."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.localization._faces import Faces
from gridpilot.localization._pieces import Pieces
from gridpilot.localization.localizers import BridgingLocalizer
from gridpilot.localization.scan_matcher import ScanMatcher
from gridpilot.localization.search import Hypothesis, Ranking
from gridpilot.localization.searcher import Searcher, Submit
from gridpilot.localization.trail import Trail
from gridpilot.localization.view import Matrix, View
from gridpilot.sensors.odometry import Jump

# Misfits, as View measures them.
EXCELLENT = 0.07  # a pose that fits so well is not questioned
FAIR = 0.15  # a placed pose that fits so well is driven on while the search runs
POOR = 0.3  # a tracked pose that fits so badly is compared with the rest of the map
HOPELESS, HOPELESS_FOR = 0.65, 1.0  # and one that fits so badly for so many seconds is given up

# The robot was moved if, from one scan to the next, any of these pairs is exceeded: the share of
# the scene that has changed, and the rise of the misfit. So half of the scene is enough by itself.
CARRIED = (0.5, -1.0), (0.25, 0.04), (0.1, 0.17)
CHECK_EVERY = 15.0  # tolerances of travel between two searches on account of a poor fit
CLEARLY_WORSE = 0.1  # misfit by which our own place must lose, for another to be sure at once
FURTHEST_MOVE = 5.8  # tolerances by which moved furniture may mislead a search
# Radians by which the heading may be out after a jump of odometry: with scans to correct it, and
# with none. Then a hundredth of a radian would put the robot 5 cm aside after 5 m.
BRIDGED, BRIDGED_BLIND = 0.1, 0.005
SMALL_MAP = 1_000_000  # cells; it takes a few milliseconds to prepare one for faster rays

SEARCHING = "the robot is still working out where it is"
AMBIGUOUS = "several places on the map look like this one; move the robot, or send initialpose"
UNEXPLAINED = "no place on the map matches the scans; check the map, or send initialpose"


class Trust(NamedTuple):
    """The terms on which a pose that we were given, or had, is kept without being unique."""

    allowance: float  # by how much its misfit may exceed that of the best place
    worst: float  # misfit

    def covers(self, misfit: float, best: float) -> bool:
        return misfit <= min(best + self.allowance, self.worst)


# For a pose that the user gave, one that was tracked, and either once a search has doubted it.
PLACED, TRACKED, REFUTED = Trust(0.05, 0.45), Trust(0.18, HOPELESS), Trust(0.0, 0.3)


class ScanLocalizer(BridgingLocalizer):
    """Dead reckoning from a known start, corrected by each scan if there are any.

    With no start, or after losing its way, it searches the map, and tracks its best guess
    meanwhile. The result of a search is taken up at a later scan.

    Attributes:
        map_to_odom: the best guess, if it `has_guess`.
    """

    def __init__(self, map_to_odom: Pose | None) -> None:
        super().__init__(map_to_odom or Pose())
        self.has_guess = map_to_odom is not None
        self._doubt = None if self.has_guess else NavigationError(Failure.NOT_LOCALIZED, SEARCHING)
        self._matcher: ScanMatcher | None = None
        self._map: tuple[Grid, Pieces] | None = None
        self._searcher, self._trail, self._trust = Searcher(), Trail(), PLACED
        self._tolerable_at = math.inf  # the time of the last scan that was not hopeless

    @property
    def is_searching(self) -> bool:
        return self._doubt is not None

    @property
    def covariance(self) -> Matrix:
        """Of the best guess alone, however many places look like it; zero if it is not known."""
        if self._matcher is None:
            return np.zeros((3, 3))
        rival = *self._trail.rival, 0.0
        return self._matcher.covariance + np.outer(rival, rival) / 4

    def on_view(self, view: View, grid: Grid, submit: Submit) -> None:
        if self._map is None or self._map[0] is not grid:
            faces = Faces(grid)
            if grid.occupancy.size < SMALL_MAP:
                faces.speed_up_rays()
            self._map = grid, Pieces(faces, view.tolerance)
        pieces, is_suspect = self._map[1], False
        if self._matcher:
            self._matcher.match(view, pieces)
            is_suspect = not self._doubt and self._watch(self._matcher, view, pieces)
        elif self.has_guess:
            is_suspect = self._begin(view, pieces)
        if is_suspect or (self._doubt and self._is_worth_searching(view)):
            self._searcher.start(view, grid, submit)
        if ranking := self._searcher.collect():
            self._conclude(ranking, view, pieces)
        if self._matcher:
            self.map_to_odom = self._matcher.map_to_odom.compose(self._steady)

    def bridge(self, jump: Jump) -> bool:
        super().bridge(jump)
        if self._map is None:
            return jump.heading_error < BRIDGED_BLIND
        if jump.heading_error >= BRIDGED:
            self._lose("the robot's odometry jumped")
        return True

    def check(self, now: float) -> None:
        if self._doubt:
            raise self._doubt.with_traceback(None)

    def _begin(self, view: View, pieces: Pieces) -> bool:
        """Match the first scan after the robot was placed. Says whether that calls for a search."""
        pose = self.map_to_odom.compose(self._steady.inverse()).compose(view.odometry)
        matcher = self._matcher = ScanMatcher(pose, view.odometry, pieces)
        matcher.match(view, pieces)
        self._searcher.restart((matcher.pose, view.odometry))
        if matcher.misfit > FAIR:
            self._doubt = NavigationError(Failure.NOT_LOCALIZED, SEARCHING)
        return matcher.misfit > EXCELLENT

    def _watch(self, matcher: ScanMatcher, view: View, pieces: Pieces) -> bool:
        """Look for signs that a sure pose is wrong. Says whether to search while keeping it."""
        misfit = matcher.misfit
        if misfit < HOPELESS or view.stamp < self._tolerable_at:
            self._tolerable_at = view.stamp
        if _was_carried(matcher, matcher.usual_misfit):
            self._lose("the robot seems to have been moved")
        elif view.stamp - self._tolerable_at > HOPELESS_FOR:
            self._lose("the robot's scans no longer match the map")
        elif shift := self._trail.update(view, matcher.pose, pieces, misfit < EXCELLENT):
            matcher.shift(shift)
        elif min(misfit, matcher.usual_misfit) > POOR and self._is_due_a_check(view):
            self._trust = TRACKED
            self._searcher.restart((matcher.pose, view.odometry))
            return True
        return False

    def _lose(self, reason: str) -> None:
        """Search afresh. The old pose is taken back if it fits as it did, and no other better."""
        if (matcher := self._matcher) and not self._doubt:
            self._trust = Trust(0.02, min(matcher.usual_misfit + 0.1, PLACED.worst))
            self._searcher.restart((matcher.pose, matcher.odometry))
        else:
            self._searcher.restart(None)
        self._doubt = NavigationError(Failure.LOST, f"{reason}; it is working out where it is")

    def _is_due_a_check(self, view: View) -> bool:
        last = self._searcher.last
        is_far = not last or last.odometry.distance(view.odometry) > CHECK_EVERY * view.tolerance
        return is_far and not self._searcher.is_busy

    def _is_worth_searching(self, view: View) -> bool:
        return view.has_echoes and self._searcher.is_news(view) and not self._searcher.is_busy

    def _conclude(self, ranking: Ranking, view: View, pieces: Pieces) -> None:
        """Take up the result of a search, which may be a few scans older than `view`."""
        best, hinted, is_sure = ranking.best, ranking.hinted, ranking.is_decisive
        is_kept = False
        if best and hinted:
            # Any corner of the map might beat a room whose sofa has gone, so that is excused.
            # But a place that fits excellently is a rival to be reckoned with.
            excused = hinted.misfit * (1 - ranking.view.excuse(pieces, hinted.pose))
            misfit = hinted.misfit if best.misfit < EXCELLENT else excused
            is_kept = self._trust.covers(misfit, best.misfit)
            is_sure &= best is hinted or excused > best.misfit + CLEARLY_WORSE
        if hinted and is_kept:
            if not self._doubt:
                return
            best, is_sure = hinted if self._is_correction(hinted, view, pieces) else None, True
        elif not self._doubt and self._trust is TRACKED:
            is_sure = False  # one scan does not outweigh a pose that has been followed all the way
        self._trust = Trust(REFUTED.allowance, min(REFUTED.worst, self._trust.worst))
        if best:
            matcher = ScanMatcher(best.pose, best.odometry, pieces, ranking.view)
            matcher.match(view, pieces)
            self._matcher, self._trail, self.has_guess = matcher, Trail(), True
            is_sure &= not _was_carried(matcher, ranking.view.misfit(pieces.faces, best.pose))
        if is_sure:
            self._doubt, self._tolerable_at = None, view.stamp
        else:
            code = self._doubt.code if self._doubt else Failure.LOST
            self._doubt = NavigationError(code, AMBIGUOUS if ranking.is_explained else UNEXPLAINED)

    def _is_correction(self, found: Hypothesis, view: View, pieces: Pieces) -> bool:
        """Whether a search's pose for our own place is better than the one that we track.

        A search takes the furniture to be in place, so a better fit alone does not show that.
        """
        pose = found.pose.compose(found.odometry.inverse().compose(view.odometry))
        if not self._matcher or found.misfit < EXCELLENT:
            return True
        is_near = pose.distance(self._matcher.pose) < FURTHEST_MOVE * view.tolerance
        return not is_near or view.favours(pieces, pose, self._matcher.pose)


def _was_carried(matcher: ScanMatcher, misfit_before: float) -> bool:
    """A changed world spoils the fit too, but there each scan still agrees with the one before."""
    rise = matcher.misfit - misfit_before
    return any(matcher.change > change and rise > least for change, least in CARRIED)
