"""The four nodes in one process, sent to a goal and watched."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped

from gridpilot.failures import Failure
from gridpilot.geometry import Goal, Points, Pose
from gridpilot.grid.grid import Grid
from gridpilot.grid.resample import known_part
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.process import Process
from gridpilot.ros.nodes.simulator import SimulatorNode
from gridpilot.ros.nodes.stack import add_stack
from gridpilot.ros.tools.isolation import REMAPPINGS, loopback_environment, remap_arguments
from gridpilot.sim.cap import Cap, cap_of
from gridpilot.sim.pace import pace_of
from gridpilot.sim.report import Report, verdict

Show = Callable[[Grid, Pose, Points, str, list[complex]], None]
SHOW_SECONDS = 10.0  # about how long a drive is made to last, unless a speed is given
NOT_BEGUN = State.IDLE, State.PLANNING, State.WAITING
STANDING = 1e-4  # m/s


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
        self.ros_args = ["--ros-args", "--log-level", "error", *remap_arguments(REMAPPINGS)]
        self.ros_args += ["-p", "use_sim_time:=true"]
        self._process = process = Process(
            self.ros_args, self.namespace, {**parameters, "use_sim_time": True}
        )
        self._base = base(process)
        self.scenario = scenario = self._base.scenario
        process.parameters |= asdict(self._mission(MissionSettings.from_values(parameters)))
        self._goal = scenario.goal or Goal(*scenario.start)
        self._driver = add_stack(process)
        self._navigator = self._driver.navigator
        if scenario.initial_pose:
            self._navigator.localization.place(scenario.initial_pose)
        self._speed = speed
        self._log: list[tuple[float, ...]] = []
        self._caps: list[Cap] = []
        self._sent_at = 0.0
        self._goals = self._base.create_publisher(PoseStamped, "goal_pose", 1)
        self._base.on_step.append(self._record)

    @property
    def built_map(self) -> Grid | None:
        return self._driver.inputs.grid if self._navigator.settings.unknown else None

    def run(self, show: Show, add_frame: Callable[[Grid | None, int], None]) -> Report:
        """Drive until the robot has arrived or given up, or until a signal."""

        def watch() -> None:
            self._send_goal()
            self._show(show)
            add_frame(self.built_map, len(self._log))

        self._process.run(watch)
        watch()
        status, world = self._navigator.snapshot, self._base.simulator
        arrived, reason = verdict(self._navigator, world.pose)
        if status == Snapshot() or status.code is Failure.SHUT_DOWN:
            reason = "interrupted"
        log = self._log or [(0.0, *world.pose, 0.0)]
        pace = pace_of(log, self._caps, self._navigator)
        return Report(arrived, reason, self._goal, world.contacts, world.min_clearance, log, pace)

    def _mission(self, asked: MissionSettings) -> MissionSettings:
        return asked.for_simulation(self.scenario.grid, self.scenario.goal)

    def _send_goal(self) -> None:
        inputs = self._driver.inputs
        is_ready = self._process.running and inputs.grid and self._goals.get_subscription_count()
        if is_ready and not self._sent_at:
            self._sent_at = time.monotonic()
            self._goals.publish(messages.pose_message(inputs.header(), *self._goal))

    def _record(self) -> None:
        world, status = self._base.simulator, self._navigator.snapshot
        if status.state in NOT_BEGUN and not status.code and len(self._log) < 2:
            self._log.clear()
            self._caps.clear()
        self._log_step()
        if status.active and self._speed:
            self._base.speed = self._speed
        elif status.active:
            # Long enough to watch; faster for a long way, and for one that grows as it is found.
            left = max(SHOW_SECONDS - (time.monotonic() - self._sent_at), 2.0)
            needed = status.remaining_m / self.scenario.robot.max_speed / left
            self._base.speed = max(self._base.speed, needed)
        elif status != Snapshot() and world.velocity.speed < STANDING:
            self._process.stop()

    def _log_step(self) -> None:
        world = self._base.simulator
        self._caps.append(cap_of(self._navigator))
        self._log.append((world.time, *world.pose, world.velocity.speed))

    def _caption(self, status: Snapshot) -> str:
        """Empty while there is nothing to show. Call it under the base's lock."""
        if status.state in NOT_BEGUN:
            return ""
        seconds = self._log[-1][0] - self._log[0][0] if self._log else 0.0
        caption = f"{status.state}, {seconds:.1f} s"
        if status.active:
            caption += f", {status.remaining_m:.1f} m to go, at {self._base.speed:.1f}x real time"
        return caption

    def _show(self, show: Show) -> None:
        grid, status = self._driver.inputs.grid, self._navigator.snapshot
        with self._base.lock:
            pose, crowd = self._base.simulator.pose, self._base.simulator.crowd
            people = [person.place for person in crowd.people] if crowd else []
            caption = self._caption(status)
        if not (grid and caption):
            return
        trajectory, goal = self._navigator.trajectory, self._navigator.target or self._goal
        ahead = trajectory.poses(pose.yaw)[:, :2] if trajectory else np.array([goal[:2]])
        show(
            known_part(grid) if self.built_map else self.scenario.world or grid,
            pose,
            ahead,
            caption,
            people,
        )
