"""Sorts a scan's echoes among the walls and the furniture, and follows the pieces in view."""

from __future__ import annotations

import copy

import numpy as np

from gridpilot.geometry import Pose, wrap
from gridpilot.localization._kalman import inverse
from gridpilot.localization._pieces import Pieces
from gridpilot.localization.pose_filter import SLOTS, PoseFilter, variances
from gridpilot.localization.view import FEW_POINTS, Matrix, Owners, Prior, View

FEWEST_ECHOES, LEAST_MATCHED = 5, 0.4  # that a piece must have, and the share that must fit it
MOST_TURNED = 0.2  # rad; a fit that turns a piece further has more likely mistaken its sides
MISSES = 6  # turns for which someone may hide a piece, before it is sought afresh
PIECES_A_SCAN = 2  # the pieces in view take turns, so that no scan takes long
NEARBY = 2.1, 0.06  # tolerances and rad; the deviation with which a piece is looked for
FIXED_DEPTH = 1e6  # a precision; one side of a piece cannot tell the depth from an offset


class Furniture:
    """Gives the filter's slots to the pieces with the most echoes, then to the latest before."""

    def __init__(self, state: PoseFilter, pieces: Pieces) -> None:
        self.state, self.pieces = state, pieces
        self._damping = np.diag([*1 / variances(NEARBY, pieces.tolerance), FIXED_DEPTH])
        self._turns = SLOTS  # at first all of them
        self.forget()

    def forget(self) -> None:
        self._slots: dict[int, int] = {}  # by piece; the one that was last in view comes last
        self._queue: list[int] = []  # the pieces in view, in the order of their turns
        self._misses: dict[int, int] = {}  # turns in a row at which each did not fit
        self.state.forget_pieces()

    def copy(self) -> Furniture:
        """With a copy of the filter."""
        other = copy.copy(self)
        other.state, other._slots = self.state.copy(), dict(self._slots)
        other._misses = self._misses.copy()
        return other

    def sort(self, view: View, guess: Pose) -> Owners:
        """Each echo belongs to the nearest face: on the map, or where its piece was last seen."""
        state, slots, pose = self.state, self._slots, self.state.pose
        moved = {each: state.seen_by(slots[each], pose) for each in self._queue if each in slots}
        return view.owners(self.pieces, guess, moved)

    def follow(self, view: View, owners: Owners, guess: Pose, roughness: float) -> None:
        """Correct the filter by some of the pieces in view. A new one is sought from `guess`."""
        counts = np.bincount(owners[owners > 0])
        in_view = (counts >= FEWEST_ECHOES).nonzero()[0].tolist()
        in_view = sorted(in_view, key=lambda piece: -counts[piece])[:SLOTS]
        for piece in in_view:
            if piece in self._slots:
                self._slots[piece] = self._slots.pop(piece)
        queue = [piece for piece in in_view if piece not in self._queue]
        queue += [piece for piece in self._queue if piece in in_view]
        due, waiting = queue[: self._turns], queue[self._turns :]
        self._queue, self._turns = waiting + due, PIECES_A_SCAN
        for piece in due:
            self._correct(piece, view, view.points.compress(owners == piece, 0), guess, roughness)

    def _correct(
        self, piece: int, view: View, echoes: Matrix, guess: Pose, roughness: float
    ) -> None:
        """Fit a piece where it was last seen, or afresh if it is new or is no longer there."""
        state = self.state
        is_known = piece in self._slots and self._misses.get(piece, 0) < MISSES
        prior = (
            state.prior_for_piece(self._slots[piece], self._damping)
            if is_known
            else Prior(guess, state.depth, self._damping)
        )
        spread = inverse(prior.precision)
        fit = view.fit(self.pieces.faces, prior.pose, spread, prior, roughness, FEW_POINTS, echoes)
        if fit.matched < LEAST_MATCHED or abs(wrap(fit.pose.yaw - guess.yaw)) > MOST_TURNED:
            self._misses[piece] = self._misses.get(piece, 0) + 1
            return
        self._misses.pop(piece, None)
        if not is_known:
            state.add_piece(self._slot_for(piece), complex(*self.pieces.centres[piece - 1]))
        state.correct_by_piece(self._slots[piece], fit, prior, echoes)

    def _slot_for(self, piece: int) -> int:
        """Its own, or a free one, or that of the piece that has been longest out of view."""
        slots = self._slots
        if piece not in slots:
            slots[piece] = len(slots) if len(slots) < SLOTS else slots.pop(next(iter(slots)))
        return slots[piece]
