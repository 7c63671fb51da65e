"""What all pictures share: the font, a footer for the legend, and saving."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageFont

from gridpilot.errors import BadInput
from gridpilot.formats.files import check_target, whole_file
from gridpilot.view.canvas import Inks
from gridpilot.view.palette import COLOURS, RGB, Ink

File = str | os.PathLike[str]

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


def check_picture(file: File, suffixes: Sequence[str] = (".png", ".gif")) -> Path:
    """The path for a picture. Raises BadInput unless one can be saved there."""
    path = Path(os.path.expanduser(file))
    if path.suffix.lower() not in suffixes:
        choices = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
        raise BadInput(f"{file}: the picture's name must end in {choices}")
    check_target(path, overwrite=True)
    return path


def save_png(file: File, image: Image.Image) -> None:
    with whole_file(check_picture(file), overwrite=True) as draft:
        image.save(draft)
