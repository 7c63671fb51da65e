"""The base of our nodes: settings, a lock, and callbacks whose errors cannot go unnoticed."""

from __future__ import annotations

import threading
import traceback
from collections.abc import Callable
from functools import cached_property
from typing import Any

from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.ros.adapters.context import quick_discovery
from gridpilot.ros.adapters.parameters import Parameters
from gridpilot.ros.adapters.process import Process
from gridpilot.ros.adapters.qos import SENSOR
from gridpilot.ros.adapters.sensor_executor import SensorExecutor
from gridpilot.ros.settings import NODES


class HostedNode(Node):
    """A subclass calls `start` when it is ready, and overrides the `on_` hooks that it needs.

    Attributes:
        lock: guards the node's state. Callbacks and hooks hold it; posted jobs do not.
    """

    def __init__(self, process: Process, name: str, role: str = "") -> None:
        overrides = [Parameter(key, value=value) for key, value in process.parameters.items()]
        try:
            with quick_discovery():
                super().__init__(
                    name,
                    namespace=process.namespace,
                    parameter_overrides=overrides,
                    automatically_declare_parameters_from_overrides=True,
                )
        except InvalidNamespaceException as error:
            raise BadInput(str(error)) from None
        self.process, self.lock = process, threading.RLock()
        self.settings = Parameters(self, NODES[role or name], self.locked(self.on_settings))
        self.uses_sim_time = self.get_parameter("use_sim_time").value is True
        # rclpy would follow /clock once for each node. `Inputs` does so once for the process.
        for subscription in [each for each in self.subscriptions if each.msg_type is Clock]:
            self.destroy_subscription(subscription)

    def on_tick(self) -> None:
        """Called ten times a second of wall time."""

    def on_settings(self) -> None:
        """Called when a live parameter has changed."""

    def on_fault(self, error: NavigationError) -> None:
        """Called when one of this node's callbacks has raised. The node lives on."""

    def on_close(self) -> None:
        """Called once at the end, while publishing still works."""

    def start(self) -> None:
        self.process.hosted.append(self)
        self.process.spin(self, self.attempt)

    @cached_property
    def sensor_node(self) -> Node:
        """A hidden companion for odometry, scans and the clock, with a thread of its own.

        With only these and a lean executor, the control loop is cheap, and nothing holds it up.
        """
        return self.companion("sensors", executor=SensorExecutor())

    def companion(
        self, job: str, attempt: Callable | None = None, executor: Executor | None = None
    ) -> Node:
        """A new hidden node with a thread of its own. Remappings do not apply to it."""
        node = Node(
            f"_{self.get_name()}_{job}",
            namespace=self.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
        )
        self.process.spin(node, attempt or self.attempt, executor)
        return node

    def subscribe(self, kind: type, topic: str, callback: Callable, qos: Any) -> Subscription:
        return self.create_subscription(kind, topic, self._receiver(topic, callback), qos)

    def subscribe_sensor(
        self, kind: type, topic: str, callback: Callable, qos: Any = SENSOR, raw: bool = False
    ) -> None:
        """With `raw`, the callback is given the message's bytes."""
        name, receive = self.resolve_topic_name(topic), self._receiver(topic, callback)
        self.sensor_node.create_subscription(kind, name, receive, qos, raw=raw)

    def serve(self, kind: type, name: str, callback: Callable[[Any], None]) -> None:
        """Offer a service whose callback fills in the response. There is always a reply."""

        def answer(_: Any, response: Any) -> Any:
            self.locked(callback)(response)
            return response

        self.create_service(kind, name, answer)

    def post(self, job: Callable[[], object], key: object = None) -> None:
        """Have the worker do a slow job. It replaces a waiting job with the same key."""
        self.process.post(lambda: self.attempt(job), key)

    def locked(self, callback: Callable) -> Callable:
        """`callback` under the lock, for as long as the process runs."""

        def call(*args: Any) -> None:
            with self.lock:
                if self.process.running:
                    self.attempt(callback, *args)

        return call

    def attempt(self, action: Callable, *args: Any) -> None:
        try:
            action(*args)
        except Exception as error:
            self.get_logger().error(traceback.format_exc(), throttle_duration_sec=5)
            fault = NavigationError(Failure.INTERNAL_ERROR, f"internal error: {error!r}")
            self.run_stop_hook(self.on_fault, fault)

    def tick(self) -> None:
        self.locked(self.on_tick)()

    def close(self) -> None:
        self.run_stop_hook(self.on_close)

    def run_stop_hook(self, hook: Callable, *args: Any) -> None:
        """If a hook that stops the robot fails, all that is left to do is to say so."""
        try:
            with self.lock:
                hook(*args)
        except Exception:
            self.get_logger().fatal(f"the robot may not have stopped: {traceback.format_exc()}")

    def _receiver(self, topic: str, callback: Callable) -> Callable[[Any], None]:
        """A message that `callback` refuses, with one of our errors, is logged once and dropped."""
        last_complaint = ""

        def receive(message: Any) -> None:
            nonlocal last_complaint
            try:
                callback(message)
                last_complaint = ""
            except GridpilotError as error:
                if str(error) != last_complaint:
                    self.get_logger().error(f"refused a message on {topic}: {error}")
                last_complaint = str(error)

        guarded = self.locked(receive)
        return lambda message: guarded(message)  # rclpy looks for exactly one parameter
