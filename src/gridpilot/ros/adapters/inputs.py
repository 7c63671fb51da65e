"""What the planner and the driver both listen to: the map, the time and the robot's place."""

from __future__ import annotations

from collections.abc import Callable

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Box, Grid
from gridpilot.localization.localization import MAP_FRAME, Localization
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.clock import RobotClock
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.odometry import read_odometry
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.adapters.tf import TransformListener


def listen_to_maps(
    node: HostedNode, on_change: Callable[[Grid, str, Box | None], None]
) -> Callable[[], None]:
    """Call `on_change`, on the worker, with each good map that differs from the last.

    It is also given the map's frame and, if the layout is the same, the box that has changed.
    Returns a function that fetches the latched map once more, for a listener that passed it over.
    """
    last: tuple[Grid, str] | None = None

    def compare(grid: Grid, frame: str) -> None:
        nonlocal last
        before, last, box = last, (grid, frame), None
        same_place = before and before[1] == frame and grid.same_layout(before[0])
        if not (before and same_place) or (box := grid.changed_box(before[0])):
            on_change(grid, frame, box)
        else:
            last = before

    def receive(message: OccupancyGrid) -> None:
        grid, frame = messages.read_map(message), messages.frame_of(message) or MAP_FRAME
        node.post(lambda: compare(grid, frame), key=compare)

    # Only a latched subscription gets a map sent earlier; only a volatile one hears everybody.
    node.subscribe(OccupancyGrid, "map", receive, LATCHED)
    node.subscribe(OccupancyGrid, "map", receive, 1)

    def hear_again() -> None:
        nonlocal last
        last = None
        node.subscribe(OccupancyGrid, "map", receive, LATCHED)

    return hear_again


class Inputs:
    """Keeps a `Localization` up to date, under `node`'s lock. Nodes in one process share one.

    Attributes:
        on_map: called with each new map and the box that changed, on the worker.
        on_odometry: called after each odometry message.
        placings: how many `initialpose` messages have been taken.
    """

    def __init__(self, node: HostedNode, localization: Localization) -> None:
        self.localization, self._lock = localization, node.lock
        self.clock = RobotClock(node.uses_sim_time)
        self.tf = TransformListener(node, node.subscribe_sensor, node.subscribe)
        self.grid: Grid | None = None
        self.on_map: list[Callable[[Grid, Box | None], None]] = []
        self.on_odometry: Callable[[], None] = lambda: None
        self.placings = self._link_stamp = 0
        localization.lookup = lambda *frames: (link := self.tf.find(*frames)) and link.pose
        self.clock.on_reset += [self.tf.forget, localization.odometry.clock.forget]
        if node.uses_sim_time:
            node.subscribe_sensor(Clock, "/clock", self._on_clock)
        node.subscribe_sensor(Odometry, "odom", self._on_odometry, raw=True)
        node.subscribe(PoseWithCovarianceStamped, "initialpose", self._place, 1)
        node.subscribe(PoseStamped, "start_pose", self._mark_start, LATCHED)
        self.hear_map_again = listen_to_maps(node, self._on_map)

    def header(self) -> Header:
        stamp = messages.stamp_at(self.clock.ros_time())
        return Header(stamp=stamp, frame_id=self.localization.map_frame)

    def robot_pose(self) -> Pose:
        with self._lock:
            return self.localization.pose(self.clock.now())

    def frame_pose(self, name: str) -> Pose:
        with self._lock:
            return self.localization.frame_pose(name, self.clock.now())

    def on_the_map(self, message: PoseStamped) -> Goal:
        """It may hold NaN. Raises NavigationError."""
        return messages.read_goal(message.pose).out_of(self.frame_pose(messages.frame_of(message)))

    def _on_map(self, grid: Grid, frame: str, box: Box | None) -> None:
        with self._lock:
            self.grid, self.localization.map_frame = grid, frame
        for listener in self.on_map:
            listener(grid, box)

    def _on_clock(self, message: Clock) -> None:
        self.clock.on_clock(messages.seconds(message.clock))

    def _on_odometry(self, data: bytes) -> None:
        stamp, frame, base, pose, velocity = read_odometry(data)
        self.clock.on_odometry(stamp)
        localization, now = self.localization, self.clock.now()
        localization.odom_frame, localization.base_frame = frame, base
        self.tf.on_odometry(frame, base)
        localization.on_odometry(stamp, pose, velocity, now)
        if frame in self.tf.parented_at and frame != localization.map_frame:
            self._follow_localizer(now)
        self.on_odometry()

    def _follow_localizer(self, now: float) -> None:
        """A link counts as fresh when its stamp changes, since localizers date theirs ahead."""
        link = self.tf.find(self.localization.map_frame, self.localization.odom_frame)
        if link and (link.stamp != self._link_stamp or not link.stamp):
            self._link_stamp = link.stamp
            self.localization.on_transform(link.pose, now)

    def _place(self, message: PoseWithCovarianceStamped) -> None:
        pose = messages.read_pose(message.pose.pose)
        self.localization.place(self.frame_pose(messages.frame_of(message)).compose(pose))
        self.placings += 1

    def _mark_start(self, message: PoseStamped) -> None:
        self.localization.mark_start(messages.read_pose(message.pose))
