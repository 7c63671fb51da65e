"""Checks that a tracked pose has not settled a little way off, on furniture that has moved.

One scan cannot tell: beside a sofa that has been pushed back, the wrong pose fits best. So a
better fit nearby is believed only if the same shift also suits the last few metres of scans.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator

from gridpilot.geometry import Pose
from gridpilot.localization._pieces import Pieces
from gridpilot.localization.view import View

LENGTH = 20  # scans, each from a place of its own
# Starts round the tracked pose, in tolerances.
OFFSETS = [(x, y) for x in (-4, -2, 0, 2, 4) for y in (-4, -2, 0, 2, 4) if 0 < abs(x) + abs(y) < 6]
FITS_A_SCAN = 4
# Shares of the wall in view by which a rival must lead: on the latest scan, and on the mean.
BETTER_NOW, BETTER_OVERALL = 0.03, 0.2  # the second is for a single scan, and falls with more


class Trail:
    """The work is spread over several scans, so that none takes long.

    Attributes:
        rival: from the tracked position to one nearby that the scans favour only slightly, m.
    """

    def __init__(self) -> None:
        self.rival = 0.0, 0.0
        self._tracked: deque[tuple[View, Pose]] = deque(maxlen=LENGTH)
        self._check: Iterator[Pose | None] | None = None

    def update(self, view: View, pose: Pose, pieces: Pieces, fits_well: bool) -> Pose | None:
        """Returns the transform of the map that corrects the pose, if it needs one."""
        if not self._tracked or view.is_apart_from(self._tracked[-1][0]):
            self._tracked.append((view, pose))
            if fits_well:
                self.rival = 0.0, 0.0
            elif not self._check:
                self._check = self._steps(pieces)
        try:
            for _ in range(FITS_A_SCAN if self._check else 0):
                if self._check and (shift := next(self._check)):
                    moved = [(old, shift.compose(place)) for old, place in self._tracked]
                    self._tracked = deque(moved, maxlen=LENGTH)
                    return shift
        except StopIteration:
            self._check = None
        return None

    def _steps(self, pieces: Pieces) -> Iterator[Pose | None]:
        """Yields None after each fit, and at the end the correction if there is one."""
        tracked = list(self._tracked)
        view, pose = tracked[-1]
        rival = yield from _best_nearby(view, pieces, pose)
        if rival is None:
            self.rival = 0.0, 0.0
            return
        shift, gain = rival.compose(pose.inverse()), 0.0
        for old, place in tracked:
            gain += old.support(pieces, shift.compose(place)) / len(tracked)
            yield None
            gain -= old.support(pieces, place) / len(tracked)
            yield None
        is_better = gain > BETTER_OVERALL / len(tracked) ** 0.5
        is_open = gain > 0 and not is_better
        self.rival = (rival.x - pose.x, rival.y - pose.y) if is_open else (0.0, 0.0)
        if is_better:
            yield shift


def _best_nearby(view: View, pieces: Pieces, pose: Pose) -> Generator[None, None, Pose | None]:
    unit, best = view.tolerance, None
    to_beat = view.support(pieces, pose) + BETTER_NOW
    for x, y in OFFSETS:
        start = pose.compose(Pose(x * unit, y * unit))
        fit = view.quick_fit(pieces.faces, start, unit / 2, 0.05, pieces)
        if fit.on_walls > to_beat and fit.pose.distance(pose) > 0.7 * unit:
            best, to_beat = fit.pose, fit.on_walls
        yield None
    return best
