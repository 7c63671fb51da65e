"""A scene as plain text, for pipes and for terminals without colour."""

from __future__ import annotations

import shutil
from collections.abc import Callable

import numpy as np

from gridpilot.formats.micromouse import drawn_text
from gridpilot.grid.grid import Grid
from gridpilot.view.canvas import Canvas, Inks
from gridpilot.view.palette import CHARACTERS, Ink
from gridpilot.view.scene import Scene

PIPE_SIZE = (200, 200)  # columns and lines to assume when there is no terminal
SCROLL_ROWS = 70  # a maze up to this tall is printed whole, even if that scrolls


def plain_drawing(scene: Scene, marks: Inks, rows: int | None = None) -> str:
    """A character for each cell or, if that is too large, for each block.

    It has at most `rows` lines. By default a small maze is drawn whole, even if that scrolls.
    """
    width, height = shutil.get_terminal_size(PIPE_SIZE)
    grid = scene.grid
    canvas = Canvas.fitting(scene.box, rows or max(height, SCROLL_ROWS), width)
    if grid.thin_walls and 2 * grid.shape[1] <= width:
        if canvas.step == 1:
            labels = {(r, c): CHARACTERS[marks[r, c]] for r, c in np.argwhere(marks).tolist()}
            return drawn_text(grid, labels).rstrip()
        if rows and grid.shape[0] // 2 < rows:
            return _with_underscores(grid, marks)
    if canvas.step > 1:
        canvas = Canvas.fitting(scene.box, rows - 1 if rows else height - 6, width)
    inks = overlay(scene, canvas)(marks)
    lines = [row.tobytes().decode().translate(CHARACTERS) for row in inks]
    if canvas.step > 1:
        lines.append(f"(a character stands for {canvas.step} x {canvas.step} cells)")
    return "\n".join(lines)


def overlay(scene: Scene, canvas: Canvas) -> Callable[[Inks], Inks]:
    """A function that lays marks over the map. Only the path may hide a picture's thin walls."""
    terrain = canvas.terrain(scene.grid)
    is_line = (terrain >= Ink.FEW_WALLS) & (scene.grid.picture is not None)

    def paint(marks: Inks) -> Inks:
        inks = canvas.fitted(marks)
        return np.where(is_line & (inks < Ink.PATH), terrain, np.maximum(terrain, inks))

    return paint


def _with_underscores(grid: Grid, marks: Inks) -> str:
    """A thin-walled maze in half the lines: a cell's south wall is the underscores in it."""
    walls = grid.blocked(True)
    lines = ["".join(" ___" if wall else "    " for wall in walls[0, 1::2])]
    for row in range(1, len(walls) - 1, 2):
        line = ""
        for col in range(1, walls.shape[1] - 1, 2):
            floor = "_" if walls[row + 1, col] else " "
            mark = CHARACTERS[marks[row, col]] if marks[row, col] else floor
            line += f"{'|' if walls[row, col - 1] else ' '}{floor}{mark}{floor}"
        lines.append(line + "|" * int(walls[row, -1]))
    return "\n".join(lines)
