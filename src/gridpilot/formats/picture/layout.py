"""Picks the maze out of all the ink on a page: captions, arrows, a frame, the table."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from gridpilot.formats.picture.ink import EIGHT, Mask, beside, grown, run_length, without_cracks
from gridpilot.formats.picture.outline import (
    LEAST_REGION,
    Outline,
    crossings_of,
    floor_regions,
    outline_of,
    upright_outline,
)
from gridpilot.grid.grid import Box, Cell, box_of, grow_box
from gridpilot.grid.picture import pooled

SAMPLES_ACROSS = 8  # the layout is studied on a copy with at least this many pixels to a corridor
SEEDS = 3  # how many figures are tried as a part of the maze
MOST_FIGURES = 60
SMALLEST_MAZE = 0.12  # of the picture's side
PINHOLES = 0.15  # in a corridor's width of wall, at most
NEIGHBOURING = 1.5  # corridors between two parts of one maze


@dataclass(frozen=True, eq=False)
class Maze:
    """An outline, found in a copy of the ink that is `step` times smaller."""

    outline: Outline
    step: int
    corridor: float  # in pixels of the picture

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.outline.inside)) * self.step**2

    @property
    def openings(self) -> list[Cell]:
        step = self.step
        return [(r * step + step // 2, c * step + step // 2) for r, c in self.outline.openings]

    def outside(self, ink: Mask) -> Mask:
        """The pixels of the picture that are not the maze's."""
        outside = np.ones([-(-side // self.step) for side in ink.shape], bool)
        outside[self.outline.box] = ~self.outline.inside
        if self.step > 1:
            outside = outside.repeat(self.step, 0).repeat(self.step, 1)
            outside = outside[: ink.shape[0], : ink.shape[1]]
        if self.corridor < 4 or self.outline.inside.all() & (self.step == 1):
            return outside
        # The outline is a little too large. Follow the paper right up to the outer wall, so that
        # no sliver of it leads round the maze.
        box = grow_box(box_of(~outside) or np.s_[0:0, 0:0], 1, ink.shape)
        near, paper = outside[box], ~ink[box]
        near[:] = ndimage.binary_dilation(near, iterations=self.step + 1, mask=paper)
        regions, shares = floor_regions(paper & ~near)
        nooks = np.zeros(len(shares), bool)
        nooks[regions[beside(near & paper)]] = True
        nooks[0] = False
        near |= (nooks & (shares < min(LEAST_REGION, shares.max())))[regions]
        return outside


class Figures:
    """The connected pieces of ink. A piece's number is its label."""

    def __init__(self, ink: Mask) -> None:
        self.labels, _ = ndimage.label(ink, EIGHT)
        self.boxes: list[Box] = [np.s_[0:0, 0:0], *ndimage.find_objects(self.labels)]
        self.extents = np.array([max(s.stop - s.start for s in box) for box in self.boxes])
        self.longest = [int(n) for n in np.argsort(-self.extents)[:MOST_FIGURES] if n]

    def mask(self, number: int) -> Mask:
        return self.labels[self.boxes[number]] == number

    def union(self, numbers: set[int]) -> Mask:
        chosen = np.zeros(len(self.boxes), bool)
        chosen[list(numbers)] = True
        return chosen[self.labels]

    def length(self, number: int) -> float:
        """Of its lines, roughly."""
        mask = self.mask(number)
        return crossings_of(mask) * sum(mask.shape)

    def thickness(self, number: int, corridor: float) -> float:
        """Of its lines, with those that are too close for a corridor counted as one."""
        mask = without_cracks(self.mask(number), int(corridor / 4))
        return np.count_nonzero(mask) / (crossings_of(mask) * sum(mask.shape))

    def is_straight(self, number: int, corridor: float) -> bool:
        spread = np.linalg.eigvalsh(np.cov(np.nonzero(self.mask(number))))[0]
        return bool(spread < (0.45 * corridor) ** 2)

    def meets_border(self, number: int) -> bool:
        sides = zip(self.boxes[number], self.labels.shape, strict=True)
        return any(span.start == 0 or span.stop == side for span, side in sides)

    def is_ring(self, number: int) -> bool:
        """Whether it is closed round most of its box, as a frame is."""
        mask = self.mask(number)
        paper, _ = ndimage.label(np.pad(~mask, 1, constant_values=True))
        return bool(((paper > 0) & (paper != paper[0, 0])).sum() > 0.25 * mask.size)

    def is_blotchy(self, number: int, corridor: float) -> bool:
        """Whether it is full of holes that are too small for a corridor, as foliage or fur is."""
        mask = self.mask(number)
        sizes = np.bincount(ndimage.label(~mask)[0][~mask])[1:]
        holes = np.count_nonzero(sizes < corridor**2 / 4)
        return bool(holes > 8 + PINHOLES * self.length(number) / corridor)

    def is_frame(self, number: int) -> bool:
        return crossings_of(self.mask(number)) < 2.6 and self.is_ring(number)

    def shares_within(self, walls: Mask, slack: int) -> np.ndarray:
        """How much of each figure lies in the convex hull of `walls`, or just beyond it."""
        rows = np.flatnonzero(walls.any(axis=1))
        ends = walls[rows].argmax(axis=1), walls.shape[1] - 1 - walls[rows, ::-1].argmax(axis=1)
        points = np.vstack([np.column_stack((cols, rows)) for cols in ends])
        points = np.vstack([points + nudge for nudge in ((0, 0), (0.1, 0), (0, 0.1))])  # not flat
        hull = Image.new("1", walls.shape[::-1])
        ImageDraw.Draw(hull).polygon(points[ConvexHull(points).vertices].ravel().tolist(), 1, 1)
        inked = self.labels > 0
        within = grown(np.asarray(hull), slack)[inked]
        sums, sizes = (np.bincount(self.labels[inked], w, len(self.boxes)) for w in (within, None))
        return sums / np.maximum(sizes, 1)


def find_maze(ink: Mask) -> Maze | None:
    """The maze in a picture's ink, if something there has an outer wall with walls inside it."""
    if (outline := upright_outline(ink)) and outline.is_maze:
        return Maze(outline, 1, max(1, run_length(~ink[outline.box])))
    coarse = max(1, max(ink.shape) // 1500)
    figures = Figures(pooled(ink, coarse))
    least = SMALLEST_MAZE * min(figures.labels.shape)
    large = [number for number in figures.longest if figures.extents[number] >= least]
    # The maze is most likely the figure with the longest lines, unless that is the table's grain.
    large.sort(key=lambda n: figures.length(n) * (-0.15 if figures.meets_border(n) else -1))
    frames = [n for n in large[:SEEDS] if figures.is_frame(n)]
    found: list[Maze] = []
    stands_free = False
    for number in [n for n in large if n not in frames][:SEEDS] + frames[:1]:
        # Round a large figure that stands free, what meets the picture's edge is the table.
        if not figures.meets_border(number):
            stands_free |= bool(3 * figures.extents[number] > min(figures.labels.shape))
        elif stands_free:
            continue
        box = tuple(slice(s.start * coarse, s.stop * coarse) for s in figures.boxes[number])
        if not (corridor := run_length(~ink[box])):
            continue
        step = max(1, int(corridor // SAMPLES_ACROSS))
        own = np.zeros_like(ink)
        own[box] = _enlarged(figures.mask(number), coarse, ink[box].shape) & ink[box]
        small = figures if step == coarse else Figures(pooled(ink, step))
        seed = int(np.bincount(small.labels[pooled(own, step)]).argmax())
        if small.is_blotchy(seed, corridor / step):
            if (
                figures.meets_border(number)
                or figures.extents[number] < min(ink.shape) / coarse / 2
            ):
                continue
            break  # it may be half of a maze in noise, whose other half must not pass for all
        if outline := _maze_around(small, seed, corridor / step):
            found.append(Maze(outline, step, corridor))
            intricate = (
                outline.crossings > 3.5 and outline.joined > 0.5 and len(outline.openings) < 6
            )
            if outline.wall_share < 0.7 and (outline.has_two_openings or intricate):
                return found[-1]
    return max(found, key=lambda maze: maze.outline.joined * maze.area, default=None)


def _enlarged(mask: Mask, step: int, shape: tuple[int, ...]) -> Mask:
    return mask.repeat(step, 0).repeat(step, 1)[: shape[0], : shape[1]]


def _maze_around(figures: Figures, seed: int, corridor: float) -> Outline | None:
    """The first choice of walls that has two openings, or else the one that is best closed."""
    mazes = []
    for walls in _choices_of_walls(figures, seed, corridor):
        outline = outline_of(walls, corridor)
        if outline.has_two_openings:
            return outline
        if outline.is_maze:
            mazes.append(outline)
    return min(mazes, key=lambda maze: max(3, len(maze.openings)), default=None)


def _choices_of_walls(figures: Figures, seed: int, corridor: float) -> Iterator[Mask]:
    """The seed and the figures beside it, with all that lies among them. The likeliest is first.

    Two openings cut a maze's walls into two figures, drawn with the same pen. Cartoons and
    the table are thicker, a ring is most likely a frame, and a straight figure may be a title.
    """
    large = {number for number in figures.longest if figures.extents[number] >= 2.5 * corridor}
    pen = figures.thickness(seed, corridor)
    alike = {number for number in large if figures.thickness(number, corridor) < 1.7 * pen + 0.5}
    alike = {number for number in alike if not figures.is_ring(number)}
    bent = {number for number in alike if not figures.is_straight(number, corridor)}
    tried = []
    for allowed in (alike, bent, large):
        chosen = {seed}
        while True:
            near = grown(figures.union(chosen), int(NEIGHBOURING * corridor) + 1)
            more = allowed.intersection(np.flatnonzero(np.bincount(figures.labels[near])).tolist())
            if more <= chosen:
                break
            chosen |= more
        if chosen not in tried:
            tried.append(chosen)
            shares = figures.shares_within(figures.union(chosen), int(corridor // 6))
            shares[figures.extents < corridor / 5] = 0  # specks
            among = {*np.flatnonzero(shares == 1).tolist(), *(n for n in large if shares[n] > 0.2)}
            yield figures.union(chosen | among)
