"""The executor of the control loop: subscriptions and one alarm, and nothing else."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation

FOR_EVER = -1  # as a wait set's timeout


class SensorExecutor(SingleThreadedExecutor):
    """Serves the subscriptions of one node, which must never destroy any.

    For each message, rclpy's own executor builds two wait sets and a task, which takes longer than
    a control step. This one keeps its wait set, and uses it as `rclpy.wait_for_message` does.

    Attributes:
        on_alarm: called when the time given to `set_alarm` is up. It must set the next alarm.
    """

    def __init__(self) -> None:
        super().__init__()
        self.on_alarm: Callable[[], None] = lambda: None
        self._alarm_at = math.inf
        self._watched: list[Any] = []
        self._sensor_wait_set: Any = None

    def set_alarm(self, seconds: float) -> None:
        """Wall time from now, in place of the last alarm; infinity for none. For any thread."""
        before, self._alarm_at = self._alarm_at, time.monotonic() + seconds
        if self._alarm_at < before:
            self.wake()

    def spin_once(self, timeout_sec: None = None) -> None:
        for subscription in self._wait():
            if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
                subscription.callback(taken[0])
        if time.monotonic() >= self._alarm_at:
            self.on_alarm()

    def _wait(self) -> list[Any]:
        """The subscriptions that have a message, once any has, or at the alarm or a `wake`."""
        (node,) = self.get_nodes()
        if (watched := list(node.subscriptions)) != self._watched or not self._sensor_wait_set:
            sizes = len(watched), 1, 0, 0, 0, 0  # subscriptions, guard conditions, and the rest
            self._sensor_wait_set = rclpy_implementation.WaitSet(*sizes, self.context.handle)
            self._watched = watched
        wait_set, left = self._sensor_wait_set, max(self._alarm_at - time.monotonic(), 0.0)
        wait_set.clear_entities()
        for subscription in watched:
            wait_set.add_subscription(subscription.handle)
        wait_set.add_guard_condition(self._guard.handle)
        wait_set.wait(FOR_EVER if left == math.inf else math.ceil(left * 1e9))
        ready = wait_set.get_ready_entities("subscription")
        return [each for each in watched if each.handle.pointer in ready]
