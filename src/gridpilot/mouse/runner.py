"""Runs a program in a maze, within its budgets.

One thread answers the program, with nothing between its question and the reply. The caller's
thread watches the clock, so that no program can hold it up.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from gridpilot.errors import BadInput
from gridpilot.formats.files import naming
from gridpilot.formats.maps import load_map
from gridpilot.formats.signal_guard import SignalGuard
from gridpilot.grid.grid import Grid
from gridpilot.mouse.flood_fill import flood_fill
from gridpilot.mouse.maze import Maze
from gridpilot.mouse.record import Ending, Run
from gridpilot.mouse.settings import MouseSettings
from gridpilot.mouse.simulation import POLLS_OF_A_WAIT, Over, Simulation

if TYPE_CHECKING:
    from gridpilot.mouse.program import Program

Word = str | os.PathLike[str]

TICK = 0.04  # s between looks at the clock, and between the frames of a viewer
RESET_WAIT = 2.0  # s that a program may wait, after a run, for a button that nobody will press


class Viewer(Protocol):
    """Shows a run as it happens."""

    can_press_reset: bool

    def show(self, simulation: Simulation) -> None:
        """Called every TICK."""

    def delay(self, moves: int) -> float:
        """Seconds to hold the mouse after this many moves. They count against no budget."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or another signal ended the program. `run` is what it had done."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.reason)
        self.run = run


def run_mouse(
    maze: Word | Grid,
    command: Sequence[Word] | None = None,
    viewer: Viewer | None = None,
    **settings: Any,
) -> Run:
    """Run an mms program in a maze. However it ends, none of its processes is left.

    Args:
        maze: a file, the name of a shipped maze, or a Grid.
        command: the program and its arguments, such as ["python", "Main.py"]. Without one,
            the built-in flood fill runs.
        settings: fields of MouseSettings, such as `timeout`.

    Raises:
        BadInput: for a maze or a setting that cannot be used, or a program that cannot start.
    """
    chosen = MouseSettings().changed(settings)
    return run_in(load_maze(maze, chosen, command is not None), command, chosen, viewer)


def load_maze(source: Word | Grid, settings: MouseSettings, for_program: bool) -> Maze:
    """The protocol cannot tell a program of any other goal than the centre. Raises BadInput."""
    goal = settings.goal.replace("center", "centre") or ("centre" if for_program else "marks")
    if isinstance(source, Grid):
        return Maze.from_grid(source, goal)
    grid = load_map(source)
    with naming(os.fspath(source)):
        return Maze.from_grid(grid, goal)


def run_in(
    maze: Maze,
    command: Sequence[Word] | None,
    settings: MouseSettings,
    viewer: Viewer | None,
    stop: threading.Event | None = None,
) -> Run:
    """`run_mouse` for a maze that has been loaded. Raises Interrupted.

    Another thread may set `stop`. The run so far is then returned, with the ending INTERRUPTED.
    """
    if isinstance(command, str | os.PathLike) or not (command is None or command):
        raise BadInput(f"a command is a list such as ['python', 'Main.py'], not {command!r}")
    session = _Session(Simulation(maze, settings), viewer)
    try:
        with SignalGuard("the run") as guard:
            try:
                session.start(command)
                with guard.interruptible():
                    session.watch(stop or threading.Event())
            finally:
                session.stop()
    except KeyboardInterrupt:
        session.over = Over(Ending.INTERRUPTED, "it was interrupted")
        raise Interrupted(session.result()) from None
    return session.result()


class _Session:
    """`over` is set once, by whichever thread first has a reason."""

    def __init__(self, simulation: Simulation, viewer: Viewer | None) -> None:
        self._simulation, self._viewer = simulation, viewer
        self.over: Over | None = None
        self._program: Program | None = None
        self._thread: threading.Thread | None = None
        self._error: Exception | None = None
        self._is_done = threading.Event()
        self._held, self._held_since = 0.0, 0.0  # by the viewer: in all, and since when just now
        if viewer:
            simulation.on_step = self._hold

    def start(self, command: Sequence[Word] | None) -> None:
        if command:
            from gridpilot.mouse.program import Program  # flood fill needs no psutil

            words = [os.fspath(word) for word in command]
            self._program = Program(words, self._simulation.settings.directory)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        try:
            if self._program:
                self._program.serve(self._answer)
                raise Over(Ending.FINISHED, "the program finished")
            raise Over(Ending.FINISHED, flood_fill(self._answer, self._simulation.maze.goals))
        except Over as over:
            self.over = self.over or over
        except Exception as error:
            self._error = error
        finally:
            self._is_done.set()

    def _answer(self, line: str) -> str | None:
        if self.over:
            raise self.over
        return self._simulation.answer(line)

    def _hold(self) -> None:
        assert self._viewer
        self._held_since = time.monotonic()
        self._is_done.wait(self._viewer.delay(self._simulation.moves))
        self._held, self._held_since = self._held + time.monotonic() - self._held_since, 0.0

    def _clock(self) -> float:
        """Stands still while the viewer holds the mouse."""
        return (self._held_since or time.monotonic()) - self._held

    def watch(self, stop: threading.Event) -> None:
        """Returns when the run is over."""
        simulation = self._simulation
        began = moved_at = spoke_at = self._clock()
        moves = commands = 0
        while not (self.over or stop.is_set() or self._is_done.wait(TICK)):
            now = self._clock()
            if simulation.moves != moves:
                moves, moved_at = simulation.moves, now
            if simulation.commands != commands:
                commands, spoke_at = simulation.commands, now
            if self._program and self._program.has_exited:
                self._program.kill()  # a child that it left may be holding its pipes open
            if over := self._over_budget(now - began, now - moved_at, now - spoke_at):
                self.over = self.over or over
            if self._viewer:
                self._viewer.show(simulation)

    def _over_budget(self, in_all: float, still: float, silent: float) -> Over | None:
        """Takes the seconds since the start, since the last move and since the last command."""
        simulation, settings = self._simulation, self._simulation.settings
        is_talking = silent < still / 2
        if is_talking and simulation.polls > POLLS_OF_A_WAIT and not simulation.is_reset_pressed:
            is_futile = simulation.runs and not (self._viewer and self._viewer.can_press_reset)
            if still > settings.patience or (is_futile and still > RESET_WAIT):
                return Over(Ending.WAITING, "it was waiting for reset, which --resets presses")
        if still > settings.patience and is_talking:
            reason = f"it went on asking for {settings.patience:g} s without a move (--patience)"
            return Over(Ending.IDLE, reason)
        if still > settings.patience:
            reason = f"it hung, with no move for {settings.patience:g} s (--patience)"
            return Over(Ending.HUNG, reason + self._why_silent())
        if in_all > settings.timeout:
            reason = f"it was stopped after {settings.timeout:g} s (--timeout)"
            return Over(Ending.TIME_LIMIT, reason)
        return None

    def _why_silent(self) -> str:
        if self._program and self._program.unfinished:
            return "; its last command has no line end"
        if not self._simulation.commands:
            return "; no command came, so check that it flushes its output after each"
        if self._simulation.first_invalid:
            return "; it may be waiting for a reply to an invalid command"
        return ""

    def stop(self) -> None:
        self.over = self.over or Over(Ending.INTERRUPTED, "it was interrupted")
        self._is_done.set()
        if self._program:
            self._program.kill()
        if self._thread:
            self._thread.join(1)

    def result(self) -> Run:
        if self._error:
            raise self._error
        assert self.over
        stderr = self._program.stderr() if self._program else ""
        return self._simulation.result(self.over.ending, str(self.over), stderr)
