"""What Gazebo's own pose and contact sensor say. The nodes hear neither."""

from __future__ import annotations

import math

from gridpilot.geometry import STILL, Pose, Velocity
from gridpilot.grid.clearance import Clearance
from gridpilot.sim.scenario import Scenario

RELEASE = 0.1  # s without a touch after which a contact has ended


class Truth:
    """Its attributes mean what the built-in simulator's do."""

    crowd = None

    def __init__(self, scenario: Scenario) -> None:
        self.time, self.pose, self.velocity = 0.0, scenario.start, STILL
        self.contacts, self.min_clearance = 0, math.inf
        self._walls, self._radius = (
            Clearance(scenario.world or scenario.grid),
            scenario.robot.radius,
        )
        self._touched_at = -math.inf

    def on_pose(self, time: float, pose: Pose, velocity: Velocity) -> None:
        self.time, self.pose, self.velocity = time, pose, velocity
        gap = self._walls.at(pose.x, pose.y, self._radius + 5) - self._radius
        self.min_clearance = min(self.min_clearance, max(gap, 0.0))

    def on_contact(self) -> None:
        self.contacts += self.time - self._touched_at > RELEASE
        self._touched_at = self.time
