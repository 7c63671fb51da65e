"""Finds the robot anywhere on the map, by weighing rival poses against its last few scans."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridpilot.geometry import Pose
from gridpilot.localization._faces import Faces
from gridpilot.localization.view import Matrix, View

if TYPE_CHECKING:
    from gridpilot.localization.places import Places

SAME_PLACE = 4.5, 0.35  # tolerances and rad within which two poses are not rivals
CONTENDING = 0.2  # misfit, above the best, up to which a pose is checked against older scans
KEPT = 10  # hypotheses that are carried over to the next search

# To be sure, the best must lead by a margin and by a share of its own misfit: where the world
# differs from its map, chance could make a wrong place look that much better. For the same reason
# the beams that favour a rival count several times over.
MARGIN, MARGIN_SHARE, REBUTTAL = 0.03, 0.1, 2.0
WORST_MISFIT = 0.35
LEAD_OVER_UNLISTED = 0.04


class Hypothesis(NamedTuple):
    """A pose at the time of a scan. It `is_hinted` if the user or our tracking put it there."""

    pose: Pose
    odometry: Pose
    is_hinted: bool = False
    misfit: float = 0.0  # the mean over the scans
    costs: Matrix = np.zeros(0)  # each beam's part of it

    def advantage(self, rival: Hypothesis) -> float:
        """What this pose explains better than the rival, less REBUTTAL times the reverse."""
        difference = rival.costs - self.costs
        return float(difference.sum() + (REBUTTAL - 1) * difference[difference < 0].sum())


class Ranking(NamedTuple):
    """The outcome of one search: distinct poses at the time of `view`, the best first."""

    hypotheses: list[Hypothesis]
    view: View
    views: int  # how many scans they were checked against
    lead: float  # see Candidates

    @property
    def best(self) -> Hypothesis | None:
        return self.hypotheses[0] if self.hypotheses else None

    @property
    def hinted(self) -> Hypothesis | None:
        return next((each for each in self.hypotheses if each.is_hinted), None)

    @property
    def is_explained(self) -> bool:
        """Whether any place suits the scans."""
        return self.best is not None and self.best.misfit < WORST_MISFIT

    @property
    def is_decisive(self) -> bool:
        """Whether the best place is the only one that suits the scans."""
        if not (self.is_explained and self.lead > LEAD_OVER_UNLISTED):
            return False
        best, *rivals = self.hypotheses
        needed = (MARGIN + MARGIN_SHARE * best.misfit) / self.views**0.35
        return all(best.advantage(rival) > needed for rival in rivals)


def search(places: Places, views: Sequence[View], earlier: Sequence[Hypothesis]) -> Ranking:
    """Rank the `earlier` hypotheses and those that the last view suggests, on all the views."""
    view, spacing, faces = views[-1], places.spacing, Faces(places.grid)
    poses, lead = places.candidates(view)
    found = [_moved_to(view, faces, each) for each in earlier]
    found += [_fitted(view, faces, pose, spacing / 2, 0.04) for pose in poses]
    found = _distinct(found, view.tolerance)
    contenders = [
        _checked(each, faces, views)
        for rank, each in enumerate(found)
        if rank < KEPT or each.is_hinted or each.misfit < found[0].misfit + CONTENDING
    ]
    contenders.sort(key=lambda each: each.misfit)
    kept = [each for rank, each in enumerate(contenders) if rank < KEPT or each.is_hinted]
    return Ranking(kept, view, len(views), lead)


def _fitted(view: View, faces: Faces, pose: Pose, metres: float, radians: float) -> Hypothesis:
    """The best fit near a pose that is about this far out."""
    pose = view.quick_fit(faces, pose, metres, radians).pose
    costs = view.costs(faces, pose)
    return Hypothesis(pose, view.odometry, False, float(costs.sum()), costs)


def _moved_to(view: View, faces: Faces, hypothesis: Hypothesis) -> Hypothesis:
    """The same hypothesis at the time of another scan, earlier or later."""
    step = hypothesis.odometry.inverse().compose(view.odometry)
    distance = math.hypot(step.x, step.y)
    metres, radians = 0.3 * view.tolerance + 0.1 * distance, 0.04 + 0.1 * distance
    moved = _fitted(view, faces, hypothesis.pose.compose(step), metres, radians)
    return moved._replace(is_hinted=hypothesis.is_hinted)


def _checked(hypothesis: Hypothesis, faces: Faces, views: Sequence[View]) -> Hypothesis:
    """With its mean misfit, found by retracing the robot's way from the last view."""
    each_view, past = [hypothesis.costs], hypothesis
    for view in views[-2::-1]:
        past = _moved_to(view, faces, past)
        each_view.append(past.costs)
    costs = np.concatenate(each_view) / len(views)
    return hypothesis._replace(misfit=float(costs.sum()), costs=costs)


def _distinct(hypotheses: list[Hypothesis], tolerance: float) -> list[Hypothesis]:
    """The best of each place, the best first. It takes over the hint of any that it replaces."""
    ordered = sorted(hypotheses, key=lambda each: each.misfit)
    x, y, yaw = np.array([each.pose for each in ordered]).reshape(-1, 3).T
    is_hinted = np.array([each.is_hinted for each in ordered], bool)
    is_left, kept = np.ones(len(ordered), bool), []
    for i, each in enumerate(ordered):
        if is_left[i]:
            same = is_left & (np.hypot(x - x[i], y - y[i]) < SAME_PLACE[0] * tolerance)
            same &= np.cos(yaw - yaw[i]) > math.cos(SAME_PLACE[1])
            is_left &= ~same
            kept.append(each._replace(is_hinted=bool(is_hinted[same].any())))
    return kept
