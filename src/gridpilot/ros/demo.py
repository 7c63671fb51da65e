"""The four nodes in one process, sent to a goal and watched."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from numpy.typing import NDArray

from gridpilot.cli.options import settings_from
from gridpilot.exploring.settings import ExploreSettings, aims_for
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Grid
from gridpilot.navigation.status import ARRIVED, CANCELLED, IDLE, Status
from gridpilot.ros import messages, protocol
from gridpilot.ros.isolation import REMAPPINGS, loopback_environment
from gridpilot.ros.process import LATCHED_QUEUE, Process
from gridpilot.ros.simulator_node import SimulatorNode
from gridpilot.ros.stack import add_stack
from gridpilot.sensing.mapper import known_part
from gridpilot.sim.report import Report

Show = Callable[[Grid, Pose, NDArray[np.float64], str], None]
SHOW_SECONDS = 10.0  # about how long a drive is made to last, unless a speed is given


class Demo:
    """The nodes talk over DDS, on this computer only, in a namespace of their own."""

    def __init__(
        self,
        parameters: Mapping[str, Any],
        speed: float | None,
        base: Callable[[Process], Any] = SimulatorNode,
    ) -> None:
        os.environ.update(loopback_environment())
        self.namespace = f"/demo_{os.getpid()}"
        remaps = [word for old, new in REMAPPINGS for word in ("-r", f"{old}:={new}")]
        self._process = process = Process(
            ["--ros-args", "--log-level", "error", *remaps],
            self.namespace,
            {**parameters, "use_sim_time": True},
        )
        self._base = base(process)
        self.scenario = self._base.scenario
        wishes = settings_from(ExploreSettings, parameters)
        if parameters.get("unknown"):
            process.parameters |= asdict(aims_for(wishes, self.scenario.grid, self.scenario.goal))
        self._goal = self.scenario.goal or Goal(*self.scenario.start)
        self._navigation = add_stack(process)
        self._navigation.driver.locator.place(self.scenario.start)
        self._speed = speed
        self._status = Status()
        self._log: list[tuple[float, ...]] = []
        self._sent_at = 0.0
        node = process.node("demo")
        self._goals = node.create_publisher(PoseStamped, "goal_pose", 1)
        process.events.subscribe(node, DiagnosticStatus, "status", self._on_status, LATCHED_QUEUE)
        self._base.on_step.append(self._record)
        process.chores.append(self._send_goal)

    @property
    def built_map(self) -> Grid | None:
        return self._navigation.inputs.grid if self._navigation.driver.settings.unknown else None

    def run(self, show: Show, add_frame: Callable[[Grid | None, int], None]) -> Report:
        """Drive until the robot has arrived or given up, or until a signal."""

        def watch() -> None:
            self._show(show)
            add_frame(self.built_map, len(self._log))

        self._process.run(watch)
        watch()
        status, world = self._status, self._base.simulator
        if status.active or status.state == IDLE:
            status = Status(CANCELLED, "interrupted")
        log = self._log or [(0.0, *world.pose, 0.0)]
        arrived, goal = status.state == ARRIVED, self._goal
        return Report(arrived, status.reason, goal, world.contacts, world.min_clearance, log)

    def _send_goal(self) -> None:
        inputs = self._navigation.inputs
        if not self._sent_at and inputs.grid and self._goals.get_subscription_count():
            self._sent_at = time.monotonic()
            self._goals.publish(messages.pose_message(inputs.header(), *self._goal))

    def _on_status(self, message: DiagnosticStatus) -> None:
        sender, _, status, _ = protocol.read_status(message)
        if sender != "driver" or not self._process.running:
            return
        self._status = status
        if status.active:
            # Long enough to watch; faster for a long way, and for one that grows as it is found.
            left = max(SHOW_SECONDS - (time.monotonic() - self._sent_at), 2.0)
            needed = status.remaining_m / self.scenario.robot.max_speed / left
            self._base.speed = self._speed or max(self._base.speed, needed)

    def _record(self) -> None:
        world = self._base.simulator
        if self._status.state == IDLE:
            self._log.clear()
        self._log.append((world.time, *world.pose, world.velocity.speed))
        if self._status.state != IDLE and not self._status.active and world.velocity.speed < 1e-4:
            self._process.stop()

    def _show(self, show: Show) -> None:
        with self._process.lock:
            grid, plan = self._navigation.inputs.grid, self._navigation.driver.plan
            pose, status = self._base.simulator.pose, self._status
            seconds = self._log[-1][0] - self._log[0][0] if self._log else 0.0
        caption = f"{status.state}, {seconds:.1f} s"
        if status.active:
            caption += f", {status.remaining_m:.1f} m to go, at {self._base.speed:.1f}x real time"
        if grid and status.state != IDLE:
            grid = known_part(grid) if self.built_map else grid
            show(grid, pose, np.array([self._goal[:2]]) if plan is None else plan[:, :2], caption)
