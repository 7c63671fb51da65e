"""Draws a search in the terminal: its result, or an animated replay."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from rich.console import Console, Group
from rich.live import Live
from rich.segment import Segments
from rich.text import Text

from gridpilot.view import terminal
from gridpilot.view.canvas import Canvas, Inks
from gridpilot.view.plain import SCROLL_ROWS, overlay, plain_drawing
from gridpilot.view.scene import SEARCH_LEGEND, Scene, replay_speed

FRAMES_A_SECOND = 25
PIPED_FRAMES = 200
TEXT_ROWS = 4  # under a replay: the legend, the caption, the keys and the cursor


def painter(console: Console, scene: Scene, rows: int | None = None) -> Callable[[Inks], Segments]:
    """A function that draws marks on the scene's map, as large as `rows` lines allow.

    By default a small maze is drawn whole, even if that scrolls.
    """
    canvas = Canvas.fitting(scene.box, rows or max(console.height, SCROLL_ROWS), console.width // 2)
    if canvas.step == 1:
        costs = None if scene.grid.costs is None else scene.grid.costs[scene.box]
        paint = overlay(scene, canvas)
        return lambda marks: terminal.squares(console, paint(marks), costs)
    room = terminal.available_size(console, console.height - rows if rows else TEXT_ROWS)
    paint = overlay(scene, Canvas.fitting(scene.box, *room))
    return lambda marks: terminal.pixels(console, paint(marks))


def animate(
    console: Console, scene: Scene, speed: float = 0, wait: Callable[[], bool] | None = None
) -> None:
    """Replay a traced search at `speed` steps a second; 0 picks a speed to suit its length.

    With `wait`, show a step after each call of it, until it returns False.
    """
    steps = scene.steps
    if not console.is_terminal or console.is_dumb_terminal:
        for marks, caption in scene.replay(None if wait else PIPED_FRAMES):
            console.out(f"{plain_drawing(scene, marks)}\n{caption}\n", highlight=False)
            if wait and not wait():
                break
        return
    seconds = steps / replay_speed(steps, speed)
    frames = min(steps, math.ceil(seconds * FRAMES_A_SECOND))
    paint = painter(console, scene, max(console.height - TEXT_ROWS, 1))
    legend = terminal.legend(console, SEARCH_LEGEND)
    hint = "\nany key: next step; q: finish" if wait else ""
    began = time.monotonic()
    with Live(console=console, auto_refresh=False, transient=True) as live:
        for number, (marks, caption) in enumerate(scene.replay(None if wait else frames), 1):
            spare = began + seconds * number / frames - time.monotonic()
            if wait or spare > 0 or number % 5 == 0:  # a slow terminal skips frames
                text = Text(caption + hint, no_wrap=True, overflow="ellipsis")
                live.update(Group(paint(marks), legend, text), refresh=True)
            if wait is None:
                time.sleep(max(0, began + seconds * number / frames - time.monotonic()))
            elif not wait():
                break
