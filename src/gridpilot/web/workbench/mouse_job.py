"""One run of a mouse, in a helper process.

There a program that floods us with commands cannot slow the server down. The helper stops the
program when its own stdin closes, so no program outlives the server, however that ends.
The server writes one pickled job; the helper writes pickled progress, and then the outcome.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from subprocess import PIPE
from typing import Any

from gridpilot.child_process import start_module
from gridpilot.errors import GridpilotError
from gridpilot.mouse.maze import Maze
from gridpilot.mouse.runner import Interrupted, run_in
from gridpilot.mouse.settings import MouseSettings
from gridpilot.mouse.simulation import Simulation
from gridpilot.web.workbench.mouse_replay import replay_message

Message = dict[str, Any]


class MouseJob:
    """`run` blocks. `stop` may be called at any time, from any thread, and does not."""

    def __init__(self, maze: Maze, command: Sequence[str] | None, settings: MouseSettings) -> None:
        self._job = maze, command, settings
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()

    def run(self, on_progress: Callable[[Message], None]) -> Message:
        """The replay, or an `error`. The program and all that it started are gone by then."""
        # In a session of its own, since Ctrl-C is for the server.
        with start_module(__name__, stdin=PIPE, stdout=PIPE, start_new_session=True) as helper:
            assert helper.stdin and helper.stdout
            threading.Thread(target=self._feed, args=(helper.stdin,), daemon=True).start()
            try:
                while "progress" in (message := pickle.load(helper.stdout)):
                    on_progress(message["progress"])
                return dict(message)
            except (EOFError, pickle.UnpicklingError):
                return {"error": "the process that ran the mouse has ended before it"}
            finally:
                self.stop()

    def _feed(self, stdin: Any) -> None:
        with suppress(OSError, ValueError), stdin:  # the helper has ended
            stdin.write(pickle.dumps(self._job))
            stdin.flush()
            self._stopped.wait()


class _Reporter:
    """A Viewer for the runner, which says where the mouse is and never holds it back."""

    can_press_reset = False

    def show(self, simulation: Simulation) -> None:
        mouse = {"point": simulation.point, "heading": simulation.heading}
        _write({"progress": {**mouse, "moves": simulation.moves}})

    def delay(self, moves: int) -> float:
        return 0.0


def _write(message: Message) -> None:
    sys.stdout.buffer.write(pickle.dumps(message))
    sys.stdout.buffer.flush()


def main() -> None:
    maze, command, settings = pickle.load(sys.stdin.buffer)
    stop = threading.Event()

    def stop_when_stdin_closes() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    threading.Thread(target=stop_when_stdin_closes, daemon=True).start()
    try:
        _write(replay_message(run_in(maze, command, settings, _Reporter(), stop)))
    except Interrupted as interrupted:
        _write(replay_message(interrupted.run))
    except GridpilotError as error:
        _write({"error": str(error)})


if __name__ == "__main__":
    try:
        main()
    except (OSError, EOFError):  # the server has gone, and its pipe with it
        os._exit(0)
