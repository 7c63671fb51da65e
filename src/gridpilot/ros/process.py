"""A process that hosts nodes: its threads, its signals and its orderly end."""

from __future__ import annotations

import atexit
import contextlib
import faulthandler
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.ros.lane import Lane

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_QUEUE = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SENSOR = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
CHORE_PERIOD = 0.1  # s
CLOSING_TIME = 4.5  # s; launch allows 5
PATIENCE = 3.5  # s that a goal or path waits for its inputs; DDS may take 3 s to find them


class Process:
    """Runs nodes until a signal or `stop`, then lets them say their last word.

    Attributes:
        parameters: given to each node made from now on; they outrank the ROS arguments.
        lock: guards the nodes' state. Chores, hooks and the two quick lanes hold it.
        control: the lane of the control loop: odometry, scans and the clock.
        events: the lane of everything else that is quick.
        heavy: the lane of maps and searches, which runs without the lock.
        chores: called ten times a second of real time.
        on_fault: called with a reason when a callback has raised.
        on_close: called once at the end, while publishing still works.
    """

    def __init__(
        self, ros_args: Sequence[str], namespace: str = "", parameters: Mapping | None = None
    ) -> None:
        self._namespace, self.parameters = namespace.rstrip("/"), dict(parameters or {})
        self._stops: queue.SimpleQueue[GridpilotError | None] = queue.SimpleQueue()
        self.running = True
        # rclpy's own handlers would end the context before a last zero velocity could be sent.
        # Ctrl-Z ends the process too: a suspended driver would leave its robot moving.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGTSTP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: self.stop())
                # On Ctrl-C, launch sends a second SIGINT, which must not spoil the exit status.
                atexit.register(signal.signal, number, signal.SIG_IGN)
        try:
            rclpy.init(
                args=["gridpilot", *ros_args], signal_handler_options=SignalHandlerOptions.NO
            )
        except RuntimeError as error:
            raise BadInput(f"bad ROS arguments: {error}") from None
        self.lock = threading.RLock()
        self.nodes: list[Node] = []
        self.control = Lane(self.lock)
        self.events = Lane(self.lock)
        self.heavy = Lane(contextlib.nullcontext())
        self._parameter_services = Lane(self.lock)
        self._lanes = [self.control, self.events, self.heavy, self._parameter_services]
        self.loops: list[Callable[[], None]] = [lane.spin_once for lane in self._lanes]
        self.chores: list[Callable[[], None]] = []
        self.on_fault: list[Callable[[str], None]] = []
        self.on_close: list[Callable[[], None]] = []

    def node(self, name: str) -> Node:
        try:
            node = Node(
                name,
                namespace=self._namespace,
                parameter_overrides=[Parameter(k, value=v) for k, v in self.parameters.items()],
                automatically_declare_parameters_from_overrides=True,
            )
        except InvalidNamespaceException as error:
            raise BadInput(str(error)) from None
        self.nodes.append(node)
        return node

    def stop(self, error: GridpilotError | None = None) -> None:
        """End `run`, which then raises `error`. Safe in a signal handler and on any thread."""
        self._stops.put(error)

    def run(self, watch: Callable[[], None] = lambda: None) -> None:
        """Serve the nodes. `watch` is called with the chores, but without the lock."""
        for node in self.nodes:
            added_by_rclpy = node.default_callback_group
            services = [each for each in node.services if each.callback_group is added_by_rclpy]
            self._parameter_services.served.services += services
        threads = [
            threading.Thread(target=self._repeat, args=(loop,), daemon=True) for loop in self.loops
        ]
        for thread in threads:
            thread.start()
        try:
            error = self._do_chores(watch)
        finally:
            self._close(threads)
        if error:
            raise error

    def _do_chores(self, watch: Callable[[], None]) -> GridpilotError | None:
        while True:
            for chore in self.chores:
                with self.lock:
                    self._attempt(chore)
            watch()
            with contextlib.suppress(queue.Empty):
                return self._stops.get(timeout=CHORE_PERIOD)

    def _close(self, threads: list[threading.Thread]) -> None:
        with self.lock:
            self.running = False
            for hook in self.on_close:
                self._attempt(hook)
        # The robot has had its last command. From here on, a long search or a stuck middleware
        # must not keep the process alive, even if it holds the interpreter's lock.
        with open(os.devnull, "w") as nowhere:
            faulthandler.dump_traceback_later(CLOSING_TIME, file=nowhere, exit=True)
            for thread in threads:
                while thread.is_alive():
                    for lane in self._lanes:
                        lane.later(lambda: None)  # makes spin_once return
                    thread.join(CHORE_PERIOD)
            for node in self.nodes:
                node.destroy_node()
            rclpy.try_shutdown()
            faulthandler.cancel_dump_traceback_later()

    def _repeat(self, loop: Callable[[], None]) -> None:
        while self.running:
            self._attempt(loop)

    def _attempt(self, action: Callable[[], None]) -> None:
        """Run `action`. If it raises, halt the robot and live on."""
        try:
            action()
        except Exception as error:
            self.nodes[0].get_logger().error(traceback.format_exc(), throttle_duration_sec=5)
            for hook in self.on_fault:
                with self.lock, contextlib.suppress(Exception):
                    hook(f"internal error: {error!r}")


def run_alone(build: Callable[[Process], object]) -> None:
    """The `main` of an executable that holds one node."""
    try:
        process = Process(sys.argv[1:])
        build(process)
        process.run()
    except GridpilotError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
