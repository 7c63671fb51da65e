"""The console's one node: a `Client` that lives long, and that several threads may use."""

from __future__ import annotations

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.exceptions import InvalidHandle
from rclpy.subscription import Subscription
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gridpilot.errors import BadInput, GridpilotError, NoAnswer
from gridpilot.geometry import Goal
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.status import read_status
from gridpilot.ros.tools.client import Client

POLL_PERIOD = 0.02  # s


class ConsoleClient(Client):
    """Callbacks run on a thread of its own, so `wait` may be called from any other.

    Attributes:
        on_own_goal: called whenever the driver says that it is working on a goal of ours.
    """

    NODE_NAME = "gridpilot_console"

    def __init__(self, namespace: str, ros_args: Sequence[str]) -> None:
        super().__init__(namespace, ros_args)
        self.on_own_goal: Callable[[], None] = lambda: None
        self.closed = threading.Event()
        self._sent: deque[int] = deque(maxlen=100)
        self._threads: list[threading.Thread] = []
        # Made now, so that DDS has matched them by the time that they are wanted.
        for name in ("pause", "resume", "explore", "save_map", "get_places", "get_places_file"):
            self.service(Trigger, name)
        self.repeat(self._spin_once)

    def repeat(self, step: Callable[[], object]) -> None:
        """Call `step` over and over on a new thread, until `close`. It must wait, but briefly."""

        def loop() -> None:
            while not self.closed.is_set():
                try:
                    step()
                except InvalidHandle:
                    pass  # another thread has just destroyed a subscription
                except Exception:
                    if not self.closed.wait(POLL_PERIOD):
                        self.node.get_logger().error(
                            traceback.format_exc(), throttle_duration_sec=5
                        )

        self._threads.append(threading.Thread(target=loop, daemon=True))
        self._threads[-1].start()

    def subscribe(self, kind: type, topic: str, callback: Callable, qos: Any) -> Subscription:
        """A message that `callback` refuses is logged and dropped."""

        def receive(message: Any) -> None:
            try:
                callback(message)
            except BadInput as error:
                complaint = f"refused a message on {topic}: {error}"
                self.node.get_logger().error(complaint, throttle_duration_sec=60)

        return self.node.create_subscription(kind, topic, receive, qos)

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() >= deadline or self.closed.wait(POLL_PERIOD):
                return False
        return True

    def send_goal(self, goal: Goal) -> None:
        """Send a goal on the map, and do not wait for it. Raises NoAnswer."""
        if not self._has_planner():
            raise NoAnswer(f"no planner listens on {self._goals.topic_name}")
        self._sent.append(stamp := time.time_ns())
        self._goals.publish(messages.pose_message(Header(stamp=messages.stamp_at(stamp)), *goal))

    def offers(self, name: str) -> bool:
        """Whether some node offers this Trigger service."""
        return bool(self.service(Trigger, name).service_is_ready())

    def trigger_once(self, name: str, seconds: float) -> str:
        """Call a service now or never, and return its message. Raises GridpilotError.

        `trigger` repeats a request, which might undo a later Stop, or write a second file.
        """
        if not self.offers(name):
            raise NoAnswer(f"no node offers {name}")
        reply = self.service(Trigger, name).call_async(Trigger.Request())
        if not self.wait(reply.done, seconds):
            raise NoAnswer(f"there was no answer on {name}")
        if not reply.result().success:
            raise GridpilotError(reply.result().message)
        return str(reply.result().message)

    def close(self) -> None:
        self.closed.set()
        self._executor.wake()
        for thread in self._threads:
            thread.join(2.0)
        super().close()

    def _spin_once(self) -> None:
        self._executor.spin_once(timeout_sec=1.0)

    def _listen(self, message: DiagnosticStatus) -> None:
        super()._listen(message)
        status = (news := read_status(message)) and news[0]
        goal = status.goal if status and status.active else 0
        if goal and goal in (self._last_goal, *self._sent):
            self.on_own_goal()
