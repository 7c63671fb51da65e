"""The options for a picture, which `solve` and `compare` share."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from gridpilot.cli.options import options_of
from gridpilot.errors import BadInput
from gridpilot.formats.files import check_outputs
from gridpilot.formats.maps import files_read
from gridpilot.view.picture_files import check_search_picture
from gridpilot.view.picture_settings import PictureSettings
from gridpilot.view.scene import Scene, check_speed


def picture_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        options_of(PictureSettings),
        click.option(
            "--picture",
            metavar="FILE",
            help="Save the result as .png or .svg, or the replay as .gif or .html.",
        ),
        click.option("--speed", type=float, help="Steps a second of a replay."),
    ):
        command = option(command)
    return command


def check_picture_options(options: Mapping[str, Any], map_file: Path) -> None:
    """Raise BadInput, before any search, for what is wrong with `picture_options`."""
    speed, settings = options["speed"], PictureSettings.from_values(options)
    if speed is not None:
        check_speed(speed, "--speed")
    if options["picture"]:
        check_outputs(
            [check_search_picture(options["picture"], settings)], files_read(map_file), True
        )
    elif given := [name for name, value in dataclasses.asdict(settings).items() if value]:
        raise BadInput(f"--{given[0].replace('_', '-')} is for a picture: add --picture FILE")


def save_picture(options: Mapping[str, Any], scenes: Sequence[Scene]) -> None:
    """Save the picture that the options ask for, if any."""
    if options["picture"]:
        from gridpilot.view.search_picture import save_search_picture  # Pillow is slow to import

        settings = dataclasses.asdict(PictureSettings.from_values(options))
        save_search_picture(options["picture"], scenes, options["speed"] or 0, **settings)
