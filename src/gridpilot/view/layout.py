"""Shares a picture's room between its panels, one for each search, and the legend below them.

A panel has a title, a caption, and then the map, with coordinates above and to its left and the
frontier to its right. Lengths in ems are multiples of the size of the picture's text.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gridpilot.errors import BadInput
from gridpilot.view.board import MIN_GRID_CELL, MIN_TEXT, cell_for_numbers
from gridpilot.view.legend import Key, legend_lines
from gridpilot.view.picture_settings import MAX_SIDE, PictureSettings
from gridpilot.view.scale import Scale, page_box
from gridpilot.view.scene import Scene
from gridpilot.view.shapes import LINE_SPACING, text_width, wrapped
from gridpilot.view.workings import longest_value

CELLS_ACROSS = 13  # unless a size is given, a smaller maze gets a smaller picture
MIN_PANEL_EMS, FRONTIER_EMS = 13, 9.5
MIN_FRONTIER_LINES = 8
MIN_MAP_SIDE, MIN_CORRIDOR = 40, 5  # pixels


class Panel(NamedTuple):
    """The top left corner and the size of a search's part of the picture, and its map."""

    left: int
    top: int
    width: int
    height: int
    scale: Scale


class Layout(NamedTuple):
    width: int
    height: int
    em: int
    panels: Sequence[Panel]
    legend_top: int


def caption_lines(caption: str, width: float, em: int) -> list[str]:
    """A caption, broken after commas."""
    clauses = caption.replace(", ", ",\n").split("\n")
    for number in range(len(clauses) - 1, 0, -1):  # but not at the comma of a cell
        if clauses[number - 1].count("(") > clauses[number - 1].count(")"):
            clauses[number - 1] += f" {clauses.pop(number)}"
    lines = wrapped([text_width(f"{each} ", em) for each in clauses], width + em / 3)
    return [" ".join(clauses[number] for number in line) for line in lines if caption]


