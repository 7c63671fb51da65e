"""Runs one search after another, off the thread that takes the scans."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, TypeVar

from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.localization.search import Hypothesis, Ranking, search
from gridpilot.localization.view import View

if TYPE_CHECKING:
    from gridpilot.localization.places import Places

Submit = Callable[[Callable[[], None]], None]
Result = TypeVar("Result")

VIEWS = 12  # the scans that a search uses
SHORTEST_PAUSE, LONGEST_PAUSE = 0.3, 4.0  # s between searches from one spot; it doubles each time


def submitted(submit: Submit, work: Callable[[], Result]) -> Future[Result]:
    """Hand work over as a job. What it raises is raised again by the future's `result`."""
    future: Future[Result] = Future()

    def job() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    submit(job)
    return future


class Searcher:
    """Each search builds on the scans and the hypotheses of those before it.

    Attributes:
        last: the scan for which the latest search was started.
    """

    def __init__(self) -> None:
        self.last: View | None = None
        self._pause = SHORTEST_PAUSE
        self._views: list[View] = []
        self._hypotheses: list[Hypothesis] = []
        self._running: Future[Ranking] | None = None
        self._places: Places | None = None  # only the jobs touch them

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def is_news(self, view: View) -> bool:
        """Whether a scan might settle what the last search did not: people and noise change."""
        last = self.last
        return not last or abs(view.stamp - last.stamp) > self._pause or view.is_apart_from(last)

    def restart(self, hint: tuple[Pose, Pose] | None) -> None:
        """Forget the searches so far. `hint` is a pose on the map, and odometry's at that time."""
        self.last, self._views, self._running = None, [], None
        self._hypotheses = [Hypothesis(*hint, is_hinted=True)] if hint else []

    def start(self, view: View, grid: Grid, submit: Submit) -> None:
        """Each place counts once: a scan from the same spot as an earlier one replaces it."""
        older = [old for old in self._views[1 - VIEWS :] if view.is_apart_from(old)]
        views, earlier = [*older, view], self._hypotheses
        self._pause = min(2 * self._pause, LONGEST_PAUSE) if self.last else SHORTEST_PAUSE

        def work() -> Ranking:
            from gridpilot.localization.places import Places  # most drives need no search

            places = self._places
            if places is None or places.grid is not grid or places.reach != view.reach:
                places = self._places = Places(grid, view)
            return search(places, views, earlier)

        self.last, self._views, self._running = view, views, submitted(submit, work)

    def collect(self) -> Ranking | None:
        """The result of the search, once, when it has finished."""
        if not (self._running and self._running.done()):
            return None
        finished, self._running = self._running, None
        ranking = finished.result()
        self._hypotheses = ranking.hypotheses
        return ranking
