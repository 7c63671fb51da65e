"""Gazebo in the place of the built-in simulator, for `gridpilot demo --gazebo`."""

from __future__ import annotations

import importlib.util
import time
from collections.abc import Callable
from typing import Any

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.ros.adapters.messages import read_pose, read_twist
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.process import Process
from gridpilot.ros.settings import MapSource, PaceSettings
from gridpilot.sim.gazebo.server import Server
from gridpilot.sim.gazebo.truth import Truth
from gridpilot.sim.scenario import load_scenario, with_world
from gridpilot.sim.settings import ScenarioSettings, SimSettings, WorldSettings

START_UP = 120.0  # s that Gazebo may take; its first start compiles shaders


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
        flaws, truth = settings[SimSettings], settings[WorldSettings]
        plain = SimSettings(seed=flaws.seed, drift=flaws.drift, lidar=flaws.lidar)
        if flaws != plain or truth.glass:
            taken = "drift, world, disturb, seed and initial_pose"
            raise BadInput(f"of the simulator's settings, Gazebo takes only {taken}")
        chosen = settings[ScenarioSettings]
        self.scenario = with_world(load_scenario(settings[MapSource].map, chosen), truth, chosen)
        self.speed = settings[PaceSettings].speed
        self.simulator = Truth(self.scenario)
        self.on_step: list[Callable[[], None]] = []
        self._server = Server(self.scenario, self.speed, flaws.drift)
        bridge = Bridge(self)
        bridge.listen("gz.msgs.Odometry", "/true_pose", self._on_pose)
        bridge.listen("gz.msgs.Contacts", "/contacts", lambda _: self.simulator.on_contact())
        deadline = time.monotonic() + START_UP
        while not {"/odom", "/scan", "/true_pose"} <= bridge.heard:
            if error := self._server.failure(self.simulator.time):
                raise error
            if time.monotonic() > deadline:
                raise GridpilotError("Gazebo did not start")
            time.sleep(0.05)
        self.start()

    def on_tick(self) -> None:
        if error := self._server.failure(self.simulator.time):
            self.process.stop(error)

    def _on_pose(self, message: Any) -> None:
        seconds = message.header.stamp.sec + message.header.stamp.nsec / 1e9
        self.simulator.on_pose(seconds, read_pose(message.pose), read_twist(message.twist))
        for listener in self.on_step:
            listener()
