"""One connected page: its requests, which are answered in order, and the news that it is sent."""

from __future__ import annotations

import logging
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.web import wire
from gridpilot.web.outbox import Outbox
from gridpilot.web.request import Request

Message = dict[str, Any]
Handler = Callable[[Request], Message | None]

MOST_WAITING = 1000  # requests
BUG = "gridpilot met an error of its own; the terminal that runs it has the details"
log = logging.getLogger("gridpilot.web")


class Viewer:
    """Each viewer has a thread of its own, so that its slow requests hold up no other page.

    The page sends {"name", "id", "body"}, and is answered {"id", "body"} or {"id", "error"}.
    News is {"name", "body"}.

    Attributes:
        left: set once the page has gone.
    """

    def __init__(self, outbox: Outbox, most_bytes: int) -> None:
        self.left = threading.Event()
        self._outbox, self._most_bytes = outbox, most_bytes
        self._handlers: dict[str, Handler] = {}
        self._urgent: dict[str, Handler] = {}
        self._farewells: list[Callable[[], object]] = []
        self._requests: queue.SimpleQueue[tuple[Any, int] | None] = queue.SimpleQueue()
        self._bytes_received = self._bytes_answered = 0
        self._unsent_replies = threading.Semaphore(2)

    def on(self, name: str, handler: Handler, urgent: bool = False) -> None:
        """Answer requests of this name with what `handler` returns, or the error that it raises.

        An urgent handler goes before all waiting requests. It runs on the server's own thread,
        so it must not block.
        """
        (self._urgent if urgent else self._handlers)[name] = handler

    def on_leave(self, farewell: Callable[[], object]) -> None:
        """Call this as soon as the page has gone. It must not block."""
        self._farewells.append(farewell)
        if self.left.is_set():
            self._say_farewells()

    def send(self, name: str, message: Message | Callable[[], Message | None]) -> None:
        """Send news, in place of any of the same name that the page has not been sent yet.

        It may be a function, which is called on the server's thread when the page is ready.
        """

        def letter() -> str | bytes | None:
            try:
                body = message() if callable(message) else message
                return None if body is None else wire.encode({"name": name, "body": body})
            except Exception:
                log.exception("the message %s could not be made", name)
                return None

        if not self.left.is_set():
            self._outbox.put(letter, name)

    def start(self, join: Callable[[Viewer], None]) -> None:
        threading.Thread(target=self._work, args=(join,), daemon=True).start()

    def receive(self, data: str | bytes) -> None:
        """Take one message of the page, on the server's thread."""
        envelope = {}
        try:
            envelope = _opened(data)
            backlog = self._bytes_received - self._bytes_answered
            if envelope["name"] in self._urgent:
                self._reply(self._answer(envelope))
            elif self._requests.qsize() >= MOST_WAITING or backlog > self._most_bytes:
                raise BadInput("too many requests are waiting; try again in a moment")
            else:
                self._bytes_received += len(data)
                self._requests.put((envelope, len(data)))
        except BadInput as error:
            self._reply(wire.encode({"id": envelope.get("id"), "error": str(error)}))

    def leave(self) -> None:
        """The page has gone. Requests that still wait are dropped."""
        self.left.set()
        self._requests.put(None)
        self._unsent_replies.release()
        self._say_farewells()

    def _work(self, join: Callable[[Viewer], None]) -> None:
        self._reply(_attempt(None, partial(join, self)))
        while request := self._requests.get():
            self._unsent_replies.acquire()  # a page that reads no replies gets no more work done
            if self.left.is_set():
                break
            envelope, size = request
            self._reply(self._answer(envelope), self._unsent_replies.release)
            self._bytes_answered += size

    def _answer(self, envelope: dict[str, Any]) -> str | bytes:
        def handle() -> Message | None:
            name = envelope["name"]
            if not (handler := self._urgent.get(name) or self._handlers.get(name)):
                raise BadInput(f"there is no request called {name[:40]!r}")
            return handler(Request(envelope.get("body", {})))

        return _attempt(envelope.get("id"), handle)

    def _reply(self, data: str | bytes, on_sent: Callable[[], object] = lambda: None) -> None:
        def letter() -> str | bytes:
            on_sent()
            return data

        self._outbox.put(letter)

    def _say_farewells(self) -> None:
        while self._farewells:
            _attempt(None, self._farewells.pop(0))


def _opened(data: str | bytes) -> dict[str, Any]:
    envelope = wire.decode(data)
    if not isinstance(envelope, dict) or not isinstance(envelope.get("name"), str):
        raise BadInput("a message from the page must have a name")
    if not isinstance(envelope.get("id"), int | None):
        raise BadInput("a message's id must be a whole number")
    return envelope


def _attempt(request_id: int | None, work: Callable[[], Any]) -> str | bytes:
    """The reply that tells what came of `work`."""
    try:
        return wire.encode({"id": request_id, "body": work() or {}})
    except GridpilotError as error:
        return wire.encode({"id": request_id, "error": str(error)})
    except Exception:
        log.exception("a request from the page failed")
        return wire.encode({"id": request_id, "error": BUG})
