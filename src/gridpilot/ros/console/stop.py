"""The Stop button, and the rule that keeps an old command from being carried out."""

from __future__ import annotations

import math
import threading
import time
from collections import deque

from rclpy.task import Future
from std_srvs.srv import Trigger

from gridpilot.errors import GridpilotError
from gridpilot.ros.console.client import ConsoleClient

ASK_AGAIN = 0.5  # s after which `cancel` is called once more, since DDS may lose a reply
OVERDUE = 1.5  # s after which the page is told that the driver has not answered
MOST_AWAITED = 20  # replies


class Stop:
    """Calls `cancel`, on a thread that does nothing else, until the driver has confirmed it.

    A goal goes to the driver through the planner, so it may arrive after the `cancel` that
    followed it. Until the next command to move, any goal of the console's is cancelled again.

    Attributes:
        pressed_at: when it was last pressed, by `time.monotonic`.
        count: how often it has been pressed.
    """

    def __init__(self, client: ConsoleClient) -> None:
        self.pressed_at, self.count = -math.inf, 0
        self._client, self._cancel = client, client.service(Trigger, "cancel")
        self._confirmed = 0  # the last press that the driver has answered
        self._is_in_force = self._must_ask = False
        self._replies: deque[Future] = deque()
        self._lock, self._wake = threading.Lock(), threading.Event()
        client.on_own_goal = self._ask_if_in_force
        client.repeat(self._serve)

    @property
    def report(self) -> dict[str, object]:
        """What has become of the last press."""
        with self._lock:
            is_overdue = time.monotonic() - self.pressed_at > OVERDUE
            unconfirmed = "unanswered" if is_overdue else "sent"
            state = "confirmed" if self._confirmed == self.count else unconfirmed
            return {"count": self.count, "state": state}

    def press(self) -> None:
        """It never blocks."""
        with self._lock:
            self.pressed_at, self.count = time.monotonic(), self.count + 1
            self._is_in_force = self._must_ask = True
        self._wake.set()

    def allow_motion(self, given_at: float) -> None:
        """For a command that will move the robot. Raises GridpilotError if Stop outranks it."""
        self._client.wait(lambda: self._confirmed == self.count, ASK_AGAIN)
        with self._lock:
            if given_at < self.pressed_at:
                raise GridpilotError("that was not carried out, because Stop was pressed")
            if self._confirmed != self.count:
                raise GridpilotError("that was not carried out: the robot has yet to confirm Stop")
            self._is_in_force = self._must_ask = False

    def _ask_if_in_force(self) -> None:
        with self._lock:
            self._must_ask = self._is_in_force
        self._wake.set()

    def _serve(self) -> None:
        self._wake.wait(0.05 if self._must_ask else 1.0)
        self._wake.clear()
        with self._lock:
            if not (self._must_ask and self._cancel.service_is_ready()):
                return
            self._must_ask, count = False, self.count
        if len(self._replies) == MOST_AWAITED:
            self._cancel.remove_pending_request(self._replies.popleft())
        self._replies.append(reply := self._cancel.call_async(Trigger.Request()))
        reply.add_done_callback(lambda _: self._confirm(count))
        self._client.wait(lambda: reply.done() or self._wake.is_set(), ASK_AGAIN)
        if not reply.done():
            with self._lock:
                self._must_ask = self._is_in_force

    def _confirm(self, count: int) -> None:
        with self._lock:
            self._confirmed = max(self._confirmed, count)
