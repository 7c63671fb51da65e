"""The navigation nodes together in one process."""

from __future__ import annotations

from gridpilot.ros.driver_node import DriverNode
from gridpilot.ros.map_node import MapNode
from gridpilot.ros.planner_node import PlannerNode
from gridpilot.ros.process import Process


def add_stack(process: Process) -> DriverNode:
    """Add a driver and a planner that share their inputs, and a map node if it is given a map."""
    driver = DriverNode(process)
    PlannerNode(process, driver.inputs)
    MapNode(process, optional=True)
    return driver
