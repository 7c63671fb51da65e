"""A short-lived node for a tool or a script, with a ROS context of its own."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

from gridpilot.errors import BadInput, NoAnswer
from gridpilot.ros.adapters.context import end_ros, quick_discovery, start_ros

T = TypeVar("T", bound="Session")

CONNECT_WAIT = 8.0  # s for DDS to find the nodes
REPLY_WAIT, MOST_REQUESTS = 2.0, 4  # s for a reply before a request is sent again, and how often


class Session:
    """Callbacks run only inside `wait`, on the caller's thread. Signals are left to the caller."""

    def __init__(self, name: str, namespace: str = "", ros_args: Sequence[str] = ()) -> None:
        self._context = context = rclpy.Context()
        try:
            start_ros([name, *ros_args], context)
            with quick_discovery():
                self.node = Node(
                    f"{name}_{os.getpid()}",
                    context=context,
                    namespace=namespace.rstrip("/"),
                    start_parameter_services=False,
                )
        except (RuntimeError, InvalidNamespaceException) as error:
            context.try_shutdown()
            raise BadInput(f"bad ROS arguments: {error}") from None
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._clients: dict[str, Any] = {}

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        """Run callbacks until `condition` holds or the time is up; say whether it holds."""
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() >= deadline:
                return False
            self._executor.spin_once(timeout_sec=0.02)
        return True

    def rest(self, seconds: float) -> None:
        self.wait(lambda: False, seconds)

    def service(self, kind: type, name: str) -> Any:
        """The client of a service, made when it is first wanted."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        return self._clients[name]

    def call(self, kind: Any, name: str, **fields: Any) -> Any:
        """The reply of one of the driver's services. Raises NoAnswer.

        DDS may lose the reply to a new client, so a request must do no harm if it is repeated.
        """
        client, replies = self.service(kind, name), []
        if not self.wait(client.service_is_ready, CONNECT_WAIT):
            raise NoAnswer(self.with_hint(self.no_driver))
        for _ in range(MOST_REQUESTS):
            replies.append(client.call_async(kind.Request(**fields)))
            if self.wait(lambda: any(each.done() for each in replies), REPLY_WAIT):
                return next(each.result() for each in replies if each.done())
        raise NoAnswer(f"the driver does not answer on {name}")

    def trigger(self, name: str) -> Trigger.Response:
        return self.call(Trigger, name)

    @property
    def no_driver(self) -> str:
        return f"no driver runs in the namespace {self.node.get_namespace()}"

    def with_hint(self, problem: str) -> str:
        """For nodes that are missing: the problem, and where to look for them."""
        nodes = self.node.get_node_names_and_namespaces()
        others = {where for name, where in nodes if name == "planner_node"}
        if others := others - {self.node.get_namespace()}:
            return f"{problem}; a planner runs in the namespace {min(others)}"
        return f"{problem}; try `gridpilot doctor`"

    def close(self) -> None:
        self._executor.shutdown()
        end_ros([self.node], self._context)

    def __enter__(self: T) -> T:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
