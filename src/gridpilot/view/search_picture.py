"""Pictures of a search: a PNG of its result, or a GIF of it at work."""

from __future__ import annotations

import io
import math

import numpy as np
from PIL import Image, ImageDraw

from gridpilot.search.route import Route
from gridpilot.view import pictures
from gridpilot.view.canvas import Canvas, Inks
from gridpilot.view.palette import COLOURS, Ink
from gridpilot.view.scene import SEARCH_LEGEND, Scene, replay_speed

PNG_SIDE, GIF_SIDE = 1200, 800  # the most pixels across
MAX_ZOOM = 32
MIN_LETTER_SIZE = 14  # pixels across a cell that can hold a letter
MAX_FRAMES, MIN_FRAME_MS = 250, 40


def save_search_picture(file: pictures.File, scene: Scene | Route, speed: float = 0) -> None:
    """Save a .png, or a .gif that replays a traced search at `speed` steps a second."""
    scene = Scene.of(scene) if isinstance(scene, Route) else scene
    if pictures.check_picture(file).suffix.lower() == ".png":
        pictures.save_png(file, _Painter(scene, PNG_SIDE).result())
        return
    steps = scene.outcome.trace.steps if scene.outcome.trace else 0
    total_ms = 1000 * steps / replay_speed(steps, speed)
    count = max(1, min(steps, MAX_FRAMES, math.ceil(total_ms / MIN_FRAME_MS)))
    painter = _Painter(scene, GIF_SIDE)
    frames = [pictures.as_gif_frame(painter.paint(*frame)) for frame in scene.replay(count)]
    frame_ms = min(max(MIN_FRAME_MS, round(total_ms / count, -1)), 60_000)
    pictures.save_gif(file, [*frames, pictures.as_gif_frame(painter.result())], int(frame_ms))


def route_png(route: Route) -> bytes:
    """The PNG that Jupyter displays for a route."""
    buffer = io.BytesIO()
    _Painter(Scene.of(route), GIF_SIDE).result().save(buffer, "PNG")
    return buffer.getvalue()


class _Painter:
    """Draws the frames of one scene. The walls are scaled once, for all of them."""

    def __init__(self, scene: Scene, side: int) -> None:
        self.scene = scene
        fitted = Canvas.fitting(scene.box, side, side, MAX_ZOOM)
        self.canvas, self.zoom = Canvas(scene.box, fitted.step), fitted.zoom
        self.terrain = self.canvas.terrain(scene.grid)
        self.heights, self.widths = (np.full(n, self.zoom) for n in self.terrain.shape)
        if scene.grid.thin_walls:
            for sizes in (self.heights, self.widths):
                sizes[::2] -= self.zoom * 3 // 4
                sizes[1::2] += self.zoom * 3 // 4

    def result(self) -> Image.Image:
        return self.paint(self.scene.result(), self.scene.summary, with_route=True)

    def paint(self, marks: Inks, caption: str, with_route: bool = False) -> Image.Image:
        inks = np.maximum(self.terrain, self.canvas.fitted(marks))
        image = pictures.coloured(inks.repeat(self.heights, 0).repeat(self.widths, 1))
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, 0, image.width - 1, image.height - 1), outline=COLOURS[Ink.WALL])
        if with_route and isinstance(route := self.scene.outcome, Route):
            # Cells alone do not show the order, and may be too small to see.
            draw.line(self._centres(route.corners), COLOURS[Ink.ROBOT], 3 if self.zoom > 2 else 2)
        self._draw_start_and_goals(draw)
        page = pictures.with_footer(image, 2)
        draw, x, y = ImageDraw.Draw(page), 10.0, image.height + 8
        draw.text((x, y), caption, pictures.TEXT, pictures.font())
        y += pictures.LINE_HEIGHT
        for ink in (Ink.START, Ink.GOAL, *SEARCH_LEGEND):
            draw.rectangle((x, y + 2, x + 13, y + 15), COLOURS[ink])
            draw.text((x + 18, y), ink.name.lower(), pictures.TEXT, pictures.font())
            x += 30 + draw.textlength(ink.name.lower(), pictures.font())
        return page

    def _draw_start_and_goals(self, draw: ImageDraw.ImageDraw) -> None:
        """Mark the start and the goals, large enough to find on any map."""
        half = max(self.zoom, MIN_LETTER_SIZE) / 2
        for ink, cells in ((Ink.GOAL, self.scene.goals), (Ink.START, [self.scene.start])):
            for x, y in self._centres(np.array(cells)):
                draw.rectangle((x - half, y - half, x + half - 1, y + half - 1), COLOURS[ink])
                font = pictures.font(round(half * 1.4))
                draw.text((x, y), ink.name[0], "white", font, anchor="mm")

    def _centres(self, cells: np.ndarray) -> list[tuple[float, float]]:
        rows, cols = self.canvas.pixels(cells + 0.5).astype(np.intp).T
        ys, xs = (sizes.cumsum() - sizes / 2 for sizes in (self.heights, self.widths))
        return list(zip(xs[cols].tolist(), ys[rows].tolist(), strict=True))
