"""Gazebo in the place of the built-in simulator, for `gridpilot demo --gazebo`."""

from __future__ import annotations

import atexit
import dataclasses
import importlib.util
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.geometry import STILL
from gridpilot.grid.clearance import Clearance
from gridpilot.ros.adapters.messages import read_pose, read_twist
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.process import Process
from gridpilot.ros.settings import MapSource, PaceSettings
from gridpilot.sim.gazebo import server
from gridpilot.sim.scenario import Scenario, load_scenario
from gridpilot.sim.settings import ScenarioSettings, SimSettings

START_UP = 120.0  # s that Gazebo may take; its first start compiles shaders
RELEASE = 0.1  # s without a touch after which a contact has ended


class Truth:
    """What Gazebo's own pose and contact sensor say. The nodes hear neither."""

    def __init__(self, scenario: Scenario) -> None:
        self.time, self.pose, self.velocity = 0.0, scenario.start, STILL
        self.contacts, self.min_clearance = 0, math.inf
        self._walls, self._radius = Clearance(scenario.grid), scenario.robot.radius
        self._touched_at = -math.inf

    def on_pose(self, message: Any) -> None:
        self.time = message.header.stamp.sec + message.header.stamp.nsec / 1e9
        self.pose, self.velocity = read_pose(message.pose), read_twist(message.twist)
        gap = self._walls.at(self.pose.x, self.pose.y, self._radius + 5) - self._radius
        self.min_clearance = min(self.min_clearance, max(gap, 0.0))

    def on_contact(self, _: Any) -> None:
        self.contacts += self.time - self._touched_at > RELEASE
        self._touched_at = self.time


class GazeboNode(HostedNode):
    """Starts Gazebo and the bridge, and returns once the robot is there. Raises GridpilotError.

    Attributes:
        on_step: called with each true pose, under the lock.
    """

    def __init__(self, process: Process) -> None:
        if not (importlib.util.find_spec("gz") and importlib.util.find_spec("gz.transport14")):
            raise BadInput("Gazebo's Python bindings are missing; `make gazebo` installs them")
        from gridpilot.ros.adapters.gazebo_bridge import Bridge

        super().__init__(process, "gazebo", role="simulator_node")
        settings = self.settings
        settings.live.clear()
        flaws = settings[SimSettings]
        if dataclasses.replace(flaws, drift=0.0, lidar=False) != SimSettings():
            raise BadInput("of the simulator's settings, Gazebo takes only drift")
        self.scenario = load_scenario(settings[MapSource].map, settings[ScenarioSettings])
        self.speed = settings[PaceSettings].speed
        self.simulator = Truth(self.scenario)
        self.on_step: list[Callable[[], None]] = []
        os.environ.update(server.gazebo_environment())
        self._folder = tempfile.TemporaryDirectory(prefix="gridpilot_")
        commands = server.commands(
            Path(self._folder.name), self.scenario, self.speed, flaws.drift, server.has_screen()
        )
        # Gazebo's own output goes to stderr, and Ctrl-C to us alone.
        self._children = [
            subprocess.Popen(each, stdout=2, start_new_session=True) for each in commands
        ]
        atexit.register(self._end_gazebo)
        bridge = Bridge(self)
        bridge.listen("gz.msgs.Odometry", "/true_pose", self._on_pose)
        bridge.listen("gz.msgs.Contacts", "/contacts", self.simulator.on_contact)
        deadline = time.monotonic() + START_UP
        while not {"/odom", "/scan", "/true_pose"} <= bridge.heard:
            if trouble := self._trouble():
                raise GridpilotError(trouble)
            if time.monotonic() > deadline:
                raise GridpilotError("Gazebo did not start")
            time.sleep(0.05)
        self.start()

    def _on_pose(self, message: Any) -> None:
        self.simulator.on_pose(message)
        for listener in self.on_step:
            listener()

    def _trouble(self) -> str:
        if (status := self._children[0].poll()) is None:
            return ""
        hint = "its lidar needs OpenGL (on Debian and Ubuntu: libegl1 libegl-mesa0 libgl1-mesa-dri)"
        return f"Gazebo ended with status {status}" + (
            "" if self.simulator.time > 5 else f"; {hint}"
        )

    def on_tick(self) -> None:
        if trouble := self._trouble():
            self.process.stop(GridpilotError(trouble))

    def _end_gazebo(self) -> None:
        for child in self._children:
            child.kill()
            child.wait()
        self._folder.cleanup()
