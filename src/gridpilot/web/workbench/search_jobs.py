"""The threads that the workbench's searches run on, and the memory that their replays may keep."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable

from gridpilot.web.workbench.search_replay import Replay


class Job:
    """One request for a search. `ticket` is the page's number for it."""

    def __init__(self, slot: int, ticket: int) -> None:
        self.slot, self.ticket, self.is_wanted = slot, ticket, True


class ReplayStore:
    """The replays of all pages. Beyond `most_events`, the longest unused are let go."""

    def __init__(self, most_events: int) -> None:
        self.most_events = most_events
        self._replays: OrderedDict[Job, Replay] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, job: Job, replay: Replay) -> None:
        with self._lock:
            if job.is_wanted:
                self._replays[job] = replay
            while sum(each.events for each in self._replays.values()) > self.most_events:
                self._replays.popitem(last=False)

    def get(self, job: Job) -> Replay | None:
        with self._lock:
            if job in self._replays:
                self._replays.move_to_end(job)
            return self._replays.get(job)

    def cancel(self, job: Job) -> None:
        with self._lock:
            job.is_wanted = False
            self._replays.pop(job, None)


class SearchThread:
    """Runs tasks in turn on a thread of its own. A task replaces a waiting one of the same key.

    Unlike a ThreadPoolExecutor's, the thread does not keep the process from ending.
    """

    def __init__(self) -> None:
        self._waiting: dict[object, Callable[[], None]] = {}
        self._lock, self._is_running = threading.Lock(), False

    def submit(self, key: object, task: Callable[[], None]) -> None:
        with self._lock:
            self._waiting[key] = task
            if not self._is_running:
                threading.Thread(target=self._work, name="search", daemon=True).start()
                self._is_running = True

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._is_running = False
                    return
                task = self._waiting.pop(next(iter(self._waiting)))
            task()
