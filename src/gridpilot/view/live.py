"""A robot on its map, live in the terminal."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.view import terminal
from gridpilot.view.canvas import Canvas, Inks, box_around, dot, exact_cells, known_corners, line
from gridpilot.view.palette import Ink

FRAME_SECONDS = 0.08
LINE_SECONDS = 1.0  # between progress lines, and between redraws of the map
MAX_ZOOM = 5
LINES_OF_TEXT = 4
LEAST_MAP = 8  # lines


class LiveView:
    """A context manager that shows the latest `update`; when piped, as plain progress lines.

    Call `update` as often as you like: it draws only when a frame is due. The last update is
    always shown, and stays on the screen.

    Args:
        lines_above: of text that is to stay in sight. If that leaves no room, no map is drawn.
        longest_trail: how many of the robot's last places are drawn; by default all.
    """

    def __init__(
        self, console: Console | None = None, lines_above: int = 0, longest_trail: int | None = None
    ) -> None:
        self._console, self._lines_above = console or Console(), lines_above
        self._live = Live(console=self._console, auto_refresh=False)
        self._animated = self._console.is_terminal and not self._console.is_dumb_terminal
        self._trail: deque[tuple[float, float]] = deque(maxlen=longest_trail)
        self._pending: tuple[Grid, Pose, ArrayLike | None, str] | None = None
        self._people: list[tuple[float, float]] = []
        self._printed = ""
        self._frame_time = self._terrain_time = -math.inf
        self._background: tuple[Grid, Canvas, Inks] | None = None

    def __enter__(self) -> LiveView:
        if self._animated:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._terrain_time = -math.inf
            self._show()
        finally:
            self._live.stop()

    def update(
        self,
        grid: Grid,
        pose: Pose,
        path: ArrayLike | None = None,
        caption: str = "",
        people: Iterable[complex] = (),
    ) -> None:
        """Show the robot at `pose`, the (n, 2) `path` ahead, and people at x + iy, in metres."""
        self._people = [(place.real, place.imag) for place in people]
        if not self._trail or math.dist(self._trail[-1], pose[:2]) > grid.resolution / MAX_ZOOM:
            self._trail.append((pose.x, pose.y))
        self._pending = grid, pose, path, caption
        if time.monotonic() - self._frame_time >= (
            FRAME_SECONDS if self._animated else LINE_SECONDS
        ):
            self._show()

    def _show(self) -> None:
        if self._pending is None:
            return
        (grid, pose, path, caption), self._pending = self._pending, None
        if self._animated:
            self._live.update(self._frame(grid, pose, path, caption), refresh=True)
        elif (news := f"({pose.x:.2f}, {pose.y:.2f}) {caption}".rstrip()) != self._printed:
            self._console.out(news, highlight=False)
            self._printed = news
        self._frame_time = time.monotonic()

    def _frame(self, grid: Grid, pose: Pose, path: ArrayLike | None, caption: str) -> Group:
        words = Text(caption, no_wrap=True, overflow="ellipsis")
        lines_of_text = LINES_OF_TEXT + self._lines_above
        if self._lines_above and self._console.height - lines_of_text < LEAST_MAP:
            return Group(words)
        ahead = np.empty((0, 2)) if path is None else np.asarray(path, np.float64)
        route = exact_cells(grid, ahead[:, :2] if ahead.size else ahead)
        robot = exact_cells(grid, pose[:2])
        canvas, terrain = self._terrain(grid, np.vstack((robot, route)), lines_of_text)
        inks = terrain.copy()
        line(inks, canvas.pixels(route), Ink.PATH)
        line(inks, canvas.pixels(exact_cells(grid, [*self._trail, pose[:2]])), Ink.TRAIL)
        body = np.mgrid[-1:2, -1:2].reshape(2, -1).T if canvas.zoom > 2 else np.zeros((1, 2))
        dot(inks, (canvas.pixels(route[-1:])[:, None] + body).reshape(-1, 2), Ink.GOAL)
        for person in canvas.pixels(exact_cells(grid, self._people)):
            dot(inks, person + body, Ink.PERSON)
        dot(inks, canvas.pixels(robot) + body, Ink.ROBOT)
        keys = [Ink.ROBOT, Ink.TRAIL, Ink.PATH, Ink.GOAL] + [Ink.PERSON] * bool(self._people)
        return Group(
            terminal.pixels(self._console, inks), terminal.legend(self._console, keys), words
        )

    def _terrain(self, grid: Grid, wanted: ArrayLike, lines_of_text: int) -> tuple[Canvas, Inks]:
        now = time.monotonic()
        fresh = now - self._terrain_time < LINE_SECONDS
        if not (self._background and self._background[0] is grid and fresh):
            box = box_around(grid, np.vstack((known_corners(grid), wanted)))
            room = terminal.available_size(self._console, lines_of_text)
            canvas = Canvas.fitting(box, *room, MAX_ZOOM)
            self._background, self._terrain_time = (grid, canvas, canvas.terrain(grid)), now
        return self._background[1:]
