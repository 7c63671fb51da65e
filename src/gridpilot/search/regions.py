"""Remembers which cells cannot reach each other, so that no hopeless search is run twice."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gridpilot.search._kernel import SearchKernel

LAST_LABEL = 255


class Regions:
    """A label on every cell of each region that a search has exhausted."""

    def __init__(self, kernel: SearchKernel) -> None:
        self._kernel = kernel
        self._labels = np.zeros(kernel.flag_array.size, np.uint8)
        self._first = self._next = 1  # labels below `_first` are out of date

    def apart(self, start: int, goals: list[int]) -> bool:
        """Whether it is known that no goal can be reached from the start."""
        if self._first == self._next:
            return False
        label, first = self._labels.item, self._first
        mine = label(start)
        return all(label(goal) != mine and max(label(goal), mine) >= first for goal in goals)

    def learn(self, start: int, goals: list[int]) -> None:
        """Label enough for `apart` to answer exactly for these cells.

        A lone goal is usually shut in a small room, which is quick to label. Once that has not
        been enough, the start's whole region is labelled, which answers for every goal.
        """
        if self._next > LAST_LABEL:
            self._labels.fill(0)
            self._first = self._next = 1
        flood, labels = self._kernel.flood_fill, self._labels
        try_room = self._first == self._next and len(goals) == 1
        if not (try_room and flood(goals[0], labels, self._next, labels.size // 16)):
            flood(start, labels, self._next, labels.size)
        self._next += 1

    def forget(self) -> None:
        """Call when a wall has gone. New walls do no harm: what was apart stays apart."""
        self._first = self._next
