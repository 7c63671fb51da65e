"""The Mouse view: runs flood fill, or the command line's mms program, in the page's maze."""

from __future__ import annotations

import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gridpilot.errors import BadInput
from gridpilot.formats.micromouse import contest_maze
from gridpilot.web.request import Request
from gridpilot.web.workbench.desk import Desk

if TYPE_CHECKING:
    from gridpilot.web.workbench.mouse_job import MouseJob

MOST_AT_ONCE = 4  # runs, of all pages together
MOST_RESETS = 10
NO_MAZE = (
    "This is not a micromouse maze. A mouse needs a grid of square cells, "
    "with posts at their corners and walls only between them."
)
_free_slots = threading.BoundedSemaphore(MOST_AT_ONCE)


def attach(desk: Desk) -> None:
    runs = Runs(desk)
    desk.viewer.on("mouse.about", runs.about)
    desk.viewer.on("mouse.run", runs.start)
    desk.viewer.on("mouse.stop", lambda request: runs.stop(), urgent=True)
    desk.viewer.on_leave(runs.stop)


class Runs:
    """One page's runs, one at a time. A run's progress and outcome come as news with its number."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._viewer = desk, desk.viewer
        self._command: list[str] = list(desk.options.get("program") or ())
        self._job: MouseJob | None = None
        self._number = 0
        self._thread = ThreadPoolExecutor(1)  # Python waits for it at exit, and so for the program

    def about(self, request: Request) -> dict[str, Any]:
        """`command` is for people to read. The page can only say which of the two mice to run."""
        command = shlex.join(self._command).encode(errors="replace").decode()
        return {"command": command, "mostResets": MOST_RESETS}

    def start(self, request: Request) -> dict[str, Any]:
        """Stops any earlier run. For a maze that no mouse can run in, the reply has `unfit`."""
        from gridpilot.mouse.maze import MAX_SIDE
        from gridpilot.mouse.runner import load_maze
        from gridpilot.mouse.settings import MouseSettings
        from gridpilot.web.workbench.mouse_job import MouseJob
        from gridpilot.web.workbench.mouse_replay import maze_message

        mice = ["flood fill", "program"] if self._command else ["flood fill"]
        command = self._command if request.choice("mouse", mice) == "program" else None
        settings = MouseSettings(
            goal=request.choice("goal", ("centre", "marks")) if request.has("goal") else "",
            resets=request.integer("resets", 0, MOST_RESETS) if request.has("resets") else 0,
        )
        self.stop()
        self._number += 1
        grid = self._desk.grid
        if max(grid.shape) > 2 * MAX_SIDE + 2:
            return {"unfit": f"This is not a micromouse maze, of {MAX_SIDE} cells a side at most."}
        try:
            if not grid.thin_walls:  # the goal tool is to work in a maze of blocks too
                grid = replace(contest_maze(grid), start=grid.start, goals=grid.goals)
            maze = load_maze(grid, settings, for_program=bool(command))
        except BadInput:
            return {"unfit": NO_MAZE}
        self._job = MouseJob(maze, command, settings)
        if not self._viewer.left.is_set():
            self._thread.submit(self._run, self._job, self._number)
        return {"run": self._number, "maze": maze_message(maze)}

    def stop(self) -> None:
        """What the mouse has done so far is still sent."""
        if self._job:
            self._job.stop()

    def _run(self, job: MouseJob, number: int) -> None:
        def tell(name: str, message: dict[str, Any]) -> None:
            if number == self._number:
                self._viewer.send(name, {**message, "run": number})

        if number != self._number:
            return
        if not _free_slots.acquire(blocking=False):
            busy = f"{MOST_AT_ONCE} mice are running in other pages, which is the limit"
            tell("mouse.outcome", {"error": busy})
            return
        try:
            outcome = job.run(lambda progress: tell("mouse.progress", progress))
        except OSError as error:
            outcome = {"error": f"no process could be started: {error.strerror or error}"}
        finally:
            _free_slots.release()
        tell("mouse.outcome", outcome)