def bare_layout(scene: Scene) -> Layout:
    """Only the picture that a maze was read from: at its own size, or a multiple if it is tiny."""
    assert scene.grid.picture
    box = page_box(scene)
    side = max(box[0].stop, box[1].stop)
    zoom = math.ceil(MIN_CORRIDOR / (scene.grid.picture.corridor or MIN_CORRIDOR))
    scale = Scale(box, False, max(1, min(zoom, MAX_SIDE // side)))
    em = text_size(side * scale.cell)
    return Layout(scale.width, scale.height, em, [Panel(0, 0, scale.width, scale.height, scale)], 0)


def text_size(across: float) -> int:
    """An em in a picture so many pixels across: 18 at 800, and 34 on a slide of 1920."""
    return max(MIN_TEXT, round(7 + across / 72))


def small_text(em: int) -> int:
    return max(MIN_TEXT, round(0.8 * em))


@dataclass(frozen=True)
class Contents:
    """What must fit. `captions` are the longest that the panels may have."""

    scenes: Sequence[Scene]
    settings: PictureSettings
    captions: Sequence[str]
    keys: Sequence[Key]

    def layout(self, usual_side: int) -> Layout:
        """At the size in the settings; or else within `usual_side`, or as much more as it takes.

        Raises BadInput if what the settings ask for would be too small to read.
        """
        sides = self.settings.sides
        width, height = (sides[0], sides[-1]) if sides else (usual_side, usual_side)
        needed, option = self._needed_cell()
        growth = 1.0
        while growth * max(width, height) <= MAX_SIDE:
            size = round(growth * width), round(growth * height)
            layout = self._within(*size, needed)
            if layout and min(panel.scale.cell for panel in layout.panels) >= needed:
                if growth == 1 or not sides:
                    return layout
                advice = f"give a size of {'x'.join(map(str, size[: len(sides)]))} or more"
                break
            growth *= 1.05
        else:
            advice = f"even the largest size, {MAX_SIDE}, is too small for this map"
        if option:
            raise BadInput(f"{option} needs cells of {needed} pixels to be legible: {advice}")
        raise BadInput(f"the maze and its text do not fit the picture: {advice}")

    def _needed_cell(self) -> tuple[int, str]:
        """The fewest pixels across a cell, and the option that needs them."""
        if self.settings.values:
            return max(cell_for_numbers(longest_value(each)) for each in self.scenes), "--values"
        return (MIN_GRID_CELL, "--grid") if self.settings.grid else (0, "")

    def _within(self, width: int, height: int, needed: int) -> Layout | None:
        """The layout with large cells in few rows of panels, if there is room for any."""
        count = len(self.scenes)
        across = min(width, 16 * height / 9)
        em = text_size(across * (1 if count <= 3 else 0.7))
        largest = math.inf if self.settings.sides else max(across / CELLS_ACROSS, 1.7 * needed)
        layouts = (self._in_columns(n, width, height, em, largest) for n in range(1, count + 1))

        def merit(layout: Layout) -> tuple[float, float]:
            rows = len({panel.top for panel in layout.panels})
            filled = count / (rows * len({panel.left for panel in layout.panels}))
            return layout.panels[0].scale.cell * filled / (rows + 1), -layout.width

        return max(filter(None, layouts), key=merit, default=None)

    def _in_columns(
        self, columns: int, width: int, height: int, em: int, largest: float
    ) -> Layout | None:
        settings, rows = self.settings, math.ceil(len(self.scenes) / columns)
        line, sides = round(LINE_SPACING * em), settings.sides
        gutter_width, gutter_height = self._gutter(em)
        beside = gutter_width + round(FRONTIER_EMS * em) * settings.frontier
        panel_width = (width - em) // columns - em
        if panel_width < MIN_PANEL_EMS * em:
            return None

        # The maps take the room that the text leaves.
        text_height = self._heading(panel_width, em) + gutter_height
        legend_height = line * len(legend_lines(self.keys, width - 2 * em, em))
        room = panel_width - beside, (height - legend_height - em) // rows - em - text_height
        least_height = MIN_FRONTIER_LINES * line * settings.frontier
        if min(room) < MIN_MAP_SIDE or room[1] < least_height:
            return None
        scales = [
            Scale.fitting(
                page_box(scene), grid.thin_walls, *room, largest, bool(sides or grid.picture)
            )
            for scene in self.scenes
            for grid in [scene.grid]
        ]

        # Then the panels, and the picture if it may, shrink to what is used.
        map_width = max(scale.width for scale in scales) + beside
        panel_width = min(panel_width, max(map_width, self._heading_width(em)))
        heading = self._heading(panel_width, em)
        panel_height = heading + gutter_height + max(least_height, *(s.height for s in scales))
        used_width, used_height = columns * (panel_width + em) + em, rows * (panel_height + em)
        if not sides:
            legend_width = sum(key.width(em) for key in self.keys) + 2 * em
            width = max(used_width, min(width, math.ceil(legend_width), 32 * em))
            legend_height = line * len(legend_lines(self.keys, width - 2 * em, em))
        if len(sides) < 2:
            height = used_height + legend_height + em
        left, top = (width - used_width) // 2 + em, (height - used_height - legend_height + em) // 2
        panels = []
        for number, scale in enumerate(scales):
            x = left + number % columns * (panel_width + em)
            y = top + number // columns * (panel_height + em)
            placed = dataclasses.replace(
                scale,
                left=x + gutter_width + (panel_width - map_width) // 2,
                top=y + heading + gutter_height,
            )
            panels.append(Panel(x, y, panel_width, panel_height, placed))
        return Layout(width, height, em, panels, top + used_height - em // 2)

    def _gutter(self, em: int) -> tuple[int, int]:
        """The room for coordinates: to the left of a map, and above it."""
        if not self.settings.coordinates:
            return 0, 0
        most_rows = max(scene.grid.shape[0] for scene in self.scenes)
        size = small_text(em)
        return round(text_width(str(most_rows), size) + size / 3), round(1.4 * size)

    def _heading(self, width: int, em: int) -> int:
        """The height of the title and the caption."""
        lines = max(len(caption_lines(caption, width, em)) for caption in self.captions)
        lines += any(scene.title for scene in self.scenes)
        return round(LINE_SPACING * em) * lines + em // 3 * bool(lines)

    def _heading_width(self, em: int) -> int:
        """The width at which no caption is broken."""
        titles = [1.1 * text_width(scene.title, em) for scene in self.scenes]
        return math.ceil(max(*titles, *(text_width(f"{each} ", em) for each in self.captions)))
