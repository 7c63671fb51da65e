"""The Search view's messages: up to four searches of one page's maze, each in a numbered slot.

| The page sends | It gets |
|---|---|
| search.choices | The algorithms on offer, and the settings that each takes |
| search.run | Later, as `search.result.SLOT` with the same ticket: the route and the last picture |
| search.strokes | The whole replay, asked for only when somebody plays it |
| search.workings | The queue, the path and the counts at one step |
| search.drop | Nothing; the slot is emptied |

Searches run off the viewer's own thread, so that a long one never holds up an edit.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any

from gridpilot.errors import GridpilotError
from gridpilot.grid.grid import Box
from gridpilot.web.request import Request
from gridpilot.web.workbench.desk import Desk
from gridpilot.web.workbench.search_choices import Choices
from gridpilot.web.workbench.search_jobs import Job, ReplayStore, SearchThread
from gridpilot.web.workbench.search_replay import Replay
from gridpilot.web.workbench.search_results import results

SLOTS = 4
MOST_EVENTS = 36_000_000  # in all pages' replays: four searches that flood 2000 x 2000 cells
MOST_VALUES_ACROSS = 256  # rows or columns whose g, h and f are sent at once
QUICKLY_DEEPENED = 2500  # cells; on more, iddfs may take seconds, so it has a thread to itself
GONE = {"gone": True}


def attach(desk: Desk, choices: Choices) -> None:
    """Answer the Search view of this desk's page."""
    searches = Searches(desk, choices)
    desk.viewer.on("search.choices", lambda request: choices.describe())
    desk.viewer.on("search.run", searches.run)
    desk.viewer.on("search.strokes", searches.strokes)
    desk.viewer.on("search.workings", searches.workings)
    desk.viewer.on("search.drop", searches.drop)
    desk.viewer.on_leave(searches.close)


REPLAYS = ReplayStore(MOST_EVENTS)
OWN_THREAD = SearchThread()  # for all pages, since a user's search takes over stdout


class Searches:
    def __init__(self, desk: Desk, choices: Choices) -> None:
        self._desk, self._choices = desk, choices
        self._jobs: dict[int, Job] = {}
        self._answered, self._sending = [0] * SLOTS, threading.Lock()  # each slot's last ticket
        self._thread, self._deepening_thread = SearchThread(), SearchThread()

    def run(self, request: Request) -> dict[str, Any]:
        job = Job(_slot(request), _ticket(request))
        self.drop(request)
        settings = self._choices.settings(request)
        self._jobs[job.slot] = job
        grid = self._desk.grid
        is_slow = settings.algorithm == "iddfs" and grid.occupancy.size > QUICKLY_DEEPENED
        thread = self._deepening_thread if is_slow else self._thread
        task = partial(self._send_next, job, results(grid, settings))
        (OWN_THREAD if settings.is_own else thread).submit((self, job.slot), task)
        return {}

    def strokes(self, request: Request) -> dict[str, Any]:
        replay = self._replay(request)
        return {"strokes": replay.strokes()} if replay else GONE

    def workings(self, request: Request) -> dict[str, Any]:
        if not (replay := self._replay(request)):
            return GONE
        box = _box(request.part("box")) if request.has("box") else None
        return replay.workings(request.integer("step", 1, replay.steps), box, request.flag("path"))

    def drop(self, request: Request) -> dict[str, Any]:
        if job := self._jobs.pop(_slot(request), None):
            REPLAYS.cancel(job)
        return {}

    def close(self) -> None:
        for job in list(self._jobs.values()):
            REPLAYS.cancel(job)

    def _replay(self, request: Request) -> Replay | None:
        job = self._jobs.get(_slot(request))
        is_same = job and job.ticket == _ticket(request)
        return REPLAYS.get(job) if job and is_same else None

    def _send_next(self, job: Job, parts: Iterator[tuple[dict[str, Any], Replay | None]]) -> None:
        if not job.is_wanted or self._desk.viewer.left.is_set():
            return
        try:
            message, replay = next(parts)
            if replay:
                REPLAYS.keep(job, replay)
            self._send(job, message)
            if "steps" not in message:  # the other searches' routes go before this one's trace
                self._thread.submit((job.slot, "trace"), partial(self._send_next, job, parts))
        except GridpilotError as error:
            self._send(job, {"refusal": str(error)})
        except MemoryError:
            self._send(job, {"refusal": "the computer has too little memory for this search"})
        except Exception as error:  # the thread must live on, and the page must not wait for ever
            logging.getLogger(__name__).exception("a search failed")
            self._send(job, {"refusal": f"the search failed: {error!r}"})

    def _send(self, job: Job, message: dict[str, Any]) -> None:
        """A result for an older edit is sent too, unless one for a newer edit has gone first."""
        with self._sending:
            if job.ticket >= self._answered[job.slot]:
                self._answered[job.slot] = job.ticket
                message = message | {"ticket": job.ticket}
                self._desk.viewer.send(f"search.result.{job.slot}", message)


def _slot(request: Request) -> int:
    return request.integer("slot", 0, SLOTS - 1)


def _ticket(request: Request) -> int:
    return request.integer("ticket", 0, 2**53)  # the largest that JavaScript counts to


def _box(request: Request) -> Box:
    top, left = (request.integer(name, 0, 2**31 - 1) for name in ("top", "left"))
    rows, cols = (request.integer(name, 0, MOST_VALUES_ACROSS) for name in ("rows", "cols"))
    return slice(top, top + rows), slice(left, left + cols)
