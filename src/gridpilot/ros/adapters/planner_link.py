"""The two ends of the link between the planner node and the driver node.

A Path has no field for its goal, or for how it may be driven. So the planner says that on
`plan_info`, naming the Path by its stamp, much as CameraInfo goes with an Image. A Path that
nothing describes is another planner's. The navigator's requests go back on `plan_request`.

SLAM runs in the driver. So a planner that wants to remember a real place names it on `plan_info`,
and after each loop closure the driver says on `plan_request` where all such places now are.

In one process the two ends hand each other the same messages by a call, which halves the time from
a goal to the first command. `cell_path` and `plan_request` are then published only for others.
"""

from __future__ import annotations

import itertools
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Path
from std_msgs.msg import Header

from gridpilot.errors import BadInput
from gridpilot.failures import Failure, NavigationError, TextEnum
from gridpilot.geometry import FARTHEST, Goal, Pose
from gridpilot.navigation.messages import PlanRequest, PlanResult, Request
from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.messages import diagnostic_message, values_of
from gridpilot.ros.adapters.qos import LATCHED

if TYPE_CHECKING:  # a tool reads these messages too, and need not load the navigator
    from gridpilot.localization.localizers import Anchor
    from gridpilot.navigation.navigator import Navigator
    from gridpilot.ros.adapters.node import HostedNode
QUEUE = 100
MOST_ANCHORS = 1000  # that the driver keeps, the latest
MAP_MOVED = "map_moved"  # the message on `plan_request` that holds their poses
INFO_WAIT = 0.2  # s that a Path waits for its description, if another planner may have sent it


class Info(TextEnum):
    ACCEPTED = "accepted"
    PATH = "path"
    NO_PATH = "no_path"
    ANCHOR = "anchor"


@dataclass
class RemoteAnchor:
    pose: Pose


def _pose_text(pose: Pose) -> str:
    return " ".join(repr(float(value)) for value in pose)


def _read_pose(text: str) -> Pose:
    """Raises ValueError."""
    x, y, yaw = map(float, text.split())
    if not abs(x) + abs(y) + abs(yaw) < FARTHEST:
        raise ValueError(f"{text} is no pose")
    return Pose(x, y, yaw)


def _target_values(target: Goal | None) -> dict[str, str]:
    """The entry that holds a goal: x, y and, if it has one, its heading."""
    numbers = (repr(float(value)) for value in target or () if value is not None)
    return {"target": " ".join(numbers)} if target else {}


def _read_target(values: dict[str, str]) -> Goal | None:
    """Raises ValueError."""
    if "target" not in values:
        return None
    x, y, *yaw = map(float, values["target"].split())
    return Goal(x, y, *yaw[:1])


def read_request(message: DiagnosticStatus) -> PlanRequest:
    values = values_of(message)
    try:
        ids = int(values["goal"]), int(values["path"])
        return PlanRequest(Request(message.message), *ids, _read_target(values))
    except (KeyError, ValueError) as error:
        raise BadInput(f"it is not a request: {error}") from None


class PlannerEnd:
    """`local` is the driver's end, if that is in this process."""

    def __init__(self, node: HostedNode, local: DriverEnd | None) -> None:
        self._local = local
        self._infos = node.create_publisher(DiagnosticStatus, "plan_info", QUEUE)
        self._paths = node.create_publisher(Path, "cell_path", LATCHED)
        self._anchors: WeakValueDictionary[str, RemoteAnchor] = WeakValueDictionary()
        self._anchor_ids = itertools.count(time.time_ns())  # a restarted planner's are new

    @property
    def has_driver(self) -> bool:
        return self._infos.get_subscription_count() > 0

    @property
    def has_listener(self) -> bool:
        return self._paths.get_subscription_count() > 0

    def anchor(self, place: Pose) -> Anchor:
        name = str(next(self._anchor_ids))
        anchor = self._anchors[name] = RemoteAnchor(place)
        self._send(Info.ANCHOR, anchor=name, pose=_pose_text(place))
        return anchor

    def on_map_moved(self, message: DiagnosticStatus) -> None:
        try:
            for name, text in values_of(message).items():
                if anchor := self._anchors.get(name):
                    anchor.pose = _read_pose(text)
        except ValueError as error:
            raise BadInput(f"it does not hold poses: {error}") from None

    def send_accepted(self, goal_id: int, target: Goal | None) -> None:
        self._send(Info.ACCEPTED, goal=goal_id, **_target_values(target))

    def send_path(self, goal_id: int, path: CellPath, header: Header) -> None:
        about = {"shaping": path.shaping, "final": int(path.final), "note": path.note}
        self._send(Info.PATH, goal=goal_id, path=path.id, **about)
        if self._local:
            self._local.on_local_path(replace(path, route=None))
        self._publish(messages.cell_path_message(header, path))

    def send_no_path(self, goal_id: int, error: NavigationError, header: Header | None) -> None:
        """With a `header`, an empty Path takes the place of the last one."""
        path_id = messages.nanoseconds(header.stamp) if header else 0
        if header:
            self._publish(Path(header=header))
        self._send(Info.NO_PATH, goal=goal_id, path=path_id, code=error.code, reason=error.reason)

    def _publish(self, path: Path) -> None:
        if self._local:
            self._local.ignore_path(messages.nanoseconds(path.header.stamp))
        self._paths.publish(path)

    def _send(self, info: Info, **values: object) -> None:
        send = self._local.on_local_info if self._local else self._infos.publish
        send(diagnostic_message("planner", info, DiagnosticStatus.OK, **values))


