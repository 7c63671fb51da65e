"""Pictures of a mouse's run: the walls that it has set, its colours and text, and its trail."""

from __future__ import annotations

import math
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from gridpilot.mouse.drawing import colours
from gridpilot.mouse.maze import XY, centre_of
from gridpilot.mouse.record import Marks, Run
from gridpilot.view.gif import save_gif
from gridpilot.view.picture_files import File, check_picture
from gridpilot.view.pictures import font, save_png

PNG_SIDE, GIF_SIDE = 1280, 704  # pixels across, unless cells would be too large or too small
SMALLEST_CELL, LARGEST_CELL, SMALLEST_FONT = 6, 64, 8
MARGIN, FOOTER, MIN_WIDTH = 8, 52, 480
MAX_FRAMES, FRAME_MS = 200, 80
TEXT_COLUMNS = 5  # as in mms, a cell's text is two rows of five characters
GREYS = [f"#{level:02x}{level:02x}{level:02x}" for level in (64, 128, 192)]
BODY = ((0.34, 0.0), (-0.22, 0.22), (-0.1, 0.0), (-0.22, -0.22))  # ahead and right, in cells


def save_mouse_picture(file: File, run: Run) -> None:
    """A PNG of the run's end, or a GIF of all of it."""
    if check_picture(file, (".png", ".gif")).suffix.lower() == ".png":
        save_png(file, _Board(run, PNG_SIDE).frame(run.moves, next(run.replay([run.moves]))))
        return
    indexes = np.unique(np.linspace(0, run.moves, MAX_FRAMES).round().astype(int)).tolist()
    frames = map(_Board(run, GIF_SIDE).frame, indexes, run.replay(indexes))
    save_gif(file, frames, FRAME_MS, _gif_colours())


def _gif_colours() -> NDArray[np.uint8]:
    """Every flat colour, and the shades at a letter's edge."""
    lines = colours.MOUSE, colours.GOAL, colours.TRAIL, colours.BEST_RUN, *colours.WALLS.values()
    shades = [ImageColor.getrgb(colour) for colour in (*lines, *GREYS)]
    for letter, floor in colours.CELLS.items():
        ends = ImageColor.getrgb(floor), ImageColor.getrgb(colours.text_colour(letter))
        shades += np.linspace(*ends, 5).round().astype(int).tolist()
    return np.array(shades, np.uint8)


