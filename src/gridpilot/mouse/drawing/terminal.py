"""A mouse in its maze, live in the terminal.

A row of cells takes one line, with its south walls as underlines, so that 16 x 16 cells fit
into 80 x 24. Of a maze that is too large, the part round the mouse is shown.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from contextlib import ExitStack, suppress
from functools import cache

from rich.console import Console
from rich.live import Live
from rich.style import Style
from rich.text import Text

from gridpilot.mouse.drawing import colours
from gridpilot.mouse.maze import XY, Maze, centre_of
from gridpilot.mouse.record import Marks, Run, Step
from gridpilot.mouse.simulation import Simulation

ARROWS, ASCII_ARROWS = "↑↗→↘↓↙←↖", "^/>\\v/<\\"
SPARE_LINES = 7  # for the top wall, the report and the shell's prompt
FIRST_SPEED = 20  # moves a second
SPEED_UP = 8  # s; by default the speed is the moves so far divided by this, if that is more
LINE_SECONDS = 1.0  # between progress lines, when piped


def maze_text(console: Console, maze: Maze, step: Step, marks: Marks) -> Text:
    """Without colour, a wall that the program has not set is dotted, and a wrong one is `!`."""
    width, height = maze.size
    inner = 3 if 4 * width < console.width else 2 if 3 * width < console.width else 1
    mouse = step.point[0] // 2, step.point[1] // 2
    columns = _window(mouse[0], width, (console.width - 1) // (inner + 1))
    rows = _window(mouse[1], height, console.height - SPARE_LINES)
    is_plain = console.no_color or not console.color_system
    arrow = (ASCII_ARROWS if console.options.ascii_only else ARROWS)[step.heading]
    upright = "|" if console.options.ascii_only else "│"
    text = Text(no_wrap=True, end="")

    def wall(point: XY, solid: str, dotted: str) -> tuple[str, str | None]:
        """The character and the colour for a wall, or for none."""
        state = bool(maze.blocked[point]), point in marks["wall"]
        if not any(state):
            return " ", None
        if not is_plain:
            return solid, colours.WALLS[state]
        return "!" if not state[0] else solid if state[1] or not marks["wall"] else dotted, None

    for x in columns:
        symbol, colour = wall((2 * x + 1, 2 * rows.stop), "_", ".")
        text.append(" " + symbol * inner, _style(colour, colours.FLOOR))
    text.append(" ", _style(None, colours.FLOOR))
    for y in reversed(rows):
        text.append("\n")
        for x in columns:
            letter = marks["colour"].get((x, y), "")
            floor, centre = colours.CELLS.get(letter, colours.FLOOR), centre_of((x, y))
            label, ink = marks["text"].get((x, y), "").strip()[:inner], colours.text_colour(letter)
            if inner == 1 and len(marks["text"].get((x, y), "")) > 1:
                label = ""  # the first digit of a number would mislead
            if (x, y) in maze.goals and not label:
                label, ink = "G", colours.GOAL
            symbol, colour = wall((2 * x, centre[1]), upright, ":")
            if step.point == (2 * x, centre[1]):
                text.append(arrow, _style(colours.DARK_TEXT, colours.MOUSE))
            else:
                text.append(symbol, _style(colour, floor))
            label_floor = floor
            if mouse == (x, y) and step.point[0] % 2:
                label, ink, label_floor = arrow, colours.DARK_TEXT, colours.MOUSE
            symbol, colour = wall((centre[0], 2 * y), "_", ".")
            before = (inner - len(label)) // 2
            text.append(symbol * before, _style(colour, floor))
            text.append(label, _style(ink, label_floor, underline=symbol != " "))
            text.append(symbol * (inner - before - len(label)), _style(colour, floor))
        symbol, colour = wall((2 * columns.stop, 2 * y + 1), upright, ":")
        text.append(symbol, _style(colour, colours.FLOOR))
    return text


def print_run(console: Console, run: Run) -> None:
    """The maze as the program left it."""
    console.print(maze_text(console, run.maze, run.steps[-1], next(run.replay([run.moves]))))
    console.print()


def _window(middle: int, size: int, room: int) -> range:
    room = min(max(room, 1), size)
    first = min(max(middle - room // 2, 0), size - room)
    return range(first, first + room)


@cache
def _style(ink: str | None, floor: str, underline: bool = False) -> Style:
    return Style(color=ink, bgcolor=floor, underline=underline or None)


class LiveMouse(ExitStack):
    """A Viewer for `run_mouse`, and a context manager. When piped, it prints progress lines.

    `speed` is in moves a second. At 0 it begins slowly and speeds up, so that no run takes long.
    """

    def __init__(self, console: Console, speed: float = 0) -> None:
        super().__init__()
        self._console, self._speed = console, speed
        self._live: Live | None = None
        self._is_animated = console.is_terminal and not console.is_dumb_terminal
        self.can_press_reset = self._is_animated and bool(sys.stdin) and sys.stdin.isatty()
        self._printed_at = time.monotonic()

    def delay(self, moves: int) -> float:
        if not (self._speed or self._is_animated):
            return 0.0
        return 1 / (self._speed or max(FIRST_SPEED, moves / SPEED_UP))

    def show(self, simulation: Simulation) -> None:
        caption = f"{simulation.moves:,} moves, {simulation.runs} runs, "
        caption += f"{simulation.crashes:,} crashes, score {simulation.scores.score:g}"
        if not self._is_animated:
            if time.monotonic() - self._printed_at > LINE_SECONDS:
                self._printed_at = time.monotonic()
                self._console.out(caption, highlight=False)
            return
        if not self._live:
            self._live = Live(console=self._console, auto_refresh=False, screen=True)
            self.enter_context(self._live)
            if self.can_press_reset:
                threading.Thread(target=_read_button, args=(simulation,), daemon=True).start()
        hint = "Enter: press reset. " if self.can_press_reset else ""
        hint = "Reset is pressed. " if simulation.is_reset_pressed else hint
        recorder = simulation.recorder
        frame = maze_text(self._console, simulation.maze, recorder.steps[-1], recorder.marks)
        self._live.update(frame.append(f"\n{caption}\n{hint}Ctrl-C: stop."), refresh=True)


def _read_button(simulation: Simulation) -> None:
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            simulation.is_reset_pressed = True
