"""Lets a write clean up after itself when a signal ends the program."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

FATAL = "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"  # Windows has only the first and the last
DEFAULT_HANDLERS: dict[int, Any] = {
    signal.SIGINT: signal.default_int_handler,
    **{number: signal.SIG_DFL for number in signal.Signals if number.name in FATAL},
}


class WriteInterrupted(KeyboardInterrupt):
    """A signal asked the program to end in mid-write. `except Exception` does not catch it."""


class SignalGuard:
    """A context manager that holds back those signals, then raises WriteInterrupted at its end.

    It takes over only signals that have their default handler, and only on the main thread. So
    a ROS node's handlers, which stop the robot, stay in place, and so does `nohup`.
    """

    def __init__(self, file_names: str) -> None:
        self._file_names = file_names
        self._error: WriteInterrupted | None = None
        self._interruptible = False
        on_main_thread = threading.current_thread() is threading.main_thread()
        self._signals = [
            number
            for number, default in DEFAULT_HANDLERS.items()
            if on_main_thread and signal.getsignal(number) == default
        ]

    def __enter__(self) -> SignalGuard:
        for number in self._signals:
            signal.signal(number, self._on_signal)
        return self

    def __exit__(self, *error: object) -> None:
        for number in self._signals:
            signal.signal(number, DEFAULT_HANDLERS[number])
        if self._error:
            raise self._error from None

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """A block, such as a slow write, in which a signal raises at once."""
        self._interruptible = True
        try:
            if self._error:
                raise self._error
            yield
        finally:
            self._interruptible = False

    def _on_signal(self, number: int, frame: object) -> None:
        name = signal.Signals(number).name
        self._error = WriteInterrupted(f"{self._file_names}: interrupted by {name}")
        if self._interruptible:
            self._interruptible = False  # a second signal must not interrupt the clean-up
            raise self._error


def restore_default_handlers() -> None:
    """Remove the program's own handlers for those signals. Ignored signals stay ignored."""
    for number, default in DEFAULT_HANDLERS.items():
        if callable(signal.getsignal(number)):
            signal.signal(number, default)
