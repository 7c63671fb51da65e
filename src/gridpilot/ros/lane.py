"""An executor for some of the callbacks of a process's nodes."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from gridpilot.errors import GridpilotError


@dataclass(eq=False)
class Entities:
    """All that an executor asks of a node.

    The waitables would be rclpy's QoS warnings, two for each topic; `doctor` does their job.
    """

    subscriptions: list[Any] = field(default_factory=list)
    services: list[Any] = field(default_factory=list)
    timers: list[Any] = field(default_factory=list)
    clients = guards = waitables = ()


class Lane(SingleThreadedExecutor):
    """Serves the callbacks given to it, on one thread, each while holding `lock`.

    rclpy's executor spends time on every entity that it watches at every message, and one slow
    callback holds up the rest. Splitting the entities by urgency avoids both.
    """

    def __init__(self, lock: contextlib.AbstractContextManager) -> None:
        super().__init__()
        self.served = Entities()
        self.group = ReentrantCallbackGroup()
        self._guarding = lock
        self._jobs: deque[Callable[[], None]] = deque()

    def get_nodes(self) -> list[Entities]:
        return [self.served]

    def subscribe(self, node: Node, kind: type, topic: str, callback: Callable, qos: Any) -> None:
        """Subscribe. A message that `callback` refuses, with our errors, is logged and dropped."""
        last_complaint = ""

        def receive(message: Any) -> None:
            nonlocal last_complaint
            try:
                with self._guarding:
                    callback(message)
                last_complaint = ""
            except GridpilotError as error:
                if str(error) != last_complaint:
                    node.get_logger().error(f"refused a message on {topic}: {error}")
                last_complaint = str(error)

        made = node.create_subscription(kind, topic, receive, qos, callback_group=self.group)
        self.served.subscriptions.append(made)

    def serve(self, node: Node, kind: type, name: str, callback: Callable) -> None:
        made = node.create_service(kind, name, self._guarded(callback), callback_group=self.group)
        self.served.services.append(made)

    def timer(self, node: Node, period: float, callback: Callable[[], None]) -> Any:
        made = node.create_timer(period, self._guarded(callback), callback_group=self.group)
        self.served.timers.append(made)
        return made

    def later(self, job: Callable[[], None]) -> None:
        """Run `job` on this lane, after the jobs given before it."""
        self._jobs.append(self._guarded(job))
        self.create_task(lambda: self._jobs.popleft()())

    def _guarded(self, callback: Callable) -> Callable:
        def call(*args: Any) -> Any:
            with self._guarding:
                return callback(*args)

        return call
