"""The `status` topic."""

from __future__ import annotations

import math
import time

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from gridpilot.failures import Failure
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters.messages import diagnostic_message, values_of
from gridpilot.ros.adapters.qos import LATCHED

LEVELS = {State.BLOCKED: DiagnosticStatus.WARN, State.FAILED: DiagnosticStatus.ERROR}
REPEAT_EVERY = {State.IDLE: 1.0, State.DRIVING: 0.5, State.BLOCKED: 0.5}  # s
CODES = {code.value: code for code in Failure}


def read_status(message: DiagnosticStatus) -> tuple[Snapshot, list[int]] | None:
    """The snapshot and the goals that were replaced; None if another kind of node sent it."""
    values = values_of(message)
    try:
        snapshot = Snapshot(
            State(message.message),
            values["reason"],
            float(values["remaining_m"]),
            CODES.get(values["code"]),
            int(values["goal"]),
            int(values["path"]),
        )
        return snapshot, [int(goal) for goal in values["replaced"].split()]
    except (KeyError, ValueError):
        return None


class StatusPublisher:
    """Says a snapshot when it changes, and repeats it unless it is an outcome.

    Whoever sends a goal takes the next outcome for its answer. So the end of the goal that it
    replaced is no message of its own, but an entry in `replaced` of the next.
    """

    def __init__(self, node: Node, name: str, logs_failures: bool = True) -> None:
        self._name, self._logger, self._logs_failures = name, node.get_logger(), logs_failures
        self._publisher = node.create_publisher(DiagnosticStatus, "status", LATCHED)
        self._said: Snapshot | None = None
        self._said_at = -math.inf
        self._replaced: list[int] = []

    @property
    def has_spoken(self) -> bool:
        return self._said is not None

    def on_outcome(self, outcome: Snapshot) -> None:
        if outcome.code is not Failure.REPLACED:
            self._say(outcome)
        elif outcome.goal:
            self._replaced.append(outcome.goal)

    def update(self, snapshot: Snapshot) -> None:
        said = self._said
        if snapshot.state in (State.PLANNING, State.WAITING):
            # These are too brief to report. A robot that was under way still counts as such.
            if not (said and said.active and self._is_due(said)):
                return
            snapshot = said._replace(goal=snapshot.goal, path=snapshot.path)
        if not said or _news(snapshot) != _news(said) or self._is_due(snapshot):
            self._say(snapshot)

    def _is_due(self, snapshot: Snapshot) -> bool:
        return time.monotonic() - self._said_at >= REPEAT_EVERY.get(snapshot.state, math.inf)

    def _say(self, snapshot: Snapshot) -> None:
        last, self._said, self._said_at = self._said, snapshot, time.monotonic()
        message = diagnostic_message(
            self._name,
            snapshot.state,
            LEVELS.get(snapshot.state, DiagnosticStatus.OK),
            reason=snapshot.reason,
            code=snapshot.code or "",
            remaining_m=f"{snapshot.remaining_m:.3f}",
            goal=snapshot.goal,
            path=snapshot.path,
            replaced=" ".join(map(str, self._replaced)),
        )
        self._replaced.clear()
        self._publisher.publish(message)
        is_new = not last or (snapshot.state, snapshot.code) != (last.state, last.code)
        if is_new and (self._logs_failures or snapshot.state is not State.FAILED):
            self._logger.info(": ".join(filter(None, (snapshot.state, snapshot.reason))))


def _news(snapshot: Snapshot) -> tuple:
    return snapshot.state, snapshot.code, snapshot.goal, snapshot.path
