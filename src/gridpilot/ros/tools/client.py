"""Sends goals to running nodes from Python, and says how each ended."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gridpilot.errors import BadInput
from gridpilot.geometry import Goal
from gridpilot.navigation.goal import REPLACED
from gridpilot.navigation.patience import DISCOVERY_WAIT, PLANNER_WAIT
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.qos import LATCHED_QUEUE
from gridpilot.ros.adapters.status import read_status
from gridpilot.ros.tools.session import Session

CONNECT_WAIT = 8.0  # s for DDS to find the nodes
ANSWER_WAIT = PLANNER_WAIT + 2 * DISCOVERY_WAIT  # s for the first word about a goal
SILENCE_WAIT = 5.0  # s without a word from a driver, which speaks twice a second


class Outcome(NamedTuple):
    """How a goal ended: `state` is arrived, cancelled or failed."""

    state: str
    reason: str = ""

    @property
    def arrived(self) -> bool:
        return self.state == State.ARRIVED


class Client(Session):
    """Talks to the planner and driver in `namespace`.

    >>> with Client() as robot:
    ...     print(robot.go(2.0, 1.5).arrived)
    """

    def __init__(self, namespace: str = "", ros_args: Sequence[str] = ()) -> None:
        super().__init__("gridpilot_client", namespace, ros_args)
        self._news: deque[tuple[Snapshot, list[int]]] = deque(maxlen=1000)
        self._driver_heard = False
        self._goals = self.node.create_publisher(PoseStamped, "goal_pose", 1)
        self._cancel = self.node.create_client(Trigger, "cancel")
        self.node.create_subscription(DiagnosticStatus, "status", self._listen, LATCHED_QUEUE)

    def go(
        self,
        x: float,
        y: float,
        yaw: float | None = None,
        *,
        frame: str = "",
        timeout: float = math.inf,
        progress: Callable[[Snapshot], object] = lambda status: None,
    ) -> Outcome:
        """Drive to a goal and wait for the outcome of that goal, never of another.

        Without `yaw` any heading will do; without `frame` the goal is on the map. After
        `timeout` seconds, and on Ctrl-C or any other exception, the drive is cancelled.
        """
        if not Goal(x, y, yaw).is_finite:
            raise BadInput(f"({x}, {y}, {yaw}) is not a goal")
        if not timeout > 0:
            raise BadInput(f"the timeout must be a positive number of seconds, not {timeout}")
        deadline = time.monotonic() + timeout
        if missing := self._missing():
            return Outcome(State.FAILED, missing)
        goal = time.time_ns()
        header = Header(stamp=messages.stamp_at(goal), frame_id=frame)
        self._news.clear()
        try:
            self._goals.publish(messages.pose_message(header, x, y, yaw))
            return self._follow(goal, deadline, progress)
        except BaseException:
            self.cancel()
            raise

    def cancel(self) -> bool:
        """Stop the robot, whoever sent its goal. Says whether the driver confirmed it."""
        if not self.wait(self._cancel.service_is_ready, CONNECT_WAIT):
            return False
        return self.wait(self._cancel.call_async(Trigger.Request()).done, CONNECT_WAIT)

    def _listen(self, message: DiagnosticStatus) -> None:
        if message.name == "driver" and (news := read_status(message)):
            self._driver_heard = True
            self._news.append(news)

    def _missing(self) -> str:
        def problem() -> str:
            if not self._goals.get_subscription_count():
                return f"no planner listens on {self._goals.topic_name}"
            if not (self._driver_heard and self._cancel.service_is_ready()):
                return f"no driver runs in the namespace {self.node.get_namespace()}"
            return ""

        self.wait(lambda: not problem(), CONNECT_WAIT)
        nodes = self.node.get_node_names_and_namespaces()
        others = {where for name, where in nodes if name == "planner_node"}
        others -= {self.node.get_namespace()}
        hint = (
            f"a planner runs in the namespace {min(others)}" if others else "try `gridpilot doctor`"
        )
        return problem() and f"{problem()}; {hint}"

    def _follow(
        self, goal: int, deadline: float, progress: Callable[[Snapshot], object]
    ) -> Outcome:
        taken, patience = False, time.monotonic() + ANSWER_WAIT
        while self.wait(lambda: self._news, min(deadline, patience) - time.monotonic()):
            status, replaced = self._news.popleft()
            if status.goal == goal and status.active:
                taken, patience = True, time.monotonic() + SILENCE_WAIT
                progress(status)
            elif status.goal == goal:
                stopped = status.state is State.IDLE
                return Outcome(State.CANCELLED if stopped else status.state, status.reason)
            elif taken and status == Snapshot():
                return Outcome(State.FAILED, "the driver was restarted")
            elif taken or goal in replaced:
                return Outcome(State.CANCELLED, REPLACED)
        if time.monotonic() >= deadline:
            self.cancel()
            return Outcome(State.CANCELLED, "the time ran out")
        if taken:
            return Outcome(State.FAILED, "the driver has fallen silent")
        return Outcome(State.FAILED, "the goal was not taken up; another may have replaced it")
