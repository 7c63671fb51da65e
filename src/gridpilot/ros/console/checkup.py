"""Runs `doctor` for the page: at first, whenever the robot's problems change, and on request."""

from __future__ import annotations

import math
import time
from collections import deque
from typing import Any

from gridpilot.ros.console.client import ConsoleClient
from gridpilot.ros.tools.doctor import Doctor, Finding

LISTENING = 1.5  # s; the console's node has long been on the graph
MOST_EXAMINATIONS, SPAN = 5, 60.0  # in so many seconds, unless someone asks for more
UNWELL_PERIOD = 30.0  # s between two, for as long as the last has found a problem


class Checkup:
    """The doctor listens to odometry, scans and TF. That is costly, so it listens only briefly.

    Attributes:
        symptoms: anything whose change calls for a new examination; None while nobody watches.
    """

    def __init__(self, client: ConsoleClient) -> None:
        self.symptoms: object = None
        self._client = client
        self._findings: list[Finding] = []
        self._examined: object = None  # the symptoms at the last examination
        self._is_wanted = self._is_running = False
        self._ends = deque([-math.inf] * MOST_EXAMINATIONS, MOST_EXAMINATIONS)  # the last few
        client.repeat(self._serve)

    def report(self, status: Finding | None) -> dict[str, Any]:
        """Findings are withheld once the symptoms have changed, since they may be untrue by now."""
        is_current = self.symptoms is not None and self.symptoms == self._examined
        findings = [*self._findings, status] if status else self._findings
        return {
            "busy": self._is_running or self._is_wanted or not is_current,
            "at": self._ends[-1] if is_current else None,
            "findings": [each._asdict() for each in findings] if is_current else [],
        }

    def request(self) -> None:
        self._is_wanted = True

    def _is_due(self) -> bool:
        now = time.monotonic()
        is_unwell = any(each.advice for each in self._findings)
        return self.symptoms is not None and (
            self._is_wanted
            or (self.symptoms != self._examined and now - self._ends[0] > SPAN)
            or (is_unwell and now - self._ends[-1] > UNWELL_PERIOD)
        )

    def _serve(self) -> None:
        if self._client.closed.wait(0.25) or not self._is_due():
            return
        self._is_running, self._is_wanted, symptoms = True, False, self.symptoms
        doctor = Doctor(self._client)
        try:
            # The goal's status would soon be old, so `report` is given the present one.
            self._findings = [f for f in doctor.examine(LISTENING) if f.subject != "status"]
            self._examined = symptoms
        finally:
            self._ends.append(time.monotonic())
            self._is_running = False
            doctor.close()
