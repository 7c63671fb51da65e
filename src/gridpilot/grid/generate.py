"""Seeded mazes."""

from __future__ import annotations

import math

import numpy as np

from gridpilot.errors import BadInput
from gridpilot.grid._carve import carve
from gridpilot.grid.grid import FREE, OCCUPIED, Grid, check_size


def generate_maze(rows: int, cols: int, seed: int = 0, loops: float = 0.0) -> Grid:
    """A maze of `rows` x `cols` cells, walls included, from bottom left to top right.

    With `loops` at 0 it is perfect: one route joins any two cells. Otherwise that share of
    the remaining walls between rooms is opened. With an even size, the bottom or right wall is two
    cells thick.
    """
    if min(rows, cols) < 3 or max(rows, cols) < 5:
        raise BadInput(f"a maze needs at least 3 x 5 cells, not {rows} x {cols}")
    check_size(rows, cols)
    if not 0 <= loops <= 1:
        raise BadInput(f"loops is a share of the walls, from 0 to 1, not {loops:g}")
    if not 0 <= seed < 2**32:
        raise BadInput(f"seed must be from 0 to {2**32 - 1}, not {seed}")
    # RandomState gives the same numbers in every NumPy release, so a seed names one maze.
    random = np.random.RandomState(seed)
    down, across = (rows - 1) // 2, (cols - 1) // 2
    cells = np.full((rows, cols), OCCUPIED, np.uint8)
    carve(cells, random.randint(12, size=down * across, dtype=np.uint8))
    if loops:
        inside = cells[1 : 2 * down, 1 : 2 * across]
        for doors in (inside[::2, 1::2], inside[1::2, ::2]):
            shut = np.flatnonzero(doors)
            # Stratified sampling spreads the loops evenly: open one door in each equal group.
            groups = np.linspace(0, len(shut), math.ceil(loops * len(shut)) + 1).round()
            chosen = groups[:-1] + random.random_sample(len(groups) - 1) * np.diff(groups)
            doors.flat[shut[chosen.astype(np.intp)]] = FREE
    start, goal = (2 * down - 1, 1), (1, 2 * across - 1)
    return Grid(cells.view(np.int8), start=start, goals=(goal,), scaled=False)
