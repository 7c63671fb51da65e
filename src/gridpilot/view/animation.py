"""Draws a search in the terminal: its result, or an animated replay."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

import numpy as np
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from gridpilot.view import terminal
from gridpilot.view.canvas import Canvas, Inks
from gridpilot.view.plain import SCROLL_ROWS, plain_drawing
from gridpilot.view.scene import SEARCH_LEGEND, Scene, replay_speed

FRAMES_A_SECOND = 25
PIPED_FRAMES = 200


def painter(console: Console, scene: Scene, scroll: bool) -> Callable[[Inks], RenderableType]:
    """A function that draws marks on the scene's map, as large as the terminal allows."""
    rows = console.height - 4
    canvas = Canvas.fitting(scene.box, max(rows, SCROLL_ROWS * scroll), console.width // 2)
    draw = terminal.squares
    if canvas.step > 1:
        canvas, draw = (
            Canvas.fitting(scene.box, *terminal.available_size(console, 4)),
            terminal.pixels,
        )
    terrain = canvas.terrain(scene.grid)
    return lambda marks: draw(console, np.maximum(terrain, canvas.fitted(marks)))


def animate(
    console: Console, scene: Scene, speed: float = 0, wait: Callable[[], bool] | None = None
) -> None:
    """Replay a traced search at `speed` steps a second; 0 picks a speed to suit its length.

    With `wait`, show a step after each call of it, until it returns False.
    """
    steps = scene.outcome.trace.steps if scene.outcome.trace else 0
    if not console.is_terminal or console.is_dumb_terminal:
        for marks, caption in scene.replay(None if wait else PIPED_FRAMES):
            console.out(f"{plain_drawing(scene, marks)}\n{caption}\n", highlight=False)
            if wait and not wait():
                break
        return
    seconds = steps / replay_speed(steps, speed)
    frames = min(steps, math.ceil(seconds * FRAMES_A_SECOND))
    paint, legend = painter(console, scene, scroll=False), terminal.legend(console, SEARCH_LEGEND)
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
