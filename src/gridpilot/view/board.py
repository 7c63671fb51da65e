"""The rules for drawing one map, and a moment of a search on it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridpilot.search.trace import State
from gridpilot.view import shading
from gridpilot.view.palette import COLOURS, Ink
from gridpilot.view.scale import Scale
from gridpilot.view.scene import Moment, Scene, format_cost
from gridpilot.view.shapes import Disc, Label, Lines, Mosaic, Rectangle, Shape, text_width
from gridpilot.view.workings import longest_text, longest_value, values_at

TEXT, LINE, FAINT = COLOURS[Ink.WALL], COLOURS[Ink.ROBOT], "#5f6570"
GRID_LINE, CROSS, FRAME = "#9aa0aa", "#a8548a", "#000000"
MIN_TEXT = 10  # pixels; smaller text cannot be read
MIN_GRID_CELL, MIN_CROSS_CELL = 5, 12  # pixels across a cell that can be ruled, or crossed out
CORNER = 0.39  # of a cell's side: the room for a number, between the border and the line


def cell_for_numbers(longest: str) -> int:
    """The pixels across a cell whose corners can hold this number."""
    return math.ceil(max(text_width(longest, MIN_TEXT), 1.2 * MIN_TEXT) / CORNER)


class Board:
    """Draws a scene's map at a scale. What is the same in every frame is worked out once."""

    def __init__(self, scene: Scene, scale: Scale, em: int, values: bool) -> None:
        """`em` is the size of the picture's text. With `values`, cells leave room for numbers."""
        self.scene, self.scale, self.em, self.values = scene, scale, em, values

    def cells(self, moment: Moment) -> Iterator[Shape]:
        """Walls, terrain and what the search has seen. A cross tells dead ends without colour."""
        scale, indexes = self.scale, self._ground
        if moment.states is not None:
            hues = shading.hues(moment.states[self.scene.box], scale.step)
            if self.scene.grid.thin_walls and scale.step == 1:
                hues = _with_doorways_filled(hues)
            indexes = shading.shaded(indexes, hues)
        yield Mosaic(scale.xs, scale.ys, indexes, shading.PALETTE)
        yield Rectangle(scale.left, scale.top, scale.width, scale.height, TEXT, border=1)
        if scale.cell >= MIN_CROSS_CELL and moment.states is not None:
            dead_ends = scale.centres(self._maze_cells(moment.states == State.BACKTRACKED))
            if len(dead_ends):
                yield cross_marks(dead_ends, scale.cell)

    @cached_property
    def grid_lines(self) -> list[Shape]:
        """Lines between the cells; in a thin-walled maze, across the doorways."""
        xs, ys, scale = self.scale.xs, self.scale.ys, self.scale
        if not self.scene.grid.thin_walls:
            across = [Rectangle(scale.left, y, scale.width, 1, GRID_LINE) for y in ys[1:-1]]
            return [
                *across,
                *(Rectangle(x, scale.top, 1, scale.height, GRID_LINE) for x in xs[1:-1]),
            ]
        lines: list[Shape] = []
        for row, col in np.argwhere(~self.scene.grid.blocked(True, self.scene.box)).tolist():
            (left, right), (top, bottom) = xs[col : col + 2], ys[row : row + 2]
            if row % 2 > col % 2:
                lines.append(Rectangle((left + right) // 2, top, 1, bottom - top, GRID_LINE))
            elif row % 2 < col % 2:
                lines.append(Rectangle(left, (top + bottom) // 2, right - left, 1, GRID_LINE))
        return lines

    def coordinates(self, size: int) -> Iterator[Shape]:
        """Numbers above the columns and left of the rows: all, or as many as there is room for."""
        stride = 2 if self.scene.grid.thin_walls else 1
        rows, cols = (range(side.start // stride, side.stop // stride) for side in self.scale.box)
        room = max(text_width(str(max(rows.stop, cols.stop) - 1), size), size) + size / 3
        intervals = (each * 10**power for power in range(9) for each in (1, 2, 5))
        interval = next(each for each in intervals if each * self.scale.cell >= room)
        for numbers, is_row in ((rows, True), (cols, False)):
            for number in numbers[-numbers.start % interval :: interval]:
                index = stride * number + stride - 1
                x, y = self._centres([(index, index)])[0]
                if is_row:
                    yield Label(self.scale.left - size / 3, y, str(number), size, FAINT, "end")
                else:
                    yield Label(x, self.scale.top - 0.75 * size, str(number), size, FAINT, "middle")

    def path(self, moment: Moment) -> Iterator[Shape]:
        """The path as a line, its two ends, and a frame round the cell where the search is."""
        scene, cell = self.scene, self.scale.cell
        points = _bends(self._line(moment.path))
        if len(points) > 1:
            yield Lines(points[None], LINE, self._line_width)
        radius = self._mark_radius
        if moment.current is not None:
            x, y = self._centres([moment.current])[0]
            side = round(max(cell, 2.4 * radius))
            border = max(2, round(side / (24 if self._has_numbers else 12)))
            yield from current_mark(x, y, side, max(self._line_width, 0.62 * radius), border)
        for ink, cells in ((Ink.GOAL, scene.goals), (Ink.START, scene.starts)):
            for x, y in np.unique(self._centres(cells), axis=0):
                yield from end_mark(x, y, radius, ink)

    def numbers(self, moment: Moment) -> Iterator[Shape]:
        """In the corners, clear of the line: g and h above, and the terrain's cost and f below."""
        yield from self._terrain_costs
        if self.values and (scores := values_at(self.scene, moment)):
            cells, g, h, f = scores
            yield from self._corners(cells, g, -1, -1)
            if h is not None and f is not None:
                yield from self._corners(cells, h, 1, -1)
                yield from self._corners(cells, f, 1, 1, bold=True)

    @cached_property
    def shows_costs(self) -> bool:
        return (
            self.scene.grid.costs is not None
            and self.scale.cell >= cell_for_numbers("0")  # spares a look at a large map's costs
            and self.scale.cell
            >= cell_for_numbers(longest_text(self.scene.grid.costs[self.scene.box]))
        )

    def _centres(self, cells: ArrayLike) -> NDArray[np.float64]:
        return self.scale.centres(cells)

    def _line(self, path: np.ndarray) -> NDArray[np.float64]:
        step = self.scale.step  # on a reduced map, about one cell for each block will do
        return self._centres(np.concatenate((path[:-1:step], path[-1:])))

    @cached_property
    def _ground(self) -> NDArray[np.uint8]:
        return shading.ground(self.scene, self.scale.step)

    @property
    def _mark_radius(self) -> float:
        return max((0.17 if self._has_numbers else 0.4) * self.scale.cell, 0.5 * self.em)

    @property
    def _has_numbers(self) -> bool:
        return self.values or self.shows_costs

    @cached_property
    def _terrain_costs(self) -> list[Shape]:
        costs = self.scene.grid.costs
        if costs is None or not self.shows_costs:
            return []
        cells = self._maze_cells(costs > 0)
        return [*self._corners(cells, costs[tuple(cells.T)], -1, 1)]

    def _corners(
        self, cells: np.ndarray, numbers: np.ndarray, right: int, down: int, bold: bool = False
    ) -> Iterator[Shape]:
        """A number in one corner of each cell. `right` and `down` are 1 or -1."""
        cell, size = self.scale.cell, self._number_size
        offset = right * 0.44 * cell, down * (0.44 * cell - 0.45 * size)
        anchor = "end" if right > 0 else "start"
        for (x, y), number in zip(self._centres(cells) + offset, numbers, strict=True):
            yield Label(x, y, format_cost(number), size, TEXT, anchor, bold)

    @cached_property
    def _number_size(self) -> int:
        costs = self.scene.grid.costs
        texts = [longest_value(self.scene) if self.values else ""]
        texts += (
            [longest_text(costs[self.scene.box])] if costs is not None and self.shows_costs else []
        )
        widest = max(2, *(text_width(text, 1) for text in texts))
        return max(MIN_TEXT, int(CORNER * self.scale.cell / widest))

    @cached_property
    def _line_width(self) -> float:
        """A share of a cell, or bold enough to see on a large map; but thinner than its ways."""
        scale = self.scale
        share = 0.08 if self._has_numbers else 0.2
        bold = max(share * scale.cell, self.em / 6)
        rows = self.scene.grid.blocked(True, self.scene.box)[:: scale.step * 2 - 1]
        gaps = np.count_nonzero(rows[:, :-1] > rows[:, 1:]) + len(rows)
        usual_gap = np.count_nonzero(~rows) / gaps * scale.width / rows.shape[1]
        return max(1.0, min(bold, 0.3 * usual_gap))

    def _maze_cells(self, mask: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The (n, 2) cells in view where `mask` is true, less a thin-walled maze's doorways."""
        rows, cols = self.scene.box
        cells = np.argwhere(mask[rows, cols]) + np.array([rows.start, cols.start])
        return cells[(cells % 2).all(axis=1)] if self.scene.grid.thin_walls else cells


def end_mark(x: float, y: float, radius: float, ink: Ink) -> Iterator[Shape]:
    """The start or a goal: a disc with its initial."""
    yield Disc(x, y, radius, COLOURS[ink])
    yield Label(x, y, ink.name[0], round(1.35 * radius), "#ffffff", "middle", bold=True)


def current_mark(x: float, y: float, side: int, radius: float, border: int) -> Iterator[Shape]:
    """Where the search is: a dot at the head of the line, in a frame."""
    yield Disc(x, y, radius, LINE)
    yield Rectangle(round(x - side / 2), round(y - side / 2), side, side, FRAME, border)


def cross_marks(centres: NDArray[np.float64], cell: float) -> Lines:
    arms = 0.11 * cell * np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]])
    return Lines((centres[:, None, None] + arms).reshape(-1, 2, 2), CROSS, max(1.0, cell / 22))


def _with_doorways_filled(hues: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A doorway between two coloured cells matches one of them, lest it look like a wall."""
    hues = hues.copy()
    for view in (hues, hues.T):
        doorways = view[2:-1:2, 1::2]
        between = np.minimum(view[1:-2:2, 1::2], view[3::2, 1::2])
        doorways[...] = np.where(between, between, doorways)
    return hues


def _bends(points: ArrayLike) -> NDArray[np.float64]:
    """The ends of a polyline and the points where it turns."""
    line = np.ascontiguousarray(points, np.float64).view(np.complex128).ravel()  # x + iy
    if len(line) > 2:
        line = line[np.r_[True, line[1:] != line[:-1]]]
    if len(line) > 2:
        steps = np.diff(line)
        turns = steps[1:] * steps[:-1].conj()  # its angle is that of the turn
        line = line[np.r_[True, (turns.imag != 0) | (turns.real < 0), True]]
    return line.view(np.float64).reshape(-1, 2)
