"""Gathers what `doctor` judges by: the graph, the robot's messages, and the driver's own report."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rcl_interfaces.srv import GetParameters
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from gridpilot.failures import Failure
from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.ros.adapters import input_report, messages
from gridpilot.ros.adapters.qos import LATCHED, LATCHED_QUEUE, SENSOR
from gridpilot.ros.adapters.status import CODES
from gridpilot.ros.adapters.tf import TransformListener
from gridpilot.ros.tools.session import Session

HEARD = (
    ("map", OccupancyGrid, LATCHED),
    ("map", OccupancyGrid, 1),
    ("odom", Odometry, SENSOR),
    ("scan", LaserScan, SENSOR),
    ("start_pose", PoseStamped, LATCHED),
    ("map_to_odom", TransformStamped, LATCHED),
    ("pose_status", DiagnosticStatus, LATCHED),
    ("status", DiagnosticStatus, LATCHED_QUEUE),
    ("/clock", Clock, SENSOR),
    ("clock", Clock, SENSOR),
)


class Verdict(NamedTuple):
    """What the driver says of one of its inputs. No code means that it is sound."""

    topic: str
    text: str
    code: Failure | None


def read_verdicts(report: DiagnosticArray) -> dict[str, Verdict]:
    """By the name of the input."""
    verdicts = {}
    for status in report.status:
        values = messages.values_of(status)
        verdicts[status.name] = Verdict(values["topic"], status.message, CODES.get(values["code"]))
    return verdicts


class Survey:
    """Only listens and asks: it publishes nothing. Topics have the names that the driver uses.

    Attributes:
        verdicts: the driver's, by the name of the input; empty if no driver has reported.
        messages: the latest on each topic, by its full name.
    """

    def __init__(self, session: Session) -> None:
        self.node, self.wait, self._service = session.node, session.wait, session.service
        self.verdicts: dict[str, Verdict] = {}
        self.messages: dict[str, Any] = {}
        self._subscribed: set[tuple[str, int]] = set()
        self._subscriptions: list[Any] = []
        self._is_open = True
        self.tf = TransformListener(self.node, self._listen_to, self._listen_to)
        self._listen_to(DiagnosticArray, input_report.TOPIC, self._on_report, 1)
        # Never used, but a Discovery Server shows a plain client the planner only with this.
        self._goals = self.node.create_publisher(PoseStamped, "goal_pose", 1)
        self._subscribe()

    def listen(self, seconds: float) -> None:
        """Listen for `seconds`, and for longer if a driver has yet to report."""
        self.wait(lambda: False, seconds)
        self.wait(lambda: self.verdicts or "driver" not in self.our_nodes(), DISCOVERY_WAIT)

    def close(self) -> None:
        """Stop listening, for a session that lives on."""
        self._is_open = False
        self.node.destroy_publisher(self._goals)
        while self._subscriptions:
            self.node.destroy_subscription(self._subscriptions.pop())

    def name(self, topic: str) -> str:
        verdict = self.verdicts.get(topic)
        return verdict.topic if verdict else self.node.resolve_topic_name(topic)

    def heard(self, topic: str) -> Any:
        return self.messages.get(self.name(topic))

    def senders(self, topic: str) -> list[Any]:
        return self.node.get_publishers_info_by_topic(self.name(topic))

    def listeners(self, topic: str) -> list[Any]:
        found = self.node.get_subscriptions_info_by_topic(self.name(topic))
        return [each for each in found if each.node_name != self.node.get_name()]

    def our_nodes(self) -> dict[str, Any]:
        """Our nodes by role, known by what they do, since they may have been renamed."""
        speakers = {(each.node_namespace, each.node_name) for each in self.senders("status")}
        candidates = {
            "planner": self.listeners("goal_pose"),
            "driver": self.senders(input_report.TOPIC),
        }
        drivers = {(each.node_namespace, each.node_name) for each in candidates["driver"]}
        return {
            role: each
            for role, among in (("planner", speakers - drivers), ("driver", drivers))
            for each in candidates[role]
            if (each.node_namespace, each.node_name) in among
        }

    def parameter(self, role: str, name: str) -> Any:
        """A node's parameter as a ParameterValue, or None."""
        if not (node := self.our_nodes().get(role)):
            return None
        service = f"{node.node_namespace.rstrip('/')}/{node.node_name}/get_parameters"
        client = self._service(GetParameters, service)
        self.wait(client.service_is_ready, 2)
        reply = client.call_async(GetParameters.Request(names=[name]))
        if not self.wait(reply.done, 2):
            client.remove_pending_request(reply)
            return None
        return next(iter(reply.result().values), None)

    def elsewhere(self, *kinds: str) -> str:
        """A hint at topics of these types under other names."""
        names = [
            name
            for name, types in self.node.get_topic_names_and_types()
            if set(types) & set(kinds)
            and (self.node.count_publishers(name) or name.endswith("cmd_vel"))
        ]
        return f" Topics of that type: {', '.join(names[:5])}." if names else ""

    def _listen_to(self, kind: type, topic: str, callback: Callable, qos: Any) -> None:
        if self._is_open:
            self._subscriptions.append(self.node.create_subscription(kind, topic, callback, qos))

    def _subscribe(self) -> None:
        for row, (topic, kind, qos) in enumerate(HEARD):
            if (key := (self.name(topic), row)) not in self._subscribed:
                self._subscribed.add(key)
                self._listen_to(kind, key[0], self._keeper(key[0]), qos)

    def _keeper(self, name: str) -> Any:
        def keep(message: Any) -> None:
            self.messages[name] = message
            if name == self.name("odom"):
                self.tf.on_odometry(*messages.frames_of(message))

        return keep

    def _on_report(self, report: DiagnosticArray) -> None:
        self.verdicts = read_verdicts(report)
        self._subscribe()
