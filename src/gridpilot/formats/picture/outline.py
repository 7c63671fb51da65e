"""A maze's outline: what lies outside its outer wall, and where that wall is open."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from gridpilot.formats.gaps import border_gaps
from gridpilot.formats.picture.ink import EIGHT, Mask, beside, grown, run_length
from gridpilot.grid.grid import Box, Cell, box_of

# Radii, in corridors, of a ball to roll round the outside. The small one follows the outline
# closely, and the large one stays out of wide openings.
BALLS = (1.15, 2.5)
NARROWEST_OPENING = 0.3  # in corridors; what is narrower is a crack
LEAST_REGION = 0.12  # of the floor; a smaller region that is open to the outside is only a nook
MAX_LABELLED = 20_000_000  # pixels; a larger floor is too slow to split into regions


@dataclass(frozen=True, eq=False)
class Outline:
    """A maze in a mask of ink.

    Attributes:
        box: the part of the mask that holds the maze. `openings` count from the mask's corner.
        inside: within `box`, the maze's walls and floor.
        open_length, length: of the way round the maze where it is no wall, and in all.
        wall_share: how much of the inside is wall.
        joined: how much of the floor is in its largest connected region.
        crossings: how many walls a row or a column of pixels meets; 2 in an empty room.
    """

    box: Box
    inside: Mask
    openings: list[Cell]
    open_length: int
    length: int
    wall_share: float
    joined: float
    crossings: float

    @property
    def open_share(self) -> float:
        return self.open_length / self.length

    @property
    def is_maze(self) -> bool:
        walled = self.open_share < (0.45 if self.crossings > 4 else 0.3)
        return walled and self.crossings > 2.15 and self.wall_share < 0.97

    @property
    def has_two_openings(self) -> bool:
        return self.is_maze and len(self.openings) == 2 and self.joined > 0.85


def crossings_of(walls: Mask) -> float:
    """How often a row or a column enters the mask, on average. `walls` is cropped to its box."""
    entries = np.count_nonzero(walls[1:] > walls[:-1]) + np.count_nonzero(walls[0])
    entries += np.count_nonzero(walls[:, 1:] > walls[:, :-1]) + np.count_nonzero(walls[:, 0])
    return int(entries) / sum(walls.shape)


def upright_outline(ink: Mask) -> Outline | None:
    """The outline if the box round all ink is the outer wall: exact, and quick at any size."""
    box = box_of(ink)
    if box is None or (gaps := border_gaps(walls := ink[box])) is None:
        return None
    corridor = run_length(~walls)
    clean = all(corridor / 2 <= len(gap) <= 2.5 * corridor for gap in gaps)
    if not clean or (corridor > 2 and len(gaps) != 2):  # a ragged edge, or perhaps a frame
        return None
    corner = box[0].start, box[1].start
    openings = [(r + corner[0], c + corner[1]) for r, c in (gap[len(gap) // 2] for gap in gaps)]
    return Outline(
        box,
        np.ones_like(walls),
        openings,
        sum(map(len, gaps)),
        2 * sum(walls.shape),
        np.count_nonzero(walls) / walls.size,
        floor_regions(~walls)[1].max() if walls.size < MAX_LABELLED else 1.0,
        crossings_of(walls),
    )


def outline_of(walls: Mask, corridor: float) -> Outline:
    """The outline of any shape. Outside is what a ball touches that is too big for the openings."""
    close = _rolled_outline(walls, corridor, max(3, round(BALLS[0] * corridor)))
    is_good = close.is_maze and len(close.openings) <= 2 and close.joined > 0.85
    if is_good and close.open_length <= 2 * corridor * len(close.openings):
        return close
    wide = _rolled_outline(walls, corridor, max(4, round(BALLS[1] * corridor)))
    return close if is_good and len(wide.openings) != len(close.openings) else wide


def _rolled_outline(walls: Mask, corridor: float, radius: int) -> Outline:
    box = box_of(walls)
    assert box is not None
    pad = radius + 2
    padded = np.pad(walls[box], pad)
    clearance = ndimage.distance_transform_edt(~padded)
    centres, _ = ndimage.label(clearance >= radius)
    outside = ndimage.distance_transform_edt(centres != centres[0, 0]) < radius
    parts, _ = ndimage.label(~outside, EIGHT)
    inside = parts == np.bincount(parts[~outside]).argmax()
    regions, shares = floor_regions(inside & ~padded)
    rim = inside & beside(outside)
    doors = rim & (shares >= min(LEAST_REGION, shares.max()))[regions] & (regions > 0)
    names, _ = ndimage.label(grown(doors, int(corridor // 4)), EIGHT)
    openings = []
    for name, near in enumerate(ndimage.find_objects(names), 1):
        door = doors[near] & (names[near] == name)
        cells, room = np.argwhere(door), clearance[near][door]
        if 2 * room.max() - 1 >= NARROWEST_OPENING * corridor:
            cells = cells[room >= 0.8 * room.max()]
            row, col = cells[np.hypot(*(cells - cells.mean(axis=0)).T).argmin()].tolist()
            openings.append(
                (row + near[0].start + box[0].start - pad, col + near[1].start + box[1].start - pad)
            )
    own = padded & inside
    return Outline(
        box,
        inside[pad:-pad, pad:-pad],
        openings,
        int(doors.sum()),
        int(rim.sum()),
        np.count_nonzero(own) / np.count_nonzero(inside),
        shares.max(),
        crossings_of(own[box_of(inside)]),
    )


def floor_regions(floor: Mask) -> tuple[np.ndarray, np.ndarray]:
    """The floor's connected regions, and for each label its share of the floor."""
    regions, _ = ndimage.label(floor)
    sizes = np.bincount(regions[floor], minlength=1)
    return regions, sizes / max(1, sizes.sum())
