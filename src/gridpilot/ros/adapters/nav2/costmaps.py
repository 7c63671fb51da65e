"""Nav2's services that clear and fetch its costmaps."""

from __future__ import annotations

import array
from typing import Any

import numpy as np
from nav2_msgs import srv as services

from gridpilot.grid.grid import UNKNOWN
from gridpilot.grid.inflation import inflate
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.patience import no_map
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.nav2.servers import Service
from gridpilot.ros.adapters.node import HostedNode

COSTS = np.array([254, 253, 255], np.uint8)  # of a wall, a cell too near one, and unknown space
CLEARING = (
    ("global_costmap/clear_entirely_global_costmap", "ClearEntireCostmap"),
    ("local_costmap/clear_entirely_local_costmap", "ClearEntireCostmap"),
    ("local_costmap/clear_costmap_except_region", "ClearCostmapExceptRegion"),
    ("local_costmap/clear_costmap_around_robot", "ClearCostmapAroundRobot"),
    ("local_costmap/clear_costmap_around_pose", "ClearCostmapAroundPose"),
)
OWNERS = {"global_costmap": ("planner_server",), "local_costmap": ("controller_server",)}


def costmap_services(node: HostedNode, navigator: Navigator, inputs: Inputs) -> list[Service]:
    """We have one costmap, which stands for both of Nav2's."""

    def clear(request: Any, response: Any) -> None:
        with node.lock:
            navigator.perception.forget_obstacles()

    def get(request: Any, response: Any) -> None:
        with node.lock:
            if not (costmap := navigator.perception.costmap):
                raise no_map(navigator.settings.unknown)
            grid = costmap.grid
            walls, unknown = grid.blocked(allow_unknown=True), grid.occupancy == UNKNOWN
        near = inflate(walls, navigator.robot.radius / grid.resolution)
        costs = np.select([walls, near, unknown], list(COSTS), np.uint8(0))
        message, about = response.map, response.map.metadata
        message.header = inputs.header()
        about.update_time, about.layer = message.header.stamp, "master"
        about.resolution, (about.size_y, about.size_x) = float(grid.resolution), grid.shape
        messages.fill_pose(about.origin, *grid.origin)
        message.data = array.array("B", costs[::-1].tobytes())

    clearing = [
        Service(name, getattr(services, kind), OWNERS[name.partition("/")[0]], clear)
        for name, kind in CLEARING
        if hasattr(services, kind)
    ]
    getting = [
        Service(f"{name}/get_costmap", services.GetCostmap, owners, get)
        for name, owners in OWNERS.items()
    ]
    return clearing + getting
