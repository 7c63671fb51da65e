"""The colour of each cell of a picture.

Hue says what a cell is to the search, and darkness how hard it is to cross: its cost or, where
many cells share a pixel, how many of them are walls. A place in PALETTE is hue * LEVELS + darkness.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gridpilot.grid.grid import UNKNOWN
from gridpilot.search.trace import State
from gridpilot.view.canvas import blocks
from gridpilot.view.palette import RGB, Ink
from gridpilot.view.scene import Scene

HUES = (Ink.FLOOR, Ink.UNKNOWN, Ink.EXPLORED, Ink.BACKTRACKED, Ink.FRONTIER)
DARKNESS = np.array([0, 0.06, 0.12, 0.18, 0.25, 0.32, 0.6, 1])  # the share of the walls' colour
LEVELS = len(DARKNESS)
DEAREST, WALL = 5, LEVELS - 1  # the darkness of the dearest terrain, on which text is still clear

_hues = RGB[list(HUES)][:, None].astype(float)
_shades = _hues + DARKNESS[:, None] * (RGB[Ink.WALL] - _hues)
PALETTE = _shades.round().astype(np.uint8).reshape(-1, 3)

# Where states share a pixel, the first of these shows. The path is a line over explored cells.
_PRECEDENCE = (
    (State.FRONTIER, Ink.FRONTIER),
    (State.PATH, Ink.EXPLORED),
    (State.BACKTRACKED, Ink.BACKTRACKED),
    (State.EXPLORED, Ink.EXPLORED),
)
# For each set of states, with a bit for each, the first place in PALETTE of the hue that shows.
_HUE_OF_STATES = bytes(
    next((HUES.index(ink) * LEVELS for state, ink in _PRECEDENCE if states >> state & 1), 0)
    for states in range(256)
)


def ground(scene: Scene, step: int) -> NDArray[np.uint8]:
    """The place in PALETTE of each block of `step` x `step` cells, before any search."""
    grid, box = scene.grid, scene.box
    area = blocks(np.add, np.broadcast_to(np.uint8(1), grid.occupancy[box].shape), step)
    walls = blocks(np.add, grid.blocked(True, box), step)
    # A block with few walls must still show them, and a maze, which is half walls, its search.
    share = np.divide(walls, area, dtype=np.float32)
    darkness = np.zeros(walls.shape, np.uint8)
    for least, level in ((0, DEAREST), (0.6, WALL - 1), (0.8, WALL)):
        darkness[share > least] = level
    if grid.costs is not None:
        low, high = scene.cost_range
        costs = blocks(np.add, grid.costs[box], step) / np.maximum(area - walls, 1)
        if low < high:  # the root keeps one very dear cell from making the rest look alike
            levels = DEAREST * np.sqrt((costs.clip(low, high) - low) / (high - low))
            darkness = np.maximum(darkness, np.ceil(levels - 1e-3).astype(np.uint8))
    is_unknown = blocks(np.add, grid.occupancy[box] == UNKNOWN, step) > area // 2
    return darkness + is_unknown * np.uint8(HUES.index(Ink.UNKNOWN) * LEVELS)


def hues(states: NDArray[np.uint8], step: int) -> NDArray[np.uint8]:
    """The place in PALETTE of each block, on plain floor. It is 0 where nothing was seen."""
    sets = blocks(np.bitwise_or, np.left_shift(np.uint8(1), states), step)
    # bytes.translate is several times as quick as indexing a table.
    return np.frombuffer(sets.tobytes().translate(_HUE_OF_STATES), np.uint8).reshape(sets.shape)


def shaded(ground: NDArray[np.uint8], hues: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each block in its hue, as dark as the ground."""
    return np.maximum(ground, hues + (ground & np.uint8(LEVELS - 1)))


def terrain_colours() -> list[str]:
    """The colours of the floor, from the cheapest to the dearest."""
    return [f"#{colour.tobytes().hex()}" for colour in PALETTE[: DEAREST + 1]]
