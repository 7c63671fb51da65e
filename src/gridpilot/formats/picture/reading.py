"""Reads a picture of a maze: ink, then the maze in it, then its start and goal."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import ndimage

from gridpilot.formats.picture.ends import ROLES, Site, choose_ends
from gridpilot.formats.picture.ink import (
    EIGHT,
    FAINTEST,
    Mask,
    Pixels,
    contrast_of,
    grown,
    ink_of,
    pixels_of,
    run_length,
    sample_of,
    thresholds_of,
    two_tones,
    without_cracks,
)
from gridpilot.formats.picture.layout import Maze, find_maze
from gridpilot.formats.picture.marks import Mark, erase, find_marks, restore_hidden_walls
from gridpilot.grid.grid import OCCUPIED, Cell, Grid, box_of, grow_box
from gridpilot.grid.picture import TURNS, Picture

EXIF_ORIENTATION = 274
ALL_JOINED, SHATTERED = 0.97, 0.25  # shares of the floor in its largest region
MOSTLY_WALL = 0.66
MISREAD = (
    "walls part the start from the goal, so the picture may be misread; "
    "`gridpilot convert PICTURE walls.png` shows what was taken for wall"
)


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to see the picture: with `light` or dark walls, and the maze that this shows."""

    light: bool
    ink: Mask
    maze: Maze | None
    is_crisp: bool  # a few exact shades, as a program draws them
    ignores_faint_lines: bool = False

    @property
    def joined(self) -> float:
        """The share of the floor in its largest region. In a maze that is well read it is 1."""
        return self.maze.outline.joined if self.maze else 0.0

    @property
    def merit(self) -> float:
        """For comparing thresholds. Over two openings suggest that some of the wall was lost."""
        return self.joined - 0.1 * bool(self.maze and len(self.maze.openings) > 2)


def read_picture(
    image: Image.Image, light: bool | None, start: Cell | None, goal: Cell | None
) -> Grid:
    """A grid with a cell for each pixel, in which all outside the maze is blocked.

    `light` says whether the walls are lighter than the floor, if the user has said so. A `start`
    or a `goal` in the margin gets a lane to its opening.
    """
    pixels = pixels_of(image)
    found = find_marks(pixels)
    # Blue has no meaning of its own: it may be an obstacle, unless the user puts an end on it.
    marks = [m for m in found if m.colour in ROLES or m.covers(start) or m.covers(goal)]
    reading = _read(pixels, marks, bool(light))
    is_buried = _buries(reading, marks)
    if light is None and (is_buried or not _is_convincing(reading)):
        other = _read(pixels, marks, True)
        frees_marks = is_buried and _has_on_its_floor(other, marks)
        if frees_marks or _light_is_better(other, reading, [c for c in (start, goal) if c]):
            reading = other
    site = _site(reading)
    if _is_open_floor(reading, site, [start, goal, *(mark.centre for mark in marks)]):
        reading = replace(
            _read(pixels, marks, False) if reading.light and not light else reading, maze=None
        )
        site = _site(reading)
    turn = image.getexif().get(EXIF_ORIENTATION)
    # With no outer wall, marks are what tells a maze from an open floor with obstacles.
    corridor = site.corridor or (run_length(site.floor) if marks else 0.0)
    picture = Picture(pixels, corridor, turn if turn in TURNS else 1)
    ends, words = choose_ends(
        site,
        found,
        {"start": start, "goal": goal},
        lambda cell: tuple(picture.upright_cells(np.array([cell]))[0]),
    )
    doubt = MISREAD * site.are_apart(start or ends.get("start"), goal or ends.get("goal"))
    occupancy = (~site.floor).view(np.int8)
    occupancy *= OCCUPIED
    return Grid(
        occupancy,
        start=ends.get("start"),
        goals=(ends["goal"],) if "goal" in ends else (),
        notes=tuple(filter(None, (_describe(reading, picture), words, doubt))),
        scaled=False,
        picture=picture,
    )


