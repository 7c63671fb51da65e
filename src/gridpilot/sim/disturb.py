"""Makes a true world that differs from its map, as a lived-in home does."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gridpilot.errors import BadInput
from gridpilot.grid.grid import Grid, box_of, grow_box

Mask = NDArray[np.bool_]

FINEST = 0.025  # m; coarser cells are split
MOST_CELLS = 40_000_000
WALLS_OFF = 0.03, 0.08  # m; the range of the largest shift of the walls
WAVELENGTH = 4.0  # m over which that shift changes
THICKEST_WALL, SHORTEST_WALL, LARGEST_FURNITURE = 0.3, 0.7, 3.0  # m
FURTHEST_MOVE = 0.4  # m
SHARE_MOVED, SHARE_GONE = 0.5, 0.15  # of the furniture
FLOOR_PER_THING = 20.0  # m2 of floor for each new box or chair
BOX_SIDES = 0.2, 0.5  # m
CHAIR_SIDE, CHAIR_LEG = 0.4, 0.03  # m


def disturb(grid: Grid, seed: int, keep_clear: Sequence[Sequence[float]], room: float) -> Grid:
    """Shift the walls, move and remove furniture, and add boxes and chairs.

    Nothing is put within `room` of the places in `keep_clear`. A way between them may be shut.
    Raises BadInput.
    """
    rng = np.random.default_rng(seed)
    fine = _refined(grid)
    size, before = fine.resolution, fine.blocked()
    walls = _with_furniture_moved(before, size, rng)
    _add_things(walls, size, rng)
    walls = _warped(walls, size, rng)
    rows, cols = np.ogrid[: walls.shape[0], : walls.shape[1]]
    for row, col in fine.world_to_cells([place[:2] for place in keep_clear]):
        walls &= before | ((rows - row) ** 2 + (cols - col) ** 2 > (room / size) ** 2)
    return Grid.from_array(walls, size, fine.origin)


def _refined(grid: Grid) -> Grid:
    """The floor and half a metre round it, in cells that are fine enough for a chair's leg."""
    floor = box_of(~grid.blocked())
    if floor is None:
        raise BadInput("the map has no floor to disturb")
    box = grow_box(floor, math.ceil(0.5 / grid.resolution), grid.shape)
    blocked, parts = grid.blocked(box=box), math.ceil(grid.resolution / FINEST - 0.25) or 1
    if blocked.size * parts**2 > MOST_CELLS:
        raise BadInput(f"a floor of over {MOST_CELLS * FINEST**2:.0f} m2 is too large to disturb")
    corner = grid.cell_to_world(box[0].stop - 0.5, box[1].start - 0.5)
    cells = blocked.repeat(parts, axis=0).repeat(parts, axis=1)
    return Grid.from_array(cells, grid.resolution / parts, (*corner, grid.origin.yaw))


def _with_furniture_moved(blocked: Mask, size: float, rng: np.random.Generator) -> Mask:
    """Furniture is what is shorter than a wall and stands free, or is thicker and not too large."""
    side = round(THICKEST_WALL / size) | 1
    thick = ndimage.maximum_filter(ndimage.minimum_filter(blocked, side), side)
    result, taken = blocked.copy(), np.zeros_like(blocked)
    for candidates in (blocked, thick):
        labels, _ = ndimage.label(candidates & ~taken)
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            piece = labels[box] == label
            largest = LARGEST_FURNITURE if (piece & thick[box]).any() else SHORTEST_WALL
            if max(piece.shape) * size > largest:
                continue
            taken[box] |= piece
            fate = rng.random()
            if fate < SHARE_GONE + SHARE_MOVED:
                result[box] &= ~piece
            if fate < SHARE_MOVED:
                shift = rng.uniform(-FURTHEST_MOVE, FURTHEST_MOVE, 2) / size
                _stamp(result, np.argwhere(piece) + [each.start for each in box] + shift)
    return result


def _add_things(blocked: Mask, size: float, rng: np.random.Generator) -> None:
    floor = np.flatnonzero(~blocked)
    for place in rng.choice(floor, math.ceil(len(floor) * size**2 / FLOOR_PER_THING)):
        if rng.random() < 0.5:
            outline = _patch(rng.uniform(*BOX_SIDES), rng.uniform(*BOX_SIDES), size)
        else:
            corners = CHAIR_SIDE * np.array([0, 1, 1j, 1 + 1j])
            outline = np.add.outer(corners, _patch(CHAIR_LEG, CHAIR_LEG, size)).ravel()
        cells = outline * np.exp(1j * rng.uniform(0, math.tau)) / size
        _stamp(blocked, np.column_stack((cells.real, cells.imag)) + divmod(place, blocked.shape[1]))


def _patch(width: float, height: float, size: float) -> NDArray[np.complex128]:
    """Points that fill a rectangle densely enough to mark every cell under it."""
    return np.add.outer(np.arange(0, width, size / 2), 1j * np.arange(0, height, size / 2)).ravel()


def _stamp(blocked: Mask, cells: NDArray) -> None:
    cells = cells.round().astype(int)
    blocked[tuple(cells[((cells >= 0) & (cells < blocked.shape)).all(axis=1)].T)] = True


def _warped(blocked: Mask, size: float, rng: np.random.Generator) -> Mask:
    """Each row slides sideways and each column up or down, by an amount that changes slowly."""
    most = rng.uniform(*WALLS_OFF) / size
    for _ in range(2):
        knots = np.arange(0, len(blocked) + WAVELENGTH / size, WAVELENGTH / size)
        shifts = np.interp(np.arange(len(blocked)), knots, rng.uniform(-most, most, len(knots)))
        rows = zip(blocked, shifts.round().astype(int), strict=True)
        blocked = np.array([np.roll(row, shift) for row, shift in rows]).T
    return blocked
