"""What can be chosen about a picture of a search."""

from __future__ import annotations

import re
from dataclasses import dataclass

from gridpilot.errors import BadInput
from gridpilot.settings import Settings, setting

MIN_SIDE, MAX_SIDE = 100, 4096


@dataclass(frozen=True)
class PictureSettings(Settings):
    size: str = setting("", "The picture's WIDTH or WIDTHxHEIGHT in pixels, as in 1920x1080")
    at_step: int = setting(0, "Draw this step of the search, counted from 1, not its result", low=0)
    grid: bool = setting(False, "Draw lines between the cells")
    coordinates: bool = setting(False, "Number the rows and columns")
    values: bool = setting(False, "Write g, h and f in the cells")
    frontier: bool = setting(False, "List the queue or the stack beside the maze")

    def __post_init__(self) -> None:
        size: object = self.size
        if not isinstance(size, str):  # from Python, 800 or (1920, 1080)
            sides = size if isinstance(size, tuple | list) else [size or ""]
            object.__setattr__(self, "size", "x".join(map(str, sides)))
        super().__post_init__()
        if self.size and not re.fullmatch(r"\s*\d{1,9}(\s*[xX\u00d7,]\s*\d{1,9})?\s*", self.size):
            raise BadInput(
                f"size must be WIDTH or WIDTHxHEIGHT in pixels, as in 1920x1080; not {self.size!r}"
            )
        if not all(MIN_SIDE <= side <= MAX_SIDE for side in self.sides):
            raise BadInput(f"size must be from {MIN_SIDE} to {MAX_SIDE} pixels, not {self.size}")

    @property
    def sides(self) -> list[int]:
        """The width and the height, as far as they are given."""
        return [int(side) for side in re.findall(r"\d+", self.size)]

    @property
    def needs_trace(self) -> bool:
        return bool(self.at_step or self.values or self.frontier)
