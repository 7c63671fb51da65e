"""What all pictures share: the font, a footer for the legend, and saving."""

from __future__ import annotations

from functools import cache
from typing import Any

from PIL import Image, ImageFont

from gridpilot.formats.files import whole_file
from gridpilot.view.canvas import Inks
from gridpilot.view.palette import COLOURS, RGB, Ink
from gridpilot.view.picture_files import File, check_picture

TEXT = COLOURS[Ink.WALL]
LINE_HEIGHT = 24
MIN_WIDTH = 480  # room for the legend


@cache
def font(size: int = 14) -> Any:
    try:
        return ImageFont.load_default(size)
    except TypeError:  # before Pillow 10.1 the built-in font has one size
        return ImageFont.load_default()


def coloured(inks: Inks) -> Image.Image:
    image = Image.fromarray(inks)
    image.putpalette(RGB.tobytes())
    return image.convert("RGB")


def with_footer(image: Image.Image, lines: int, least_width: int = MIN_WIDTH) -> Image.Image:
    """The picture, centred above an empty footer for some lines of text."""
    size = max(image.width, least_width), image.height + lines * LINE_HEIGHT + 8
    sheet = Image.new("RGB", size, "white")
    sheet.paste(image, ((sheet.width - image.width) // 2, 0))
    return sheet


def save_png(file: File, image: Image.Image) -> None:
    with whole_file(check_picture(file), overwrite=True) as draft:
        image.save(draft)
