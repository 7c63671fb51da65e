"""The two ends of the link between the planner node and the driver node.

A Path has no field for its goal, or for how it may be driven. So the planner says that on
`plan_info`, naming the Path by its stamp, much as CameraInfo goes with an Image. A Path that
nothing describes is another planner's. The navigator's requests go back on `plan_request`.
"""

from __future__ import annotations

import time
from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Path
from std_msgs.msg import Header

from gridpilot.errors import BadInput
from gridpilot.failures import Failure, NavigationError, TextEnum
from gridpilot.navigation.messages import PlanRequest, PlanResult, Request
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.messages import diagnostic_message, values_of
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED

QUEUE = 100
INFO_WAIT = 0.2  # s that a Path waits for its description, if another planner may have sent it


class Info(TextEnum):
    ACCEPTED = "accepted"
    PATH = "path"
    NO_PATH = "no_path"


def read_request(message: DiagnosticStatus) -> PlanRequest:
    values = values_of(message)
    try:
        return PlanRequest(Request(message.message), int(values["goal"]), int(values["path"]))
    except (KeyError, ValueError) as error:
        raise BadInput(f"it is not a request: {error}") from None


class PlannerEnd:
    def __init__(self, node: HostedNode) -> None:
        self._infos = node.create_publisher(DiagnosticStatus, "plan_info", QUEUE)
        self._paths = node.create_publisher(Path, "cell_path", LATCHED)

    @property
    def has_driver(self) -> bool:
        return self._infos.get_subscription_count() > 0

    @property
    def has_listener(self) -> bool:
        return self._paths.get_subscription_count() > 0

    def send_accepted(self, goal_id: int) -> None:
        self._send(Info.ACCEPTED, goal=goal_id)

    def send_path(self, goal_id: int, path: CellPath, header: Header) -> None:
        about = {"shaping": path.shaping, "final": int(path.final), "note": path.note}
        self._send(Info.PATH, goal=goal_id, path=path.id, **about)
        self._paths.publish(messages.cell_path_message(header, path))

    def send_no_path(self, goal_id: int, error: NavigationError, header: Header | None) -> None:
        """With a `header`, an empty Path takes the place of the last one."""
        path_id = messages.nanoseconds(header.stamp) if header else 0
        self._send(Info.NO_PATH, goal=goal_id, path=path_id, code=error.code, reason=error.reason)
        if header:
            self._paths.publish(Path(header=header))

    def _send(self, info: Info, **values: object) -> None:
        self._infos.publish(diagnostic_message("planner", info, DiagnosticStatus.OK, **values))


class DriverEnd:
    """Pairs each Path with its description, whichever comes first, and tells the navigator."""

    def __init__(self, node: HostedNode, navigator: Navigator) -> None:
        self._node, self._navigator = node, navigator
        self._requests = node.create_publisher(DiagnosticStatus, "plan_request", QUEUE)
        self._described: dict[int, dict[str, str]] = {}  # by the id of a Path that is on its way
        self._held: tuple[CellPath, float] | None = None  # and when it stops waiting

    def on_info(self, message: DiagnosticStatus) -> None:
        values = values_of(message)
        try:
            info, goal_id = Info(message.message), int(values["goal"])
            if info is Info.ACCEPTED:
                self._navigator.accept(goal_id)
                return
            if info is Info.NO_PATH:
                error = NavigationError(Failure(values["code"]), values["reason"])
                self._navigator.on_plan(PlanResult(goal_id, error=error))
            if path_id := int(values["path"]):
                self._described = dict([*self._described.items(), (path_id, values)][-QUEUE:])
        except (KeyError, ValueError) as error:
            raise BadInput(f"it does not describe a plan: {error}") from None
        self.update()

    def on_path(self, message: Path) -> None:
        path = messages.read_cell_path(message)
        self._held = path, time.monotonic() + self._wait_for_description(path)
        if not len(path.points):  # whoever sent it, the robot stops now
            self._navigator.brake()
        self.update()

    def drop_path(self) -> None:
        self._held = None

    def update(self) -> None:
        """Hand over the Path that is held, if it has been described or has waited long enough."""
        if self._held:
            path, deadline = self._held
            if values := self._described.pop(path.id, None):
                self._held = None
                if len(path.points):
                    shaping, final = Shaping(values["shaping"]), values["final"] == "1"
                    path = replace(path, shaping=shaping, final=final, note=values["note"])
                    self._navigator.on_plan(PlanResult(int(values["goal"]), path))
            elif time.monotonic() >= deadline:
                self._held = None
                self._navigator.follow(path)

    def send_requests(self) -> None:
        while self._navigator.requests:
            request, goal, path = self._navigator.requests.popleft()
            level = DiagnosticStatus.OK
            self._requests.publish(
                diagnostic_message("driver", request, level, goal=goal, path=path)
            )

    def _wait_for_description(self, path: CellPath) -> float:
        """Our planner stamps every Path. If it is the only sender, a description must come."""
        node = self._node
        if not path.id or path.id in self._described:
            return 0.0
        ours, all_planners = (
            node.count_publishers(node.resolve_topic_name(topic))
            for topic in ("plan_info", "cell_path")
        )
        if not ours:
            return 0.0
        return INFO_WAIT if all_planners > ours else DISCOVERY_WAIT
