"""Remembers which cells cannot reach each other, so that no hopeless search is run twice."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gridpilot.search._board import Board

LAST_LABEL = 255


class Regions:
    """A label on every cell of each region that a search has exhausted."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._labels = np.zeros(board.marks.size, np.uint8)
        self._first = self._next = 1  # labels below `_first` are out of date

    def apart(self, start: int, goals: list[int]) -> bool:
        """Whether it is known that no goal can be reached from the start."""
        if self._first == self._next:
            return False
        label, first = self._labels.item, self._first
        mine = label(start)
        return all(label(goal) != mine and max(label(goal), mine) >= first for goal in goals)

    def learn(self, start: int) -> None:
        """Label the region that holds a cell."""
        if self._next > LAST_LABEL:
            self._labels.fill(0)
            self._first = self._next = 1
        self._board.flood(start, self._labels, self._next)
        self._next += 1

    def forget(self) -> None:
        """Call when a wall has gone. New walls part nothing that was not apart already."""
        self._first = self._next