class _Board:
    """Draws frames, in rising order."""

    def __init__(self, run: Run, side: int) -> None:
        self._run, (width, height) = run, run.maze.size
        self._half = min(max(side // max(width, height), SMALLEST_CELL), LARGEST_CELL) // 2
        self._thickness = max(self._half // 12, 1)  # on each side of a wall's middle
        wide, self._bottom = 2 * self._half * width, 2 * self._half * height + MARGIN
        self._size = max(wide + 2 * MARGIN, MIN_WIDTH), self._bottom + MARGIN + FOOTER
        self._left = (self._size[0] - wide) // 2
        self._trail, self._trail_end = Image.new("1", self._size), 0
        self._true_walls = Image.new("1", self._size)
        for x, y in np.argwhere(run.maze.blocked).tolist():
            self._true_walls.paste(1, self._wall_box((x, y)))
        self._label = cache(self._draw_label)

    def frame(self, index: int, marks: Marks) -> Image.Image:
        run, image = self._run, Image.new("RGB", self._size, colours.FLOOR)
        draw, half = ImageDraw.Draw(image), self._half
        for cell, letter in marks["colour"].items():
            image.paste(colours.CELLS[letter], self._box(centre_of(cell), half, half))
        for cell in run.maze.goals:
            left, top, right, bottom = self._box(centre_of(cell), half * 3 // 4, half * 3 // 4)
            draw.rectangle((left, top, right - 1, bottom - 1), None, colours.GOAL, self._thickness)
        self._draw_trail(ImageDraw.Draw(self._trail), self._trail_end, index, 1, 1)
        self._trail_end = index
        image.paste(colours.TRAIL, mask=self._trail)
        if run.best_run:
            first, last = run.best_run
            self._draw_trail(draw, first, min(last, index), colours.BEST_RUN, 2 * self._thickness)
        image.paste(colours.WALLS[True, False], mask=self._true_walls)
        for point in marks["wall"]:
            image.paste(colours.WALLS[bool(run.maze.blocked[point]), True], self._wall_box(point))
        for cell, text in marks["text"].items():
            letter, (mask, backing) = marks["colour"].get(cell, ""), self._label(text)
            box = self._box(centre_of(cell), half, half)
            image.paste(colours.CELLS.get(letter, colours.FLOOR), box, backing)
            image.paste(colours.text_colour(letter), box, mask)
        self._draw_mouse(draw, index)
        self._draw_footer(draw, index)
        return image

    def _pixel(self, point: XY) -> XY:
        return self._left + point[0] * self._half, self._bottom - point[1] * self._half

    def _box(self, point: XY, across: int, up: int) -> tuple[int, int, int, int]:
        x, y = self._pixel(point)
        return x - across, y - up, x + across, y + up

    def _wall_box(self, point: XY) -> tuple[int, int, int, int]:
        return self._box(point, *(self._thickness + self._half * (axis % 2) for axis in point))

    def _draw_trail(
        self, draw: ImageDraw.ImageDraw, first: int, last: int, colour: str | int, width: int
    ) -> None:
        for before, step in pairwise(self._run.steps[first : last + 1]):
            if step.action != "reset" and step.point != before.point:
                draw.line((self._pixel(before.point), self._pixel(step.point)), colour, width)

    def _draw_label(self, text: str) -> tuple[Image.Image, Image.Image]:
        """Masks of a cell's size: the letters, and the patch that keeps the trail off them."""
        side = 2 * self._half
        mask, backing = Image.new("L", (side, side)), Image.new("1", (side, side))
        rows = [text[at : at + TEXT_COLUMNS] for at in range(0, len(text), TEXT_COLUMNS)]
        size = min(round(side / (2.3 if len(text) <= 3 else 3.6)), 20)
        if size >= SMALLEST_FONT:
            draw, lines = ImageDraw.Draw(mask), "\n".join(rows)
            left, top, right, bottom = draw.textbbox((0, 0), lines, font(size), spacing=2)
            corner = (side - left - right) // 2, (side - top - bottom) // 2
            draw.text(corner, lines, 255, font(size), spacing=2)
        if box := mask.getbbox():
            backing.paste(1, (box[0] - 1, box[1] - 2, box[2] + 1, box[3] + 2))
        return mask, backing

    def _draw_mouse(self, draw: ImageDraw.ImageDraw, index: int) -> None:
        step, side = self._run.steps[index], max(2 * self._half, 16)
        (x, y), angle = self._pixel(step.point), step.heading * math.pi / 4
        sin, cos = side * math.sin(angle), side * math.cos(angle)
        corners = [(x + a * sin + r * cos, y - a * cos + r * sin) for a, r in BODY]
        draw.polygon(corners, colours.MOUSE, "white")

    def _draw_footer(self, draw: ImageDraw.ImageDraw, index: int) -> None:
        run, x, y = self._run, MARGIN, self._bottom + MARGIN + 4
        keys = {colours.WALLS[state]: name for state, name in colours.WALL_NAMES.items()}
        for colour, name in {**keys, colours.BEST_RUN: "best run", colours.GOAL: "goal"}.items():
            draw.rectangle((x, y + 7, x + 14, y + 10), colour)
            draw.text((x + 19, y), name, "white", font(14))
            x += 32 + round(draw.textlength(name, font(14)))
        caption = f"Move {index:,} of {run.moves:,}"
        if index == run.moves:
            caption += f". {'Reached' if run.reached else 'Did not reach'} the goal. "
            caption += f"Crashes: {run.crashes:,}. Score: {run.score:g}"
        draw.text((MARGIN, y + 22), caption, "white", font(14))
