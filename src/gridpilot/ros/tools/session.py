"""A short-lived node for a tool or a script, with a ROS context of its own."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from gridpilot.errors import BadInput

T = TypeVar("T", bound="Session")


class Session:
    """Callbacks run only inside `wait`, on the caller's thread. Signals are left to the caller."""

    def __init__(self, name: str, namespace: str = "", ros_args: Sequence[str] = ()) -> None:
        self._context = context = rclpy.Context()
        try:
            rclpy.init(
                args=[name, *ros_args],
                context=context,
                signal_handler_options=SignalHandlerOptions.NO,
            )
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

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        """Run callbacks until `condition` holds or the time is up; say whether it holds."""
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() >= deadline:
                return False
            self._executor.spin_once(timeout_sec=0.02)
        return True

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    def __enter__(self: T) -> T:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
