"""Checks a picture's file name before the work starts, which needs no Pillow."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from gridpilot.errors import BadInput
from gridpilot.formats.files import check_target
from gridpilot.view.picture_settings import PictureSettings

File = str | os.PathLike[str]

STILLS, REPLAYS = (".png", ".svg"), (".gif", ".html")  # of a search


def check_picture(file: File, suffixes: Sequence[str] = (".png", ".gif")) -> Path:
    """The path for a picture. Raises BadInput unless one can be saved there."""
    path = Path(os.path.expanduser(file))
    if path.suffix.lower() not in suffixes:
        choices = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
        raise BadInput(f"{file}: the picture's name must end in {choices}")
    check_target(path, overwrite=True)
    return path


def check_search_picture(file: File, settings: PictureSettings) -> Path:
    """The path for a picture. Raises BadInput unless one with these settings can be saved there."""
    path = check_picture(file, (*STILLS, *REPLAYS))
    if settings.at_step and path.suffix.lower() in REPLAYS:
        raise BadInput(f"{file}: one step is a still, so the name must end in .png or .svg")
    return path
