"""Pictures of searches: a PNG or an SVG of one moment, or a GIF or a web page of the replay."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridpilot.formats.files import whole_file
from gridpilot.view import board, shading
from gridpilot.view.gif import save_gif
from gridpilot.view.palette import COLOURS, Ink
from gridpilot.view.picture_files import REPLAYS, STILLS, File, check_search_picture
from gridpilot.view.picture_settings import PictureSettings
from gridpilot.view.player import player_page
from gridpilot.view.raster import to_image
from gridpilot.view.scene import Drawable, replay_speed, scenes_of
from gridpilot.view.sheet import Sheet
from gridpilot.view.svg import to_svg

STILL_SIDE, REPLAY_SIDE = 1200, 800  # the usual size, which searches side by side get more of
SIDE_BY_SIDE = 1.5
MIN_FRAME_MS, MAX_FRAME_MS = 40, 60_000
# A GIF has fewer frames the more and larger its maps, since a frame is a pass over all cells.
MIN_FRAMES, MAX_FRAMES = 50, 250
CELLS_IN_ALL_FRAMES, MAPS_IN_ALL_FRAMES = 200_000_000, 1000
PHOTO_COLOURS = 120


def save_search_picture(
    file: File, scene: Drawable | Sequence[Drawable], speed: float = 0, **settings: Any
) -> None:
    """Save a still as .png or .svg, or the replay of a traced search as .gif or .html.

    Args:
        scene: a Route, a failed search such as a NoPath, or a Grid; or several, side by side.
        speed: steps a second of a replay; 0 picks a speed to suit its length.
        settings: the fields of PictureSettings, such as `size=(1920, 1080)` or `values=True`.

    Raises:
        BadInput: the file cannot be written, or the settings cannot be drawn legibly.
    """
    chosen, scenes = PictureSettings().changed(settings), scenes_of(scene)
    path = check_search_picture(file, chosen)
    kind = path.suffix.lower()
    side = (REPLAY_SIDE if kind in REPLAYS else STILL_SIDE) * (SIDE_BY_SIDE if scenes[1:] else 1)
    is_plain_still = kind in STILLS and chosen == PictureSettings() and len(scenes) == 1
    bare = is_plain_still and bool(scenes[0].grid.picture and len(scenes[0].path))
    sheet = Sheet(scenes, chosen, round(side), kind in REPLAYS, bare)
    speed = replay_speed(sheet.steps, speed)
    if kind == ".gif":
        count, frame_ms = _gif_timing(sheet, speed)
        save_gif(path, map(to_image, sheet.replay(count)), frame_ms, _gif_colours(sheet))
        return
    with whole_file(path, overwrite=True) as draft, draft.open("wb") as output:
        if kind == ".png":
            to_image(sheet.still()).save(output, "PNG")
        elif kind == ".svg":
            output.write(to_svg(sheet.still()).encode())
        else:
            output.write(player_page(sheet, speed).encode())


def _gif_timing(sheet: Sheet, speed: float) -> tuple[int, int]:
    """How many steps a GIF shows, and the milliseconds of each."""
    cells = sum(scene.grid.occupancy.size for scene in sheet.scenes)
    affordable = min(CELLS_IN_ALL_FRAMES // cells, MAPS_IN_ALL_FRAMES // len(sheet.scenes))
    most = min(max(MIN_FRAMES, affordable), MAX_FRAMES)
    if any(scene.grid.picture for scene in sheet.scenes):  # its line takes long to work out
        most = MIN_FRAMES
    total_ms = 1000 * sheet.steps / speed
    count = min(sheet.steps, most, math.ceil(total_ms / MIN_FRAME_MS))
    ms = int(min(max(MIN_FRAME_MS, round(total_ms / max(count, 1), -1)), MAX_FRAME_MS))
    return count, ms


def _gif_colours(sheet: Sheet) -> NDArray[np.uint8]:
    """Every flat colour of a picture, and the blends that the soft edges of its shapes need."""
    marks = [board.TEXT, board.LINE, board.CROSS, COLOURS[Ink.START], COLOURS[Ink.GOAL]]
    others = [board.FAINT, board.GRID_LINE, board.FRAME]
    inks = np.array([list(bytes.fromhex(colour[1:])) for colour in marks + others])
    grounds = shading.PALETTE[:: shading.LEVELS].astype(float)
    shares = np.array([0.25, 0.5, 0.75]).reshape(-1, 1, 1, 1)
    blends = (grounds + shares * (inks[: len(marks), None] - grounds)).reshape(-1, 3)
    flat = np.vstack((shading.PALETTE, inks))
    if any(scene.grid.picture for scene in sheet.scenes):
        own = to_image(sheet.result()).quantize(PHOTO_COLOURS).getpalette() or []
        blends = np.vstack((blends, np.reshape(own, (-1, 3))[:PHOTO_COLOURS]))
    is_new = np.abs(blends[:, None] - flat).max(axis=2).min(axis=1) > 8  # or it might displace one
    return np.vstack((flat, blends[is_new])).astype(np.uint8)
