"""Pictures of a robot's run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from gridpilot.errors import BadInput
from gridpilot.formats.masks import Masks
from gridpilot.grid.grid import OCCUPIED, Grid
from gridpilot.view.canvas import Canvas, box_around, exact_cells, known_corners
from gridpilot.view.gif import save_gif
from gridpilot.view.marks import draw_disc, draw_keys, draw_scale, image_points
from gridpilot.view.palette import COLOURS, RGB, Ink
from gridpilot.view.picture_files import File
from gridpilot.view.pictures import (
    TEXT,
    coloured,
    font,
    save_png,
    with_footer,
)

PNG_SIDE, TRACK_SIDE, GIF_SIDE = 900, 1200, 600  # the most pixels across
SUPERSAMPLING = 2  # a PNG is drawn at this multiple of its size, then reduced
AFFINE: Any = 0  # Image.Transform.AFFINE, which Pillow 9.0 lacks
MAX_FRAMES, FRAME_MS = 150, 80
SWEPT, ONLY_MAPPED, UNMAPPED = "#dcebf5", "#f0d9e6", "#8c5a2b"
KEEP_OUT, SLOW = "#e0452b", "#e6b800"
EXPLORING, FAST_RUN = "#a0a0a0", "#21918c"
GIF_COLOURS = np.vstack((RGB, [[grey] * 3 for grey in range(64, 256, 32)])).astype(np.uint8)
NO_MASKS = Masks()
START, END, SURE, UNSURE = (COLOURS[ink] for ink in (Ink.START, Ink.ROBOT, Ink.GOAL, Ink.PATH))
VIRIDIS = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])


def run_picture(
    grid: Grid,
    positions: ArrayLike,
    speeds: ArrayLike,
    radius: float,
    mapped: Grid | None = None,
    masks: Masks = NO_MASKS,
    race_from: int | None = None,
) -> Image.Image:
    """Draw (n, 2) positions, in metres, coloured by their n speeds, and the floor swept.

    If the robot's map is not the true `grid`, give it as `mapped` to see where they differ.
    The positions before the index `race_from` are a race's exploring, and are drawn thin and grey.
    """
    cells, speeds = exact_cells(grid, positions), np.abs(np.asarray(speeds, np.float64))
    extent = np.ptp(cells, axis=0).max() if len(cells) else 0
    box = box_around(grid, cells, max(extent / 4, max(1.5, 6 * radius) / grid.resolution))
    canvas = Canvas.fitting(
        box, PNG_SIDE * SUPERSAMPLING, PNG_SIDE * SUPERSAMPLING, 80 * SUPERSAMPLING
    )
    per_metre = canvas.zoom / canvas.step / grid.resolution
    terrain, points = canvas.terrain(grid), image_points(canvas, cells)
    exploring, points, speeds = points[: race_from or 0], points[race_from:], speeds[race_from:]
    image = coloured(terrain)
    draw = ImageDraw.Draw(image)
    for point in points:
        draw_disc(draw, point, radius * per_metre, SWEPT)
    draw.line(points, SWEPT, round(2 * radius * per_metre))
    tint_zones(image, masks, grid, canvas)
    if mapped:
        on_map = _at_pixels(mapped.blocked(allow_unknown=True), mapped, grid, canvas, image.size)
        image.paste(ONLY_MAPPED, mask=Image.fromarray(on_map))
    # Redraw the walls over the swept area, so that it cannot hide a wall that was touched.
    image.paste(coloured(terrain), mask=Image.fromarray(terrain > Ink.UNKNOWN))
    if mapped:
        image.paste(UNMAPPED, mask=Image.fromarray((terrain > Ink.UNKNOWN) & ~on_map))
    draw.rectangle(
        (0, 0, image.width - 1, image.height - 1), None, COLOURS[Ink.WALL], SUPERSAMPLING
    )
    if exploring:
        draw.line(exploring, EXPLORING, round(1.5 * SUPERSAMPLING))
    top = float(speeds.max(initial=0)) or 1.0
    shades = _viridis(speeds / top)
    for start, end, shade in zip(points, points[1:], shades[1:], strict=False):
        draw.line((start, end), shade, 4 * SUPERSAMPLING)
        draw_disc(draw, end, 2 * SUPERSAMPLING - 0.5, shade)
    for ends, colour in ((points[:1], START), (points[-1:], END)):
        for point in ends:
            draw_disc(draw, point, 6 * SUPERSAMPLING, colour)
    image = image.reduce(SUPERSAMPLING)
    pairs = [{ONLY_MAPPED: "only on the map", UNMAPPED: "not on the map"}] if mapped else []
    if exploring:
        pairs.append({EXPLORING: "exploring, and back", FAST_RUN: "fast run, coloured by speed"})
    if any(masks):
        pairs.append({KEEP_OUT: "keep out", SLOW: "slow; darker is slower"})
    sheet = with_footer(image, 2 + len(pairs))
    draw, y = ImageDraw.Draw(sheet), image.height + 10
    _draw_legend(draw, y, top, per_metre / SUPERSAMPLING)
    for row, pair in enumerate(pairs):
        for x, (colour, name) in zip((18, 210), pair.items(), strict=True):
            draw_keys(draw, x, y + 42 + 20 * row, {colour: name})
    return sheet


def save_track_picture(
    file: File, grid: Grid, positions: ArrayLike, sure: ArrayLike | None = None
) -> None:
    """Draw (n, 2) positions on the whole map; if given, coloured by whether they are `sure`."""
    cells = exact_cells(grid, positions)
    keys = {SURE: "track"}, {START: "start", END: "end"}
    if sure is not None:
        keys = {SURE: "sure", UNSURE: "not sure"}, {START: "first sure", END: "last sure"}
    sure = np.ones(len(cells), bool) if sure is None else np.asarray(sure, bool)
    box = box_around(grid, known_corners(grid), 4)
    side = TRACK_SIDE * SUPERSAMPLING
    canvas = Canvas.fitting(box, side, side, 80 * SUPERSAMPLING)
    image = coloured(canvas.terrain(grid))
    draw, points = ImageDraw.Draw(image), image_points(canvas, cells.clip(-1e6, 1e6))
    for index in np.flatnonzero(sure[:-1] & sure[1:]):
        draw.line(points[index : index + 2], SURE, 2 * SUPERSAMPLING)
    for index in np.flatnonzero(~sure):
        draw_disc(draw, points[index], 2 * SUPERSAMPLING, UNSURE)
    found = np.flatnonzero(sure)
    for index, colour in zip((*found[:1], *found[-1:]), (START, END), strict=False):
        draw_disc(draw, points[index], 6 * SUPERSAMPLING, colour)
    image = image.reduce(SUPERSAMPLING)
    sheet = with_footer(image, 2)
    draw, y = ImageDraw.Draw(sheet), image.height + 10
    draw_keys(draw, 18, y, keys[0])
    draw_keys(draw, 150, y, keys[1])
    draw_scale(draw, y, canvas.zoom / canvas.step / grid.resolution / SUPERSAMPLING)
    save_png(file, sheet)


def save_run_animation(
    file: File,
    frames: Iterable[tuple[Grid, ArrayLike]],
    masks: Masks = NO_MASKS,
    race_from: int | None = None,
) -> None:
    """A GIF of a map that grows. Each frame is the map and the positions up to that time.

    In a race, the positions before the index `race_from` are grey, and the fast run is bold.
    """
    frames = list(frames)
    if not frames:
        raise BadInput("an animation needs at least one frame")
    last, whole_run = frames[-1]
    box = box_around(last, np.vstack((known_corners(last), exact_cells(last, whole_run))), 2)
    canvas = Canvas.fitting(box, GIF_SIDE, GIF_SIDE, 40)

    def image_of(grid: Grid, positions: ArrayLike) -> Image.Image:
        image = coloured(canvas.terrain(_aligned_to(grid, last)))
        tint_zones(image, masks, last, canvas)
        points = image_points(canvas, exact_cells(last, positions))
        draw = ImageDraw.Draw(image)
        if race_from:
            draw.line(points[:race_from], EXPLORING, 2)
        if run := points[race_from:]:
            draw.line(run, COLOURS[Ink.GOAL], 5 if race_from else 3)
        for point in points[-1:]:
            draw_disc(draw, point, 6, COLOURS[Ink.ROBOT])
        return image

    shown = np.unique(np.linspace(0, len(frames) - 1, MAX_FRAMES).round().astype(int))
    save_gif(file, (image_of(*frames[index]) for index in shown), FRAME_MS, GIF_COLOURS)


def _aligned_to(grid: Grid, final: Grid) -> Grid:
    """An earlier map padded to the extent of the final one, of the same resolution and yaw."""
    if grid.same_layout(final):
        return grid
    top, left = final.world_to_cell(*grid.cell_to_world(0, 0))
    page = Image.new("L", final.shape[::-1], 255)
    page.paste(Image.fromarray(np.ascontiguousarray(grid.occupancy).view(np.uint8)), (left, top))
    return Grid(np.asarray(page).view(np.int8), final.resolution, final.origin)


def tint_zones(image: Image.Image, masks: Masks, grid: Grid, canvas: Canvas) -> None:
    """Shade the zones on an image of a canvas of `grid`, in KEEP_OUT and SLOW."""

    def tint(colour: str, mask: Grid, opacity: NDArray) -> None:
        pixels = _at_pixels(opacity.astype(np.uint8), mask, grid, canvas, image.size)
        image.paste(colour, mask=Image.fromarray(pixels))

    if masks.speed:
        percent = masks.speed.occupancy.astype(np.int16)
        tint(SLOW, masks.speed, (150 - percent) * ((percent > 0) & (percent < OCCUPIED)))
    if masks.keepout:
        tint(KEEP_OUT, masks.keepout, masks.keepout.blocked(allow_unknown=True) * np.uint8(130))


def _at_pixels(
    values: NDArray, other: Grid, grid: Grid, canvas: Canvas, size: tuple[int, int]
) -> NDArray:
    """For each pixel of a canvas of `grid`, the value of the cell of `other` that it lies on."""
    corner = np.array([side.start for side in canvas.box]) - 0.5
    pixels = np.array([(0, 0), (1, 0), (0, 1)]) * canvas.step / canvas.zoom
    origin, down, across = exact_cells(other, [grid.cell_to_world(*at) for at in corner + pixels])
    rows, cols = np.column_stack((across - origin, down - origin, origin)).tolist()
    return np.asarray(Image.fromarray(values).transform(size, AFFINE, (*cols, *rows)))


def _viridis(shares: NDArray[np.float64]) -> list[tuple[int, ...]]:
    stops = np.linspace(0, 1, len(VIRIDIS))
    channels = [np.interp(shares, stops, channel).astype(int).tolist() for channel in VIRIDIS.T]
    return list(zip(*channels, strict=True))


def _draw_legend(draw: ImageDraw.ImageDraw, y: int, top_speed: float, per_metre: float) -> None:
    for x, shade in enumerate(_viridis(np.linspace(0, 1, 160)), 12):
        draw.line((x, y, x, y + 14), shade)
    draw.text((12, y + 20), "0", TEXT, font())
    draw.text((116, y + 20), f"{top_speed:.2f} m/s", TEXT, font())
    draw_keys(draw, 210, y, {START: "start", END: "end"})
    draw_scale(draw, y, per_metre)
