"""Starts and ends ROS for a process that hosts nodes, or for a tool."""

from __future__ import annotations

import importlib
import os
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from gridpilot.ros import dds
from gridpilot.ros.parameter_file import read_parameter_file

FAST_DDS_VERSION = 3 if hasattr(rclpy, "InitContextManager") else 2  # both came with Kilted
GOODBYE = 0.02  # s for DDS's sending thread to tell the others that our topics are gone
CODE_GENERATOR = "rosidl_generator_py.generate_py_impl"


def start_ros(arguments: Sequence[str], context: rclpy.Context | None = None) -> None:
    """Raises RuntimeError or BadInput for bad arguments. Signals are left to the caller."""
    for option, file in pairwise(arguments):
        if option == "--params-file" and os.path.isfile(file):  # a pipe can be read only once
            read_parameter_file(Path(file))
    _import_type_support()
    # A Fast DDS Discovery Server shows the whole graph, which we consult, to super clients only.
    os.environ["ROS_SUPER_CLIENT"] = "true"
    # rclpy's own handlers would end the context before a last zero could be sent.
    rclpy.init(
        args=list(arguments), context=context, signal_handler_options=SignalHandlerOptions.NO
    )


def quick_discovery() -> AbstractContextManager[None]:
    """Make a context's first node inside this."""
    return dds.own_profile(FAST_DDS_VERSION)


def end_ros(nodes: Sequence[Node], context: rclpy.Context) -> None:
    """DDS stops sending with the last node, so one is kept until our goodbyes are out."""
    with nodes[0].handle:
        for node in nodes:
            node.destroy_node()
        time.sleep(GOODBYE)
    context.try_shutdown()


def _import_type_support() -> None:
    """Every message type imports `rosidl_generator_py`, which loads its code generator if it can.

    Only a build needs that, and with its parser and OpenSSL it takes 6 MB.
    """
    if CODE_GENERATOR not in sys.modules:
        sys.modules[CODE_GENERATOR] = None  # type: ignore[assignment]  # so its import fails
        try:
            importlib.import_module("rosidl_generator_py")
        finally:
            del sys.modules[CODE_GENERATOR]
