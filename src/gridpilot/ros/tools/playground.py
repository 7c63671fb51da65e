"""`demo --web`: the four nodes, left running for whatever the web console asks of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from gridpilot.grid.grid import Grid
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.snapshot import Snapshot
from gridpilot.ros.adapters.process import Process
from gridpilot.ros.tools.demo import STANDING, Demo, Show
from gridpilot.sim.report import Report

MOST_STEPS = 100_000  # in the log: about half an hour of driving


class Playground(Demo):
    """Runs until a signal. It sets off for the scenario's goal, so that the page opens on a drive.

    The log leaves out the time in which the robot has nothing to do, and ends when it is full.
    """

    def __init__(
        self, parameters: Mapping[str, Any], speed: float | None, base: Callable[[Process], Any]
    ) -> None:
        speed = speed or 1.0
        super().__init__({"lidar": True, **parameters, "speed": speed}, speed, base)
        self._has_errand = bool(self.scenario.goal or parameters.get("explore"))
        self._driven = self._busy = self._stepped_at = 0.0  # m, s, and when

    def run(self, show: Show, add_frame: Callable[[Grid | None, int], None]) -> Report:
        """The report has the outcome of the last goal, and the distance and time of them all."""
        framed = -1

        def add_new_frame(built: Grid | None, steps: int) -> None:
            nonlocal framed
            if steps != framed:
                add_frame(built, framed := steps)

        report = super().run(show, add_new_frame)
        has_had_goal = self._navigator.snapshot != Snapshot()
        totals = {"distance_m": round(self._driven, 4), "time_s": round(self._busy, 3)}
        reason = report.reason if has_had_goal else "no goal was given"
        # The joystick may have moved the robot since, so its distance from the goal says nothing.
        return replace(report, reason=reason, goal=None, extra={**report.extra, **totals})

    def _mission(self, asked: MissionSettings) -> MissionSettings:
        """With no goal, a plain demo explores. Here that is left to the page."""
        return replace(super()._mission(asked), explore=asked.explore)

    def _send_goal(self) -> None:
        if self._has_errand and self._navigator.snapshot == Snapshot():
            super()._send_goal()

    def _record(self) -> None:
        world = self._base.simulator
        elapsed, self._stepped_at = world.time - self._stepped_at, world.time
        if self._navigator.snapshot.active or self._is_moving:
            self._driven += world.velocity.speed * elapsed
            self._busy += elapsed
            if len(self._log) < MOST_STEPS:
                self._log_step()

    @property
    def _is_moving(self) -> bool:
        return max(map(abs, self._base.simulator.velocity)) > STANDING

    def _caption(self, status: Snapshot) -> str:
        caption = f"{status.state}{f' ({status.reason})' if status.reason else ''}"
        if not self._process.running:
            return caption
        if status.active:
            return f"{caption}, {status.remaining_m:.1f} m to go. Ctrl-C ends the demo."
        return f"{caption}. Give a goal in the page. Ctrl-C ends the demo."
