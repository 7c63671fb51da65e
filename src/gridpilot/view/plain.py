"""A scene as plain text, for pipes and for terminals without colour."""

from __future__ import annotations

import shutil

import numpy as np

from gridpilot.formats.micromouse import drawn_text
from gridpilot.view.canvas import Canvas, Inks
from gridpilot.view.palette import CHARACTERS
from gridpilot.view.scene import Scene

PIPE_SIZE = (200, 200)  # columns and lines to assume when there is no terminal
SCROLL_ROWS = 70  # a maze up to this tall is printed whole, even if that scrolls


def plain_drawing(scene: Scene, marks: Inks) -> str:
    """A character for each cell or, if that is too large for the terminal, for each block."""
    width, height = shutil.get_terminal_size(PIPE_SIZE)
    grid = scene.grid
    canvas = Canvas.fitting(scene.box, max(height, SCROLL_ROWS), width)
    if grid.thin_walls and canvas.step == 1 and 2 * grid.shape[1] <= width:
        labels = {(r, c): CHARACTERS[marks[r, c]] for r, c in np.argwhere(marks).tolist()}
        return drawn_text(grid, labels).rstrip()
    if canvas.step > 1:
        canvas = Canvas.fitting(scene.box, height - 6, width)
    inks = np.maximum(canvas.terrain(grid), canvas.fitted(marks))
    lines = ["".join(CHARACTERS[ink] for ink in row) for row in inks.tolist()]
    if canvas.step > 1:
        lines.append(f"(a character stands for {canvas.step} x {canvas.step} cells)")
    return "\n".join(lines)
