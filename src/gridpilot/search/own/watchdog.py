"""Runs a user's code on a thread of its own, and stops it when it has ceased to make progress."""

from __future__ import annotations

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gridpilot.search.own.maze import OutOfBudget

POLL = 0.05  # seconds
STOP_TRIES = 50
# A recursive depth-first search goes as deep as its path is long.
RECURSION_LIMIT, STACK_BYTES = 50_000, 128 * 2**20


class Stalled(Exception):
    """The code was stopped. `frames` say where it was."""

    def __init__(self, frames: list[traceback.FrameSummary]) -> None:
        self.frames = frames


def run_watched(job: Callable[[], Any], progress: Callable[[], object], patience: float) -> Any:
    """Return what `job` returns, or raise what it raises.

    Raises Stalled once `progress()` has stayed the same for `patience` seconds; with 0, never.
    """
    results: list[Any] = []
    errors: list[BaseException] = []

    def work() -> None:
        try:
            results.append(job())
        except BaseException as error:  # sys.exit too
            errors.append(error)

    thread = threading.Thread(target=work, name="own search", daemon=True)
    with _room_to_recurse():
        thread.start()
        try:
            _watch(thread, progress, patience)
        finally:
            _stop(thread)
    if errors:
        raise errors[0]
    return results[0]


def _watch(thread: threading.Thread, progress: Callable[[], object], patience: float) -> None:
    # Polls are counted, not the clock, so a computer that slept or stalled fails no search.
    last, idle_polls = progress(), 0
    while thread.join(POLL) or thread.is_alive():  # type: ignore[func-returns-value]
        now = progress()
        last, idle_polls = now, (idle_polls + 1) * (now == last)
        if 0 < patience <= idle_polls * POLL and (frame := sys._current_frames().get(thread.ident)):  # type: ignore[arg-type]
            raise Stalled(traceback.extract_stack(frame))


def _stop(thread: threading.Thread) -> None:
    """Raise OutOfBudget in the thread; many times, since a bare `except:` may swallow it.

    One that is blocked, as in `Queue.get`, uses no processor and is left behind.
    """
    for _ in range(STOP_TRIES):
        if not (thread.is_alive() and thread.ident):
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident), ctypes.py_object(OutOfBudget)
        )
        thread.join(0.005)


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    limit, stack = sys.getrecursionlimit(), threading.stack_size(STACK_BYTES)
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
    try:
        yield
    finally:
        if limit < RECURSION_LIMIT:  # else another search has raised it, and will put it back
            sys.setrecursionlimit(limit)
        if stack != STACK_BYTES:
            threading.stack_size(stack)
