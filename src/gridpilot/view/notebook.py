"""What a maze, a route or a failed search looks like in Jupyter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gridpilot.view.picture_settings import PictureSettings
from gridpilot.view.player import player_html
from gridpilot.view.raster import encoded, to_image
from gridpilot.view.scene import Drawable, replay_speed, scenes_of
from gridpilot.view.sheet import Sheet

SIDE, SIDE_BY_SIDE = 720, 960  # the usual size in pixels


class Display:
    """A picture that Jupyter shows: a player if a search was traced, and otherwise a still."""

    def __init__(self, sheet: Sheet, speed: float | None) -> None:
        """Without a `speed` it is a still."""
        self._sheet, self._speed = sheet, speed

    def _repr_png_(self) -> bytes:
        return encoded(to_image(self._sheet.still()))

    def _repr_html_(self) -> str | None:
        return player_html(self._sheet, self._speed) if self._speed else None

    def __repr__(self) -> str:
        return f"<Display of {self._sheet.still().description}>"


def show(scene: Drawable | Sequence[Drawable], speed: float = 0, **settings: Any) -> Display:
    """A picture with settings, as the last line of a cell or for IPython's `display`.

    It takes what `save_search_picture` takes, less the file.
    """
    chosen, scenes = PictureSettings().changed(settings), scenes_of(scene)
    plays = any(each.trace for each in scenes) and not chosen.at_step
    sheet = Sheet(scenes, chosen, SIDE_BY_SIDE if scenes[1:] else SIDE, replay=plays)
    return Display(sheet, replay_speed(sheet.steps, speed) if plays else None)
