"""A process that hosts nodes: its threads and its orderly end."""

from __future__ import annotations

import atexit
import contextlib
import faulthandler
import gc
import queue
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import rclpy
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.ros.adapters.context import end_ros, start_ros
from gridpilot.ros.adapters.signals import on_ending_signal
from gridpilot.ros.heap import share_one_heap

TICK_PERIOD = 0.1  # s
HEAD_START = 0.005  # s at most
CLOSING_TIME = 4.5  # s; launch allows 5
STDERR = 2  # by number, since sys.stderr may have been replaced


class Hosted(Protocol):
    def tick(self) -> None: ...

    def close(self) -> None: ...


class Process:
    """Runs nodes until a signal or `stop`, then lets them say their last word.

    Each node has an executor and a thread of its own. Slow work, such as a search or a new map,
    is posted to one more thread, the worker. The main thread ticks the nodes.

    Attributes:
        parameters: given to each node made from now on; they outrank the ROS arguments.
        loops: each is called over and over, on a thread of its own.
    """

    def __init__(
        self, ros_args: Sequence[str], namespace: str = "", parameters: Mapping | None = None
    ) -> None:
        self.namespace, self.parameters = namespace.rstrip("/"), dict(parameters or {})
        self.running = True
        self.hosted: list[Hosted] = []
        self.loops: list[Callable[[], object]] = [self._work]
        self._executors: list[Executor] = []
        self._stops: queue.SimpleQueue[GridpilotError | None] = queue.SimpleQueue()
        self._jobs: dict[object, Callable[[], object]] = {}
        self._has_jobs, self._is_idle = threading.Condition(), threading.Event()
        on_ending_signal(self.stop)
        try:
            start_ros(["gridpilot", *ros_args])
        except RuntimeError as error:
            raise BadInput(f"bad ROS arguments: {error}") from None

    def spin(
        self, node: Node, attempt: Callable[[Callable], Any], executor: Executor | None = None
    ) -> None:
        """Serve a node once `run` is called. `attempt` calls a function and handles its errors."""
        executor = executor or SingleThreadedExecutor()
        executor.add_node(node)
        self._executors.append(executor)
        # Bad input may end the process before `run`. Left to the garbage collector, an executor
        # can be destroyed after its own parts, and print a traceback.
        atexit.register(executor.shutdown)
        self.loops.append(lambda: attempt(executor.spin_once))

    def post(self, job: Callable[[], object], key: object = None) -> None:
        """Have the worker do a job in its turn. It replaces a waiting job with the same key."""
        with self._has_jobs:
            self._jobs[object() if key is None else key] = job
            self._is_idle.clear()
            self._has_jobs.notify()

    def let_worker_go_first(self) -> None:
        """For a callback that has posted a new goal, and holds no lock that the worker needs.

        Python runs one thread at a time, so rclpy's bookkeeping would delay the first command.
        """
        self._is_idle.wait(HEAD_START)

    def stop(self, error: GridpilotError | None = None) -> None:
        """End `run`, which then raises `error`. Safe in a signal handler and on any thread."""
        # At once: the main thread may be waiting for a lock that busy threads keep taking first.
        self.running = False
        self._stops.put(error)

    def run(self, watch: Callable[[], None] = lambda: None) -> None:
        """Serve the nodes, and call `watch` after each round of ticks."""
        gc.freeze()  # or a full collection would scan all modules, and stall the control loop
        threads = [
            threading.Thread(target=self._repeat, args=(loop,), daemon=True) for loop in self.loops
        ]
        for thread in threads:
            thread.start()
        try:
            error = self._tick_until_stopped(watch)
        finally:
            self._close(threads)
        if error:
            raise error

    def _repeat(self, loop: Callable[[], object]) -> None:
        while self.running:
            loop()

    def _work(self) -> None:
        with self._has_jobs:
            if not self._jobs:
                self._is_idle.set()
            self._has_jobs.wait_for(lambda: self._jobs)
            job = self._jobs.pop(next(iter(self._jobs)))
        job()

    def _tick_until_stopped(self, watch: Callable[[], None]) -> GridpilotError | None:
        while True:
            for node in self.hosted:
                node.tick()
            watch()
            with contextlib.suppress(queue.Empty):
                return self._stops.get(timeout=TICK_PERIOD)

    def _close(self, threads: list[threading.Thread]) -> None:
        self.running = False
        for node in self.hosted:
            node.close()
        # The robot has had its last command. From here on, a long search or a stuck middleware
        # must not keep the process alive, even if it holds the interpreter's lock. Fast DDS blocks
        # for 2 s in every send to a local process that was killed while it held its port's lock.
        faulthandler.dump_traceback_later(CLOSING_TIME, file=STDERR, exit=True)
        for thread in threads:
            while thread.is_alive():  # an empty job wakes a thread, which then sees the end
                self.post(lambda: None)
                for executor in self._executors:
                    executor.create_task(lambda: None)
                thread.join(TICK_PERIOD)
        nodes = [node for executor in self._executors for node in executor.get_nodes()]
        for executor in self._executors:
            executor.shutdown()
        end_ros(nodes, rclpy.get_default_context())
        faulthandler.cancel_dump_traceback_later()


def run_alone(build: Callable[[Process], object]) -> None:
    """The `main` of an executable that holds one node."""
    share_one_heap()
    try:
        process = Process(sys.argv[1:])
        build(process)
        process.run()
    except GridpilotError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
