"""Gets the map from whichever running node publishes it."""

from __future__ import annotations

from collections.abc import Sequence

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import OccupancyGrid

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.failures import Failure
from gridpilot.grid.grid import UNKNOWN, Grid
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.qos import LATCHED, SENSOR
from gridpilot.ros.tools.session import Session

MAP_TYPE = "nav_msgs/msg/OccupancyGrid"
STATUS_WAIT = 0.5  # s; a driver that has never had a doubt sends no `pose_status`


class MapListener(Session):
    """Listens to `map` in `namespace`.

    Attributes:
        frame: the map's frame.
        complaint: why our SLAM distrusts the map, if it does.
    """

    def __init__(self, namespace: str = "", ros_args: Sequence[str] = ()) -> None:
        super().__init__("gridpilot_map_listener", namespace, ros_args)
        self._grid: Grid | None = None
        self.frame = MAP_FRAME
        self._fault = ""  # of the latest map
        self.complaint: str | None = None
        self.node.create_subscription(DiagnosticStatus, "pose_status", self._on_status, LATCHED)
        # A publisher may be latched, only reliable, or neither.
        for qos in (LATCHED, 1, SENSOR):
            self.node.create_subscription(OccupancyGrid, "map", self._on_map, qos)

    def receive(self, timeout: float) -> Grid:
        """The first map that shows anything. Raises GridpilotError if none comes in time."""
        self.wait(lambda: self._grid, timeout)
        if self._grid is None:
            topic = self.node.resolve_topic_name("map")
            raise GridpilotError(f"no map came on {topic} in {timeout:g} s: {self._cause(topic)}")
        if self.node.count_publishers(self.node.resolve_topic_name("pose_status")):
            self.wait(lambda: self.complaint, STATUS_WAIT)
        return self._grid

    def _on_status(self, message: DiagnosticStatus) -> None:
        values = messages.values_of(message)
        is_ruined = values.get("code") == Failure.MAP_UNRELIABLE
        self.complaint = values.get("reason") if is_ruined else None

    def _on_map(self, message: OccupancyGrid) -> None:
        try:
            grid = messages.read_map(message)
        except BadInput as error:
            self._fault = f"the one that is sent cannot be used: {error}"
            return
        if grid.occupancy.max() > UNKNOWN:
            self._grid, self.frame = grid, messages.frame_of(message) or MAP_FRAME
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
