"""Draws a Figure with Pillow."""

from __future__ import annotations

import io
import math
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from gridpilot.view.pictures import font
from gridpilot.view.shapes import Disc, Figure, Label, Lines, Mosaic, Photo, Rectangle

# Pillow's edges are jagged, so a shape is drawn this many times too large and then reduced.
DISC_OVERSAMPLING, LINE_OVERSAMPLING = 4, 2
THIN_LINE = 2  # pixels; up to this, a line is sharper and much quicker without that


def to_image(figure: Figure) -> Image.Image:
    image = Image.new("RGB", (figure.width, figure.height), "white")
    draw = ImageDraw.Draw(image)
    for shape in figure.shapes:
        match shape:
            case Mosaic():
                image.paste(mosaic_image(shape), (int(shape.xs[0]), int(shape.ys[0])))
            case Photo(x, y, photo):
                image.paste(photo, (x, y))
            case Lines():
                _lines(draw, shape)
            case Rectangle(x, y, width, height, colour, border):
                corners = x, y, x + width - 1, y + height - 1
                draw.rectangle(corners, None if border else colour, colour, border)
            case Disc(x, y, radius, colour):
                mask = _disc_mask(max(1, round(2 * radius)))
                draw.bitmap((round(x - mask.width / 2), round(y - mask.width / 2)), mask, colour)
            case Label(x, _, text, size, colour, anchor, bold):
                mask = _text_mask(text, size, bold)
                left = x - mask.width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
                draw.bitmap((round(left), round(shape.baseline) - size), mask, colour)
    return image


def encoded(image: Image.Image, kind: str = "PNG") -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()


def mosaic_image(mosaic: Mosaic) -> Image.Image:
    widths, heights = np.diff(mosaic.xs), np.diff(mosaic.ys)
    pixels = mosaic.indexes
    if widths.max() > 1 or heights.max() > 1:
        pixels = pixels.repeat(widths, 1).repeat(heights, 0)
    image = Image.fromarray(pixels)
    image.putpalette(mosaic.palette.tobytes())
    return image


def _lines(draw: ImageDraw.ImageDraw, lines: Lines) -> None:
    if lines.width <= THIN_LINE:
        _thin_lines(draw, lines)
        return
    points, scale = lines.paths.reshape(-1, 2), LINE_OVERSAMPLING
    corner = np.floor(points.min(axis=0) - lines.width)
    width, height = (np.ceil(points.max(axis=0) + lines.width - corner) * scale).astype(int)
    mask = Image.new("L", (int(width), int(height)))
    pen, reach = ImageDraw.Draw(mask), round(lines.width * scale) // 2
    for path in lines.paths:
        bends = np.floor((path - corner) * scale)
        pen.line(bends.ravel().tolist(), 255, 2 * reach + 1)
        for x, y in bends.tolist():
            pen.ellipse((x - reach, y - reach, x + reach, y + reach), 255)
    draw.bitmap((int(corner[0]), int(corner[1])), mask.reduce(scale), lines.colour)


def _thin_lines(draw: ImageDraw.ImageDraw, lines: Lines) -> None:
    """Pixel by pixel with NumPy, since Pillow is slow over the 100,000 bends of a large maze."""
    width = round(lines.width)
    paths = lines.paths.astype(np.float32) + np.float32(0.5 - width / 2)
    starts, moves = paths[:, :-1].reshape(-1, 2), np.diff(paths, axis=1).reshape(-1, 2)
    lengths = np.ceil(np.maximum(*np.abs(moves.T))).astype(np.intp).clip(1)
    counts = lengths + 1
    along = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    xs, ys = (
        (start.repeat(counts) + along * (move / lengths).repeat(counts)).astype(np.intp)
        for start, move in zip(starts.T, moves.T, strict=True)
    )
    left, top = int(xs.min()), int(ys.min())
    mask = np.zeros((ys.max() - top + width, xs.max() - left + width), np.uint8)
    for down, right in np.ndindex(width, width):
        mask[ys + (down - top), xs + (right - left)] = 255
    draw.bitmap((left, top), Image.fromarray(mask), lines.colour)


@lru_cache(64)
def _disc_mask(diameter: int) -> Image.Image:
    side = diameter * DISC_OVERSAMPLING
    mask = Image.new("L", (side, side))
    ImageDraw.Draw(mask).ellipse((0, 0, side - 1, side - 1), 255)
    return mask.reduce(DISC_OVERSAMPLING)


@lru_cache(1024)
def _text_mask(text: str, size: int, bold: bool) -> Image.Image:
    """A text with its baseline `size` pixels down. A replay repeats most of its labels."""
    weight = bold * math.ceil(size / 28)  # the font has no bold, so it is struck again
    mask = Image.new("L", (font(size).getmask(text).size[0] + weight + 1, size * 3 // 2))
    for shift in range(weight + 1):
        ImageDraw.Draw(mask).text((shift, size), text, 255, font(size), anchor="ls")
    return mask
