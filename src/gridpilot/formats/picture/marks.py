"""Finds coloured marks, and the walls that they hide."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial.distance import cdist

from gridpilot.formats.picture.ink import EIGHT, FAINTEST, Mask, Pixels, grown, sample_of
from gridpilot.grid.grid import Box, Cell, box_of, grow_box

CHANNELS = {"green": 1, "red": 0, "blue": 2}
# How far off a hue may be. Brown wood and orange are not red, while many greens lean to blue.
PURITY = {"green": 0.6, "red": 1.6, "blue": 0.6}
VIVID, TINTED = 32, 8  # by how much a mark's own channel exceeds the others; and its fringe's
LARGEST = 0.3  # of the picture's longer side
LEAST_FILL = 0.1  # of the square round it; what is thinner is a line
MOST_PATCHES = 40


@dataclass(frozen=True, eq=False)
class Mark:
    """A patch of colour. `mask` has its pixels within `box`, with their blurred fringe."""

    colour: str
    centre: Cell
    size: int
    box: Box
    mask: Mask

    def covers(self, cell: Cell | None) -> bool:
        return cell is not None and math.dist(cell, self.centre) <= 0.75 * self.size


def find_marks(pixels: Pixels) -> list[Mark]:
    """Compact patches of green, red or blue, unless the walls or the paper have that colour."""
    if pixels.shape[2] == 1:
        return []
    # White balance: the paper, if it is light, becomes white.
    paper = np.percentile(sample_of(pixels), 85, axis=0)
    gains = 255 / paper if paper.min() > 70 else np.ones(3)
    table = np.outer(gains, np.arange(256)).clip(0, 255).astype(np.uint8)
    planes = Image.fromarray(pixels).point(table.ravel().tolist()).split()
    return [mark for colour in CHANNELS for mark in _marks([*map(np.asarray, planes)], colour)]


def _marks(planes: list[Pixels], colour: str) -> list[Mark]:
    own = planes[CHANNELS[colour]]
    second, third = (plane for plane in planes if plane is not own)
    other = np.maximum(second, third)
    excess = own - np.minimum(own, other)
    centre = tuple(slice(side // 3, side - side // 3) for side in own.shape)
    tint = int(np.median(sample_of(excess[centre])))  # the paper's, or the lamp's
    vivid = excess > min(VIVID + tint, 254)
    if not (area := box_of(vivid)):
        return []
    off_hue = (other[area] - np.minimum(second[area], third[area])) * PURITY[colour] > excess[area]
    vivid[area] &= ~off_hue & (excess[area] > own[area] // 4)
    area = grow_box(area, max(vivid.shape) // 20 + 8, vivid.shape)
    labels, _ = ndimage.label(vivid[area], EIGHT)
    sizes = np.bincount(labels[vivid[area]], minlength=1)
    boxes = ndimage.find_objects(labels)
    extents = np.array([0, *(max(s.stop - s.start for s in box) for box in boxes)])
    large = extents > max(1, LARGEST * max(vivid.shape))
    strengths = np.bincount(labels[vivid[area]], excess[area][vivid[area]], 1) / sizes.clip(1)
    sizes[large] = 0
    sizes[strengths < strengths[sizes >= min(sizes.max(), 9)].max() / 2] = 0  # stains beside a mark
    patches = np.flatnonzero(sizes > sizes.max() // 20)
    middle = np.zeros_like(vivid)
    middle[area] = large[labels] if large.any() else False
    if len(patches) > MOST_PATCHES or middle[centre].any():
        return []
    marks = []
    for label in patches[sizes[patches] >= LEAST_FILL * extents[patches] ** 2]:
        fringe = 2 + int(extents[label]) // 12
        near = grow_box(boxes[label - 1], 2 * fringe + 4, labels.shape)
        rows, cols = (
            slice(a.start + n.start, a.start + n.stop) for a, n in zip(area, near, strict=True)
        )
        box, patch = (rows, cols), labels[near] == label
        mask = patch | grown(patch, fringe) & _is_blend(own[box], other[box], patch)
        row, col = np.argwhere(patch).mean(axis=0) + np.array((rows.start, cols.start))
        marks.append(Mark(colour, (round(row), round(col)), int(extents[label]), box, mask))
    return marks


def _is_blend(own: Pixels, other: Pixels, patch: Mask) -> Mask:
    """Where the mark fades into the paper: tinted, and unlike a wall not beyond both in shade."""
    tints, shades = own.astype(int) - other, own.astype(int) + other
    paper = ~grown(patch, 1) if not grown(patch, 1).all() else np.ones_like(patch)
    limits = np.median(shades[patch]), np.median(shades[paper])
    tinted = tints > np.median(tints[paper]) + TINTED
    return tinted & (shades > 0.7 * min(limits)) & (shades < max(limits) + 80)


def erase(contrast: Pixels, mark: Mark) -> None:
    """Make paper of a mark, and of what is left of its blur beside the walls' darker ink."""
    near = contrast[mark.box]
    near[mark.mask] = 0
    if mark.size > 3:
        blur = grown(mark.mask, 2)
        walls = near[~blur].max(initial=0)
        near[blur & (near < (walls // 2 if walls > 2 * FAINTEST else 255))] = 0


def restore_hidden_walls(ink: Mask, mark: Mark, corridor: float) -> bool:
    """Redraw the walls under a mark that is wider than a corridor. Returns whether there are any.

    Walls that meet its rim are joined if they are too close for a corridor to pass between them.
    """
    if mark.size <= max(0.95 * corridor, 4):
        return False
    stubs, count = ndimage.label(ink[mark.box] & grown(mark.mask, 3), EIGHT)
    places = [np.argwhere(stubs == label) for label in range(1, min(count, MOST_PATCHES) + 1)]
    sheet = Image.new("1", stubs.shape[::-1])
    for first, second in combinations(places, 2):
        distances = cdist(first, second)
        if distances.min() < 0.95 * corridor:
            one, other = np.unravel_index(distances.argmin(), distances.shape)
            ImageDraw.Draw(sheet).line([*first[one, ::-1], *second[other, ::-1]], 1, 2)
    ink[mark.box] |= np.asarray(sheet)
    return sheet.getbbox() is not None
