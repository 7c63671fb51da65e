"""Starts ROS for a process that hosts nodes, or for a tool."""

from __future__ import annotations

import os
from collections.abc import Sequence

import rclpy
from rclpy.signals import SignalHandlerOptions


def start_ros(arguments: Sequence[str], context: rclpy.Context | None = None) -> None:
    """Raises RuntimeError if the arguments are bad. Signals are left to the caller."""
    # A Fast DDS Discovery Server shows the whole graph, which we consult, to super clients only.
    os.environ["ROS_SUPER_CLIENT"] = "true"
    # rclpy's own handlers would end the context before a last zero could be sent.
    rclpy.init(
        args=list(arguments), context=context, signal_handler_options=SignalHandlerOptions.NO
    )