class DriverEnd:
    """Pairs each Path with its description, whichever comes first, and tells the navigator.

    `prepare` is called before a path is taken, and `step` after each message.

    Attributes:
        local: takes each request, for a planner in this process. It must not wait for a lock.
    """

    def __init__(
        self,
        node: HostedNode,
        navigator: Navigator,
        prepare: Callable[[], None],
        step: Callable[[], None],
    ) -> None:
        self.local: Callable[[DiagnosticStatus], None] | None = None
        self._node, self._navigator, self._prepare, self._step = node, navigator, prepare, step
        self._local_ids: deque[int] = deque(maxlen=QUEUE)  # of Paths that are to be ignored
        self._requests = node.create_publisher(DiagnosticStatus, "plan_request", QUEUE)
        self._described: dict[int, dict[str, str]] = {}  # by the id of a Path that is on its way
        self._held: tuple[CellPath, float] | None = None  # and when it stops waiting
        self._anchors: dict[str, Anchor] = {}  # the planner's, by name
        self._map_moves = 0
        # Volatile, so that a restarted driver never hears of a goal from before its time.
        node.subscribe(DiagnosticStatus, "plan_info", self._on_info, QUEUE)
        node.subscribe(Path, "cell_path", self._on_path, 10)

    def on_local_info(self, message: DiagnosticStatus) -> None:
        self._node.locked(self._on_info)(message)

    def on_local_path(self, path: CellPath) -> None:
        self._node.locked(self._take_path)(path)

    def ignore_path(self, path_id: int) -> None:
        """The planner in this process is about to publish what it has told us directly."""
        with self._node.lock:
            self._local_ids.append(path_id)

    def _on_info(self, message: DiagnosticStatus) -> None:
        self._read_info(message)
        self._step()

    def _read_info(self, message: DiagnosticStatus) -> None:
        values = values_of(message)
        try:
            if (info := Info(message.message)) is Info.ANCHOR:
                self._keep_anchor(values["anchor"], _read_pose(values["pose"]))
                return
            goal_id = int(values["goal"])
            if info is Info.ACCEPTED:
                self._navigator.accept(goal_id, _read_target(values))
                return
            if info is Info.NO_PATH:
                error = NavigationError(Failure(values["code"]), values["reason"])
                self._navigator.on_plan(PlanResult(goal_id, error=error))
            if path_id := int(values["path"]):
                self._described = dict([*self._described.items(), (path_id, values)][-QUEUE:])
        except (KeyError, ValueError) as error:
            raise BadInput(f"it does not describe a plan: {error}") from None

    def _on_path(self, message: Path) -> None:
        if (path_id := messages.nanoseconds(message.header.stamp)) in self._local_ids:
            self._local_ids.remove(path_id)
        else:
            self._take_path(messages.read_cell_path(message))

    def _take_path(self, path: CellPath) -> None:
        self._held = path, time.monotonic() + self._wait_for_description(path)
        if len(path.points):
            self._prepare()
        else:  # whoever sent it, the robot stops now
            self._navigator.brake()
        self._step()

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
        if (moves := self._navigator.perception.map_moves) != self._map_moves:
            self._map_moves = moves
            poses = {name: _pose_text(anchor.pose) for name, anchor in self._anchors.items()}
            self._send(MAP_MOVED, **poses)
        while self._navigator.requests:
            request, goal, path, target = self._navigator.requests.popleft()
            self._send(request, goal=goal, path=path, **_target_values(target))

    def _send(self, request: str, **values: object) -> None:
        message = diagnostic_message("driver", request, DiagnosticStatus.OK, **values)
        if self.local:
            self.local(message)
        self._requests.publish(message)

    def _keep_anchor(self, name: str, place: Pose) -> None:
        self._anchors[name] = self._navigator.perception.anchor(place)
        if len(self._anchors) > MOST_ANCHORS:
            del self._anchors[next(iter(self._anchors))]

    def _wait_for_description(self, path: CellPath) -> float:
        """Our planner stamps every Path. If it is the only sender, a description must come."""
        node = self._node
        if self.local or not path.id or path.id in self._described:
            return 0.0
        ours, all_planners = (
            node.count_publishers(node.resolve_topic_name(topic))
            for topic in ("plan_info", "cell_path")
        )
        if not ours:
            return 0.0
        return INFO_WAIT if all_planners > ours else DISCOVERY_WAIT
