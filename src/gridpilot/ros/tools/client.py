"""Operates running nodes from Python: sends goals, and says how each ended."""

from __future__ import annotations

import math
import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gridpilot.errors import BadInput, NoAnswer
from gridpilot.formats.places import clean_name, find_place
from gridpilot.formats.places_file import PlacesFile
from gridpilot.geometry import Goal, Pose, pose_text
from gridpilot.navigation.messages import Request
from gridpilot.navigation.patience import DISCOVERY_WAIT, PLANNER_WAIT
from gridpilot.navigation.snapshot import REPLACED, Snapshot, State
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.planner_link import QUEUE, read_request
from gridpilot.ros.adapters.qos import LATCHED_QUEUE
from gridpilot.ros.adapters.status import read_status
from gridpilot.ros.tools import placing
from gridpilot.ros.tools.remote_places import RemotePlaces
from gridpilot.ros.tools.session import CONNECT_WAIT, Session

ANSWER_WAIT = PLANNER_WAIT + 2 * DISCOVERY_WAIT  # s for the first word about a goal
SILENCE_WAIT = 5.0  # s without a word from a driver, which speaks twice a second
UNNAMED = "_NODE_NAME_UNKNOWN_"  # what ROS calls a node of which it knows only a topic so far

Progress = Callable[[Snapshot], object]


class Outcome(NamedTuple):
    """How a goal ended: `state` is arrived, cancelled or failed."""

    state: str
    reason: str = ""

    @property
    def arrived(self) -> bool:
        return self.state == State.ARRIVED


RESTARTED = Outcome(State.FAILED, "the driver was restarted")
CALLED_OFF = Outcome(State.CANCELLED, "the cancel service was called")


class Attempt(NamedTuple):
    """A goal `is_missed` if the driver gave it up or its time ran out, and nobody stepped in."""

    outcome: Outcome
    is_missed: bool = False


