"""Nav2's `map_server/load_map`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import Any

from nav2_msgs.srv import LoadMap
from nav_msgs.msg import OccupancyGrid

from gridpilot.errors import GridpilotError
from gridpilot.ros.adapters.nav2.servers import Service

DELIVERY_TIME = 0.3  # s for the planner to get the map, before the client sends its next goal


def load_map_service(load: Callable[[str], OccupancyGrid] | None, *owners: str) -> Service:
    """`load` publishes a file's map and returns it. Without it, the service only says why not."""

    def answer(request: Any, response: Any) -> None:
        file = request.map_url.removeprefix("file://")
        response.result = response.RESULT_UNDEFINED_FAILURE
        if not load:
            raise GridpilotError("only a map that was given as a file can be changed")
        try:
            response.map, response.result = load(file), response.RESULT_SUCCESS
        except GridpilotError:
            exists = os.path.exists(os.path.expanduser(file))
            response.result = (
                response.RESULT_INVALID_MAP_DATA if exists else response.RESULT_MAP_DOES_NOT_EXIST
            )
            raise
        time.sleep(DELIVERY_TIME)

    return Service("map_server/load_map", LoadMap, ("map_server", *owners), answer)
