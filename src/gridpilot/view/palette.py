"""What can be drawn in a cell, and how.

The colours are Okabe and Ito's, which colour-blind readers can tell apart. Each ink also has
a character, so that a drawing needs no colour at all.
"""

from __future__ import annotations

from enum import IntEnum

import numpy as np


class Ink(IntEnum):
    """A palette index: what a cell shows. Where cells share a pixel, the highest wins."""

    FLOOR = 0
    UNKNOWN = 1
    FEW_WALLS = 2
    MANY_WALLS = 3
    WALL = 4
    EXPLORED = 5
    BACKTRACKED = 6
    FRONTIER = 7
    TRAIL = 8
    PATH = 9
    START = 10
    GOAL = 11
    ROBOT = 12
    PERSON = 13


STYLES = {
    Ink.FLOOR: ("#ffffff", "."),
    Ink.UNKNOWN: ("#d0d0d0", "?"),
    Ink.FEW_WALLS: ("#767676", "+"),
    Ink.MANY_WALLS: ("#585858", "#"),
    Ink.WALL: ("#2b2f38", "#"),
    Ink.EXPLORED: ("#bfe1f6", ":"),
    Ink.BACKTRACKED: ("#e3b5cf", "x"),
    Ink.FRONTIER: ("#f0e442", "o"),
    Ink.TRAIL: ("#56b4e9", "o"),
    Ink.PATH: ("#e69f00", "*"),
    Ink.START: ("#009e73", "S"),
    Ink.GOAL: ("#0072b2", "G"),
    Ink.ROBOT: ("#d55e00", "@"),
    Ink.PERSON: ("#cc79a7", "P"),
}
COLOURS = [STYLES[ink][0] for ink in Ink]
RGB = np.array([list(bytes.fromhex(colour[1:])) for colour in COLOURS], np.uint8)
CHARACTERS = "".join(STYLES[ink][1] for ink in Ink)
