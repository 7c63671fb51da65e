"""A patrol that the console runs, so that it goes on when no page is open."""

from __future__ import annotations

import math
import threading
from typing import TYPE_CHECKING

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.formats.places import find_place
from gridpilot.navigation.snapshot import State
from gridpilot.ros.console.places import read_name
from gridpilot.ros.console.task import Task
from gridpilot.ros.tools.client import CALLED_OFF, Outcome
from gridpilot.ros.tools.patrol import Patrol, Stop
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console

MOST_STOPS, MOST_LAPS, LONGEST_WAIT = 100, 1_000_000, 86_400
CLOSING_WAIT = 2.0  # s for the driver to confirm that it has stopped


class Run:
    """One patrol, on a thread of its own. `outcome` is None until it has ended."""

    def __init__(self, patrol: Patrol, names: list[str], laps: int | None) -> None:
        self.patrol, self.names, self.laps = patrol, names, laps
        self.outcome: Outcome | None = None
        self.last_miss = ""
        self.thread = threading.Thread(target=self._drive, daemon=True)

    def _drive(self) -> None:
        patrol = self.patrol
        try:
            for _, outcome in patrol.run(math.inf, lambda *_: None):
                if outcome.state == State.FAILED:
                    self.last_miss = f"{self.names[patrol.stop_index]}: {outcome.reason}"
        finally:
            self.outcome = patrol.outcome


class Patrols(Task):
    NAME = "patrol"

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._run: Run | None = None
        self._lock = threading.Lock()
        console.on_stop.append(self._end)
        console.on_tick.append(self._report)

    def join(self, viewer: Viewer) -> None:
        super().join(viewer)
        self.console.command(viewer, "start_patrol", self._start, moves=True)
        viewer.on("end_patrol", lambda _: self._end(), urgent=True)

    def close(self) -> None:
        self._end()
        if self._run:
            self._run.thread.join(CLOSING_WAIT)

    def _start(self, request: Request) -> None:
        """With no `laps` it is endless. Every name is looked up now, before the robot moves."""
        names = [read_name(each, "name") for each in request.parts("stops", MOST_STOPS)]
        laps = request.integer("laps", 1, MOST_LAPS) if request.has("laps") else None
        wait = request.number("wait", 0, LONGEST_WAIT)
        if not names:
            raise BadInput("a patrol needs at least one place")
        self.console.require_driver()
        places = self.client.places.read()
        stops = [Stop(find_place(places, name), "", name) for name in names]
        with self._lock:
            if self._run and not self._run.outcome:
                raise GridpilotError("a patrol is under way; end it first")
            if self.console.is_voided(request):
                raise GridpilotError("that was not carried out, because Stop was pressed")
            run = Run(Patrol(self.client, stops, laps or math.inf, wait), names, laps)
            run.thread.start()
            self._run = run

    def _end(self) -> None:
        with self._lock:
            if self._run:
                self._run.patrol.call_off()

    def _report(self) -> None:
        if not (run := self._run):
            self.show(state="none")
            return
        patrol, outcome = run.patrol, run.outcome
        wait = 0 if outcome else math.ceil(patrol.rest_left)
        self.show(
            state=outcome.state if outcome else "waiting" if wait else "driving",
            reason="it was stopped" if outcome == CALLED_OFF else outcome.reason if outcome else "",
            stops=run.names,
            stop=patrol.stop_index,
            lap=patrol.round_index + 1,
            laps=run.laps,
            wait=wait,
            reached=patrol.reached,
            missed=patrol.missed,
            lastMiss=run.last_miss,
        )
