"""Keeps every page up to date with the robot."""

from __future__ import annotations

import time
from typing import Any

from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters.mask_files import KEEPOUT, SPEED
from gridpilot.ros.console.checkup import Checkup
from gridpilot.ros.console.client import ConsoleClient
from gridpilot.ros.console.joystick import Joystick
from gridpilot.ros.console.problems import PAGE_REASONS, PAGE_REMEDIES, Problem, find_problems
from gridpilot.ros.console.robot_view import RobotView
from gridpilot.ros.console.stop import Stop
from gridpilot.ros.tools.doctor import Finding, status_finding
from gridpilot.web.scene import Scene
from gridpilot.web.viewer import Viewer

JUMP = 1.0  # m, beyond what it can drive in a second, after which the trail begins afresh
HAS_NO_GOAL = State.IDLE, State.CANCELLED


class Display:
    """The messages are `clock`, `scene`, `robot` and `doctor`. Each is sent when it changes."""

    def __init__(
        self,
        client: ConsoleClient,
        robot: RobotView,
        stop: Stop,
        joystick: Joystick,
        checkup: Checkup,
    ) -> None:
        self.scene = Scene()
        self._client, self._robot = client, robot
        self._stop, self._joystick, self._checkup = stop, joystick, checkup
        self._sent: dict[Viewer, dict[str, Any]] = {}  # by the name of the message
        self._shown: dict[str, Any] = {}  # the scene's parts
        self._goal = 0

    @property
    def viewers(self) -> list[Viewer]:
        return list(self._sent)

    def watch(self, viewer: Viewer) -> None:
        self._sent[viewer] = {}
        viewer.on_leave(lambda: self._sent.pop(viewer, None))
        viewer.send("clock", read_clock)
        self.scene.watch(viewer)

    def tick(self) -> None:
        """Call always from the same thread."""
        self._update_scene()
        if not self._sent:
            self._checkup.symptoms = None
            return
        problems = find_problems(self._robot, self._client)
        kinds = [each.kind for each in problems]
        is_settled = "looking" not in kinds and not self._robot.is_new
        self._checkup.symptoms = kinds if is_settled else None
        summary, findings = self._summary(problems), self._checkup.report(self._status_finding())
        holder = self._joystick.holder
        for viewer, sent in list(self._sent.items()):
            viewer.send("clock", read_clock)
            own = {**summary, "joystickTaken": holder not in (None, viewer)}
            for name, message in (("robot", own), ("doctor", findings)):
                if message != sent.get(name):
                    sent[name] = message
                    viewer.send(name, message)

    def _summary(self, problems: list[Problem]) -> dict[str, Any]:
        summary = {
            "namespace": self._client.node.get_namespace(),
            "driver": False,
            "map": self._robot.grid is not None,
            "problems": [each._asdict() for each in problems],
            "stop": self._stop.report,
        }
        if not (state := self._robot.state):
            return summary
        return summary | {
            "driver": True,
            "paused": state.is_paused,
            "mapping": state.is_mapping,
            "advice": status_finding(state.snapshot, PAGE_REMEDIES).advice,
            "radius": state.radius,
            "maxSpeed": state.max_speed,
            "maxTurnRate": state.max_turn_rate,
            "holonomic": state.is_holonomic,
        }

    def _status_finding(self) -> Finding | None:
        return (
            status_finding(state.snapshot, PAGE_REMEDIES) if (state := self._robot.state) else None
        )

    def _update_scene(self) -> None:
        """What is not live is taken away. Only the map and the masks stay."""
        robot, masks = self._robot, self._robot.masks
        state, pose = (robot.state, robot.pose) if self._sent else (None, None)
        status = state.snapshot if state else Snapshot()
        parts = {
            "map": robot.grid,
            "keepout": masks.get(KEEPOUT),
            "speed": masks.get(SPEED),
            "robot": pose,
            "radius": state and state.radius,
            "sure": state and not state.doubt,
            "covariance": state.covariance if state and pose else None,
            "scan": robot.scan if pose else None,
            "obstacles": robot.obstacles if state else None,
            "path": robot.path if status.state in (State.DRIVING, State.BLOCKED) else None,
            "goal": state.goal if state and status.state not in HAS_NO_GOAL else None,
            "status": state
            and status._replace(reason=PAGE_REASONS.get(status.code, status.reason)),
        }
        last, self._shown = self._shown, parts
        self.scene.update(**{k: part for k, part in parts.items() if part is not last.get(k)})
        before = last.get("robot")
        is_on_track = state and pose and before and pose.distance(before) < JUMP + state.max_speed
        if not is_on_track or (status.active and status.goal != self._goal):
            self.scene.clear_trail()
        self._goal = status.goal
        if pose:
            self.scene.extend_trail(pose)


def read_clock() -> dict[str, float]:
    return {"clock": time.monotonic()}
