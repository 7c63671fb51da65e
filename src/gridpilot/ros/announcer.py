"""The driver's voice on `status`."""

from __future__ import annotations

import math
import time

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Path
from rclpy.node import Node

from gridpilot.navigation.driver import Driver
from gridpilot.navigation.status import Status
from gridpilot.ros.messages import nanoseconds
from gridpilot.ros.process import LATCHED, Process
from gridpilot.ros.protocol import Bulletin, read_label, read_status, status_message

REPEAT_EVERY = {"idle": 1.0, "driving": 0.5, "blocked": 0.5}  # s; an outcome is said once
WAIT_FOR_REASON = 0.2  # s that the planner's reason may lag behind its empty path


class Announcer:
    """Publishes the driver's status when it changes, joined with what the planner had to say.

    So the last message on `status` is always the whole story: a goal that the planner could
    not reach ends as `failed` with the planner's reason, not as an empty path.

    Attributes:
        goal: the id of the goal that the status is about.
    """

    def __init__(self, process: Process, node: Node, driver: Driver) -> None:
        self.goal = self._path = 0
        self._driver, self._logger = driver, node.get_logger()
        self._publisher = node.create_publisher(DiagnosticStatus, "status", LATCHED)
        self._planner: Bulletin | None = None
        self._stopped_at: float | None = None
        self._said: tuple[int, str, str] | None = None
        self._said_at = -math.inf
        self._logged: tuple[str, str] | None = None
        process.events.subscribe(node, DiagnosticStatus, "status", self._listen, 20)
        process.chores.append(self.update)

    def begin(self, path: Path) -> None:
        """Speak of this path from now on."""
        self.goal, self._path = read_label(path).goal, nanoseconds(path.header.stamp)
        self._said, self._stopped_at = None, None if path.poses else time.monotonic()

    def insist(self) -> None:
        """Say the driver's own status next, even if it has been said."""
        self._said = self._stopped_at = None

    def update(self) -> None:
        status, now = self._status(), time.monotonic()
        if status is None:
            return
        news = self.goal, status.state, status.reason
        if news == self._said and now - self._said_at < REPEAT_EVERY.get(status.state, math.inf):
            return
        self._said, self._said_at = news, now
        self._publisher.publish(status_message(Bulletin("driver", self.goal, status, self._path)))
        if news[1:] != self._logged:
            self._logged = news[1:]
            self._logger.info(": ".join(filter(None, news[1:])))

    def _status(self) -> Status | None:
        own = self._driver.status
        told = self._planner.status if self._planner and self._planner.goal == self.goal else None
        if self._stopped_at is None:
            if told and told.state == "driving" and not own.reason:
                return Status(own.state, told.reason, own.remaining_m)
            return own
        if told and told.state != "driving":
            return told
        return Status() if time.monotonic() - self._stopped_at > WAIT_FOR_REASON else None

    def _listen(self, message: DiagnosticStatus) -> None:
        if message.name == "planner":
            self._planner = read_status(message)
            self.update()
