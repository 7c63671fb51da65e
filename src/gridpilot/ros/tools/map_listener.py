"""Gets the map from whichever running node publishes it."""

from __future__ import annotations

from collections.abc import Sequence

from nav_msgs.msg import OccupancyGrid

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.grid.grid import UNKNOWN, Grid
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.qos import LATCHED, SENSOR
from gridpilot.ros.tools.session import Session

MAP_TYPE = "nav_msgs/msg/OccupancyGrid"


class MapListener(Session):
    """Listens to `map` in `namespace`."""

    def __init__(self, namespace: str = "", ros_args: Sequence[str] = ()) -> None:
        super().__init__("gridpilot_save", namespace, ros_args)
        self._grid: Grid | None = None
        self._fault = ""  # of the latest map
        # A publisher may be latched, only reliable, or neither.
        for qos in (LATCHED, 1, SENSOR):
            self.node.create_subscription(OccupancyGrid, "map", self._on_map, qos)

    def receive(self, timeout: float) -> Grid:
        """The first map that shows anything. Raises GridpilotError if none comes in time."""
        self.wait(lambda: self._grid, timeout)
        if self._grid is None:
            topic = self.node.resolve_topic_name("map")
            raise GridpilotError(f"no map came on {topic} in {timeout:g} s: {self._cause(topic)}")
        return self._grid

    def _on_map(self, message: OccupancyGrid) -> None:
        try:
            grid = messages.read_map(message)
        except BadInput as error:
            self._fault = f"the one that is sent cannot be used: {error}"
            return
        if grid.occupancy.max() > UNKNOWN:
            self._grid = grid
        else:
            self._fault = "the one that is sent is still all unknown"

    def _cause(self, topic: str) -> str:
        node = self.node
        if self._fault:
            return self._fault
        if node.count_publishers(topic):
            return "its publisher has sent none; a robot needs odometry and a scan to make one"
        for name, types in sorted(node.get_topic_names_and_types()):
            if MAP_TYPE in types and name.endswith("/map") and node.count_publishers(name):
                return f"nothing publishes it; try --namespace {name.removesuffix('/map') or '/'}"
        return "nothing publishes it; start the robot with `gridpilot run --unknown`"