def _read(pixels: Pixels, marks: list[Mark], light: bool) -> Reading:
    """The reading at the lowest threshold that leaves the corridors open."""
    if (dark := two_tones(pixels)) is not None:
        ink = ~dark if light else dark
        return _mended(Reading(light, ink, find_maze(ink), True), ink)
    contrast = contrast_of(pixels, light)
    for mark in marks:
        erase(contrast, mark)
    best, is_crisp = None, len(np.unique(sample_of(pixels[..., 0]))) <= 6
    thresholds = thresholds_of(contrast)
    for threshold in thresholds:
        ink = ink_of(contrast, threshold)
        if best is not None and np.array_equal(ink, best.ink):
            continue
        maze = find_maze(ink)
        if maze and sum(restore_hidden_walls(ink, mark, maze.corridor) for mark in marks[:8]):
            maze = find_maze(ink)
        reading = Reading(light, ink, maze, is_crisp)
        if best is None:
            best = reading
        elif maze and reading.merit > best.merit + 0.02:
            # A higher threshold that only thins the lines is welcome. One that loses whole lines
            # is taken only if they cut the floor to pieces, as the ruling of graph paper does.
            drops = _drops_lines(contrast, best.ink, ink, maze)
            took_the_table = best.maze is not None and best.maze.area > 2.5 * maze.area
            if not drops or best.joined < SHATTERED or took_the_table:
                best = replace(reading, ignores_faint_lines=drops or best.ignores_faint_lines)
        if best.joined > ALL_JOINED and best.maze and len(best.maze.openings) <= 2:
            break
    assert best is not None
    return _mended(best, contrast > thresholds[(len(thresholds) - 1) // 2])


def _mended(reading: Reading, firm: Mask) -> Reading:
    """The reading with hairline breaks in its `firm` ink filled, as a scan or a pencil leaves."""
    maze = reading.maze
    if maze is None or (reading.is_crisp and not maze.outline.has_two_openings):
        return reading  # in a floor plan, a narrow break is a door
    reach = int(min(maze.corridor / 10, run_length(reading.ink), 2 + max(firm.shape) / 800))
    return replace(reading, ink=reading.ink | without_cracks(firm & reading.ink, reach))


def _drops_lines(contrast: Pixels, before: Mask, after: Mask, maze: Maze) -> bool:
    """Whether the maze has lost a line: not a halo or a blotch, but a ridge of some length."""
    lost = before & ~grown(after, max(2, int(maze.corridor / 6))) & ~maze.outside(after)
    if not (box := box_of(lost)):
        return False
    box = grow_box(box, int(maze.corridor), lost.shape)
    ridges = ndimage.white_tophat(contrast[box], max(3, int(maze.corridor / 2))) > FAINTEST
    pieces = ndimage.find_objects(ndimage.label(lost[box] & ridges, EIGHT)[0])
    return any(span.stop - span.start > 0.6 * maze.corridor for each in pieces for span in each)


def _buries(reading: Reading, marks: list[Mark]) -> bool:
    """Whether every mark lies deep in what was taken for wall. People put marks on the floor."""

    def is_buried(mark: Mark) -> bool:
        rim = reading.ink[mark.box][grown(mark.mask, 3) & ~mark.mask]
        return mark.size > 3 and bool(2 * rim.sum() > rim.size)

    return bool(marks) and all(map(is_buried, marks))


def _has_on_its_floor(reading: Reading, marks: list[Mark]) -> bool:
    """Whether the marks lie in the corridors of a whole maze, and fit there."""
    if reading.maze is None or reading.joined <= ALL_JOINED or _buries(reading, marks):
        return False
    return all(mark.size < 1.3 * reading.maze.corridor for mark in marks)


def _is_convincing(reading: Reading) -> bool:
    if reading.maze is None or reading.joined < SHATTERED:
        return False
    outline = reading.maze.outline
    return outline.wall_share < (MOSTLY_WALL if outline.has_two_openings else 0.42)


def _light_is_better(light: Reading, dark: Reading, given: list[Cell]) -> bool:
    """Dark is wall, unless the light lines make the better maze."""
    if light.maze is None or light.joined < SHATTERED:
        return False
    ours = light.maze.outline
    rows, cols = light.ink.shape
    on_ink = [light.ink[r, c] for r, c in given if 0 <= r < rows and 0 <= c < cols]
    if ours.wall_share > MOSTLY_WALL or ours.open_share > 0.2 or (on_ink and all(on_ink)):
        return False
    if ours.wall_share > 0.35 and ours.crossings < 3:  # a few blocks could be anything
        return False
    if dark.maze is None or ours.has_two_openings or light.joined > dark.joined + 0.3:
        return True
    # Both readings show a closed maze. In the wrong one the page's margin passes for the outer
    # wall, which makes that maze the larger.
    return light.maze.area < dark.maze.area and light.joined > dark.joined - 0.1


def _is_open_floor(reading: Reading, site: Site, ends: list[Cell | None]) -> bool:
    """Whether what looked like a maze is more likely some obstacles on a floor with no margin."""
    if reading.maze is None:
        return False
    outline, ink = reading.maze.outline, reading.ink
    if outline.has_two_openings and outline.crossings > 4 and outline.open_share < 0.1:
        return False
    strays = any(map(site.is_outside, ends))
    if reading.is_crisp and all(side.any() for side in (ink[0], ink[-1], ink[:, 0], ink[:, -1])):
        edges = ink[1:] != ink[:-1]
        is_a_part = 2 * np.count_nonzero(edges & site.outside[1:]) > np.count_nonzero(edges)
        if (strays and is_a_part) or (outline.open_share > 0.1 and not outline.has_two_openings):
            return True
    is_slight = outline.crossings < 3 or (outline.open_share > 0.1 and outline.crossings < 4)
    return strays and is_slight and not outline.has_two_openings


def _site(reading: Reading) -> Site:
    ink, maze = reading.ink, reading.maze
    if maze is None:
        return Site(ink, np.zeros_like(ink), ~ink, 0.0, [])
    outside = maze.outside(ink)
    site = Site(ink, outside, ~(ink | outside), maze.corridor, [])
    doors = (site.nearest_floor(door, maze.corridor) for door in maze.openings)
    site.openings = [door for door in doors if door]
    return site


def _describe(reading: Reading, picture: Picture) -> str:
    rows, cols = reading.ink.shape
    walls = "light" if reading.light else "dark"
    words = f"read as a picture of {rows} x {cols} pixels, each a cell: {walls} is wall"
    if reading.maze is None:
        words += "; no outer wall was found, so all else is floor"
    else:
        words += f", corridors are {picture.corridor:g} wide, and outside the maze is blocked"
    words += "; faint lines are ignored" * reading.ignores_faint_lines
    if picture.orientation != 1:
        words += "; rows and columns are as stored, before a viewer turns the photo upright"
    return words