class Client(Session):
    """Talks to the planner and driver in `namespace`.

    >>> with Client() as robot:
    ...     print(robot.go(2.0, 1.5).arrived, robot.go("kitchen").arrived)

    Attributes:
        places: has `read`, `save` and `remove`. They are the nodes' places, or else those of
            the file that is given.
        is_called_off: set by a `cancel` between two goals, which `status` does not show. A patrol
            clears it when it begins.
    """

    NODE_NAME = "gridpilot_client"

    def __init__(
        self,
        namespace: str = "",
        ros_args: Sequence[str] = (),
        places: str | os.PathLike[str] = "",
    ) -> None:
        super().__init__(self.NODE_NAME, namespace, ros_args)
        self.places = PlacesFile(places) if places else RemotePlaces(self)
        self._news: deque[tuple[Snapshot, list[int]]] = deque(maxlen=1000)
        self.is_called_off, self._driver_heard, self._last_goal = False, False, 0
        self._goals = self.node.create_publisher(PoseStamped, "goal_pose", 1)
        self._cancel = self.service(Trigger, "cancel")
        self.node.create_subscription(DiagnosticStatus, "status", self._listen, LATCHED_QUEUE)
        # Now, and not with each patrol, so that DDS has matched it before the first goal ends.
        self.node.create_subscription(DiagnosticStatus, "plan_request", self._on_request, QUEUE)

    def go(
        self,
        x: float | str,
        y: float | None = None,
        yaw: float | None = None,
        *,
        frame: str = "",
        timeout: float = math.inf,
        progress: Progress = lambda status: None,
    ) -> Outcome:
        """Drive to a goal or a named place, and wait for the outcome of that goal, never another's.

        Without `yaw` any heading will do; without `frame` the goal is on the map. After
        `timeout` seconds, and on Ctrl-C or any other exception, the drive is cancelled.
        """
        try:
            goal = self._goal_of(x, y, yaw)
        except NoAnswer as error:
            return Outcome(State.FAILED, str(error))
        return self.attempt(goal, "" if isinstance(x, str) else frame, timeout, progress).outcome

    def cancel(self) -> bool:
        """Stop the robot, whoever sent its goal. Says whether the driver confirmed it."""
        return self._is_confirmed("cancel")

    def pause(self) -> bool:
        """Hold the robot, and keep its goal, until `resume`. Says whether that was confirmed."""
        return self._is_confirmed("pause")

    def resume(self) -> bool:
        return self._is_confirmed("resume")

    def pose(self) -> Pose:
        """Where the robot is on the map. Raises GridpilotError if it is not sure."""
        return placing.sure_pose(placing.locate(self))

    def set_pose(self, x: float | str, y: float | None = None, yaw: float | None = None) -> Pose:
        """Say where the robot stands. Returns its pose once it agrees; else GridpilotError."""
        goal = self._goal_of(x, y, yaw)
        if goal.yaw is None:
            raise BadInput(f"a pose needs a heading too: {pose_text(goal)},YAW in radians")
        return placing.set_pose(self, Pose(goal.x, goal.y, goal.yaw))

    def attempt(
        self,
        goal: Goal,
        frame: str,
        timeout: float,
        progress: Progress,
        is_called_off: Callable[[], bool] = lambda: False,
    ) -> Attempt:
        """`go`, with what a patrol needs."""
        if not timeout > 0:
            raise BadInput(f"the timeout must be a positive number of seconds, not {timeout}")
        deadline = time.monotonic() + timeout
        if missing := self._missing():
            return Attempt(Outcome(State.FAILED, missing))
        if is_called_off():
            return Attempt(CALLED_OFF)
        self._last_goal = time.time_ns()
        header = Header(stamp=messages.stamp_at(self._last_goal), frame_id=frame)
        self._news.clear()
        try:
            self._goals.publish(messages.pose_message(header, *goal))
            return self._follow(self._last_goal, deadline, progress, is_called_off)
        except BaseException:
            self.cancel()
            raise

    def interruption(self) -> Outcome | None:
        """What has taken the robot out of our hands since our last goal ended, if anything."""
        others = [status for status, _ in self._news.copy() if status.goal != self._last_goal]
        if not others:
            return None
        return RESTARTED if others[0] == Snapshot() else Outcome(State.CANCELLED, REPLACED)

    def _goal_of(self, x: float | str, y: float | None, yaw: float | None) -> Goal:
        if isinstance(x, str) and y is None:
            name = clean_name(x)
            goal = find_place(self.places.read(), name)
            goal = goal if yaw is None else goal._replace(yaw=yaw)
        elif isinstance(x, str) or y is None:
            raise BadInput("give x and y as numbers, or the name of a place")
        else:
            goal = Goal(x, y, yaw)
        if not goal.is_finite:
            raise BadInput(f"({x}, {y}, {yaw}) is not a goal")
        return goal

    def _is_confirmed(self, service: str) -> bool:
        try:
            return bool(self.trigger(service).success)
        except NoAnswer:
            return False

    def _listen(self, message: DiagnosticStatus) -> None:
        if message.name == "driver" and (news := read_status(message)):
            self._driver_heard = True
            self._news.append(news)

    def _on_request(self, message: DiagnosticStatus) -> None:
        if message.message == Request.CANCEL and not read_request(message).goal:
            self.is_called_off = True

    def _missing(self) -> str:
        def problem() -> str:
            if not self._goals.get_subscription_count():
                return f"no planner listens on {self._goals.topic_name}"
            if not (self._driver_heard and self._cancel.service_is_ready()):
                return self.no_driver
            return ""

        self.wait(lambda: not problem() and (self._last_goal or self._has_planner()), CONNECT_WAIT)
        return problem() and self.with_hint(problem())

    def _has_planner(self) -> bool:
        """DDS may find a recorder of `goal_pose` first. The planner also publishes `status`."""
        node = self.node
        speakers = node.get_publishers_info_by_topic(node.resolve_topic_name("status"))
        names = {(each.node_namespace, each.node_name) for each in speakers}
        return any(
            each.node_name != UNNAMED and (each.node_namespace, each.node_name) in names
            for each in node.get_subscriptions_info_by_topic(self._goals.topic_name)
        )

    def _follow(
        self, goal: int, deadline: float, progress: Progress, is_called_off: Callable[[], bool]
    ) -> Attempt:
        taken, patience = False, time.monotonic() + ANSWER_WAIT
        while self.wait(
            lambda: self._news or is_called_off(), min(deadline, patience) - time.monotonic()
        ):
            if is_called_off():
                self.cancel()
                return Attempt(CALLED_OFF)
            status, replaced = self._news.popleft()
            if status.goal == goal and status.active:
                taken, patience = True, time.monotonic() + SILENCE_WAIT
                progress(status)
            elif status.goal == goal:
                state = State.CANCELLED if status.state is State.IDLE else status.state
                return Attempt(Outcome(state, status.reason), state is State.FAILED)
            elif taken and status == Snapshot():
                return Attempt(RESTARTED)
            elif taken or goal in replaced:
                return Attempt(Outcome(State.CANCELLED, REPLACED))
        if time.monotonic() >= deadline:
            return Attempt(Outcome(State.CANCELLED, "the time ran out"), is_missed=self.cancel())
        if taken:
            return Attempt(Outcome(State.FAILED, "the driver has fallen silent"))
        reason = "the goal was not taken up; another may have replaced it"
        return Attempt(Outcome(State.FAILED, reason))
