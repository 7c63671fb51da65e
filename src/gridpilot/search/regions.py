"""Remembers which cells cannot reach each other, so that no hopeless search is run twice."""

from __future__ import annotations

import numpy as np

from gridpilot.search._kernel import SearchKernel

LAST_LABEL = 255


class Regions:
    """Connected-component labels, made only for the regions where a search has failed."""

    def __init__(self, kernel: SearchKernel) -> None:
        self._kernel = kernel
        self._labels = np.zeros(kernel.flag_array.size, np.uint8)
        self._first_valid = self._next = 1  # a label below `_first_valid` counts as no label
        self.any_labels = False

    def known_disconnected(self, start: int, goals: list[int]) -> bool:
        """Whether the labels prove that no goal can be reached from the start."""
        label_of, valid = self._labels.item, self._first_valid
        own = label_of(start)
        return all(label_of(goal) != own and max(label_of(goal), own) >= valid for goal in goals)

    def label(self, start: int, goals: list[int]) -> None:
        """Label a region, so that `known_disconnected` is exact for this start and these goals.

        An unreachable goal is usually shut in a small room, which is quick to label, so the first
        failure tries that. Otherwise the start's region is labelled, which settles every goal.
        """
        if self._next > LAST_LABEL:
            self._labels.fill(0)
            self._first_valid = self._next = 1
        flood_fill, labels = self._kernel.flood_fill, self._labels
        try_goal = not self.any_labels and len(goals) == 1
        if not (try_goal and flood_fill(goals[0], labels, self._next, labels.size // 16)):
            flood_fill(start, labels, self._next, labels.size)
        self._next, self.any_labels = self._next + 1, True

    def forget(self) -> None:
        """Call when a wall has gone. A new wall needs no call, since it cannot join regions."""
        self._first_valid, self.any_labels = self._next, False
