"""The mouse in its maze: carries out the commands of the mms protocol. It reads no clock."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial

from gridpilot.mouse.maze import HEADINGS, NORTH, SIDES, START, Maze, centre_of
from gridpilot.mouse.protocol import parse
from gridpilot.mouse.record import Ending, Recorder, Run, Step, printable
from gridpilot.mouse.scoring import DISTANCE, STATS, TURNS, Scorekeeper
from gridpilot.mouse.settings import MouseSettings

POLLS_OF_A_WAIT = 5  # `wasReset` so often, with no move between, is waiting for the button
MAX_SHOWN = 200  # characters of an invalid command
MAX_INVALID_IN_A_ROW = 100_000  # lines; more than a program would print as it works
CACHED_LINES = 2**15


class Over(Exception):
    """Raised in place of an answer once a run has been stopped."""

    def __init__(self, ending: Ending, reason: str) -> None:
        super().__init__(reason)
        self.ending = ending


class Simulation:
    """Give `answer` each line that a program writes.

    Attributes:
        is_reset_pressed: the button. Any thread may set it.
        commands: how many lines have come.
        polls: how many of those since the last move were `wasReset`.
        runs: how many runs from the start to the goal have been finished.
        on_step: is called after each move, turn, crash or reset, before it is answered.
    """

    def __init__(self, maze: Maze, settings: MouseSettings | None = None) -> None:
        self.maze, self.settings = maze, settings or MouseSettings()
        self.point, self.heading = START, NORTH
        self.scores, self.recorder = Scorekeeper(), Recorder()
        self.is_reset_pressed = False
        self.commands = self.polls = self.runs = self.crashes = self.resets = self.invalid = 0
        self.first_invalid = ""
        self.on_step: Callable[[], None] = lambda: None
        self._blocked: list[list[bool]] = maze.blocked.tolist()
        self._width, self._height = maze.size
        self._move_limit = self.settings.move_limit(self._width * self._height)
        self._presses_left = self.settings.resets
        self._valid = self._invalid_from = 0  # how many of each had come, at the last valid line
        self._lowest_score = math.inf
        self._run_began = 0
        self._best_run: tuple[int, int] | None = None
        self._action_for = lru_cache(CACHED_LINES)(self._parse)  # programs repeat themselves

    @property
    def moves(self) -> int:
        return len(self.recorder.steps) - 1

    def answer(self, line: str) -> str | None:
        """The reply to a command, if it has one. Raises Over."""
        self.commands += 1
        return self._action_for(line)()

    def result(self, ending: Ending, reason: str, stderr: str = "") -> Run:
        self.recorder.close_step()
        scores = self.scores
        replies = {stat: float(scores.reply(stat)) for stat in STATS}
        return Run(
            reached=scores.best is not None,
            crashes=self.crashes,
            distance=int(scores.total[DISTANCE]),
            turns=int(scores.total[TURNS]),
            score=scores.score,
            lowest_score=min(self._lowest_score, scores.score),
            resets=self.resets,
            ending=ending,
            reason=reason,
            stats={stat: None if value < 0 else value for stat, value in replies.items()},
            invalid_commands=self.invalid,
            first_invalid=printable(self.first_invalid),
            stderr=stderr,
            best_run=self._best_run,
            maze=self.maze,
            steps=self.recorder.steps,
        )

    def _parse(self, line: str) -> Callable[[], str | None]:
        name, *arguments = parse(line) or ("ignore", line[:MAX_SHOWN])
        return partial(getattr(self, f"_{name}"), *arguments)

    def _ignore(self, line: str) -> None:
        self.invalid += 1
        self.first_invalid = self.first_invalid or line
        valid = self.commands - self.invalid
        if valid != self._valid:
            self._valid, self._invalid_from = valid, self.invalid - 1
        if self.invalid - self._invalid_from > MAX_INVALID_IN_A_ROW:
            reason = f"the program wrote over {MAX_INVALID_IN_A_ROW:,} lines with no command"
            raise Over(Ending.FAILED, reason)

    def _size(self, axis: int) -> str:
        return str(self.maze.size[axis])

    def _stat(self, name: str) -> str:
        return self.scores.reply(name)

    def _wall(self, eighths: int, half_steps: int) -> str:
        return "true" if self._free(self.heading + eighths, half_steps) < half_steps else "false"

    def _free(self, heading: int, most: int) -> int:
        """How many half steps, up to `most`, the mouse could go before a wall or a post."""
        (x, y), (dx, dy), count = self.point, HEADINGS[heading % 8], 0
        while count < most and not self._blocked[x + dx][y + dy]:
            x, y, count = x + dx, y + dy, count + 1
        return count

    def _move(self, half_steps: int) -> str:
        """The mouse goes as far as it can, and is charged for the whole way if it moves at all."""
        self._check_budget()
        free = self._free(self.heading, half_steps)
        is_crash = free < max(half_steps, 1)
        self.crashes += is_crash
        if free:
            if self._cell == (0, 0):
                self.scores.start_run()
                self._run_began = self.moves
            self.scores.add_move(half_steps)
            (x, y), (dx, dy) = self.point, HEADINGS[self.heading]
            self.point = x + free * dx, y + free * dy
            self._on_arrival()
        self._record("crash" if is_crash else "move")
        return "crash" if is_crash else "ack"

    def _turn(self, eighths: int) -> str:
        self._check_budget()
        self.heading = (self.heading + eighths) % 8
        self.scores.add_turn()
        self._on_arrival()
        self._record("turn")
        return "ack"

    @property
    def _cell(self) -> tuple[int, int]:
        """A point between two cells belongs to the one north or east of it."""
        return self.point[0] // 2, self.point[1] // 2

    def _on_arrival(self) -> None:
        """Only where a move ends counts, so a mouse can pass through the goal and miss it."""
        scores, cell = self.scores, self._cell
        if cell in self.maze.goals:
            if scores.is_running:
                self.runs += 1
                self._press_reset()
            if scores.finish_run():
                self._best_run = self._run_began, self.moves + 1
                self._lowest_score = min(self._lowest_score, scores.score)
        elif cell == (0, 0):
            scores.abandon_run()

    def _press_reset(self) -> None:
        if self._presses_left and not self.is_reset_pressed:
            self._presses_left -= 1
            self.is_reset_pressed = True

    def _was_reset(self) -> str:
        self.polls += 1
        if self.polls > POLLS_OF_A_WAIT:
            self._press_reset()
        return "true" if self.is_reset_pressed else "false"

    def _reset(self) -> str:
        """As in mms, it works whether or not the button was pressed."""
        self._check_budget()
        self.point, self.heading, self.is_reset_pressed = START, NORTH, False
        self.resets += 1
        self.scores.reset()
        self._record("reset")
        return "ack"

    def _check_budget(self) -> None:
        if self.moves >= self._move_limit:
            reason = f"it was stopped after {self.moves:,} moves and turns (--max-moves)"
            raise Over(Ending.MOVE_LIMIT, reason)

    def _record(self, action: str) -> None:
        self.recorder.add(Step(action, self.point, self.heading))
        self.polls = 0
        if self.moves == self.settings.reset_at:
            self.is_reset_pressed = True
        self.on_step()
        if 0 < self.settings.runs <= self.runs:
            raise Over(Ending.ARRIVED, f"it was stopped at the end of run {self.runs} (--runs)")

    def _mark(self, x: int, y: int, kind: str, value: str, side: str = "") -> None:
        if 0 <= x < self._width and 0 <= y < self._height:
            if side:
                (x, y), (dx, dy) = centre_of((x, y)), SIDES[side]
                x, y = x + dx, y + dy
            self.recorder.mark(kind, (x, y), value)

    def _clear_all(self, kind: str) -> None:
        for place in list(self.recorder.marks[kind]):
            self.recorder.mark(kind, place, "")
