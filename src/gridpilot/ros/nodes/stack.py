"""The navigation nodes together in one process."""

from __future__ import annotations

from gridpilot.navigation.settings import ZoneSettings
from gridpilot.ros.adapters.process import Process
from gridpilot.ros.nodes.driver import DriverNode
from gridpilot.ros.nodes.map import MapNode
from gridpilot.ros.nodes.planner import PlannerNode


def add_stack(process: Process) -> DriverNode:
    """Add a driver and a planner that share their inputs, and a map node if it is given a map."""
    driver = DriverNode(process)
    for node in PlannerNode(process, driver), MapNode(process, optional=True):
        driver.masks.load(node.settings[ZoneSettings])
    return driver
