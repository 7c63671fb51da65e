"""What waits to be sent to one page. However slow the page is, nobody who sends has to wait."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Hashable

Letter = Callable[[], "str | bytes | None"]  # gives a message's data when its turn has come


class Outbox:
    """Made on the server's thread, which takes the letters out. Any thread may put them in."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._letters: dict[Hashable, Letter] = {}
        self._lock, self._has_letters = threading.Lock(), asyncio.Event()

    def __len__(self) -> int:
        return len(self._letters)

    def put(self, letter: Letter, key: Hashable = None) -> None:
        """A letter takes the place of a waiting one with the same key."""
        with self._lock:
            was_empty = not self._letters
            self._letters[object() if key is None else key] = letter
        if was_empty:
            with contextlib.suppress(RuntimeError):  # the server has ended
                self._loop.call_soon_threadsafe(self._has_letters.set)

    async def take(self) -> Letter:
        while True:
            with self._lock:
                if self._letters:
                    return self._letters.pop(next(iter(self._letters)))
                self._has_letters.clear()
            await self._has_letters.wait()
