"""Publishes masks on their topics, for RViz and for nodes on other hosts."""

from __future__ import annotations

import os
import time

import numpy as np
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from gridpilot.formats.masks import load_masks
from gridpilot.grid.grid import Grid
from gridpilot.navigation.settings import ZoneSettings
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED

TOPICS = KEEPOUT, SPEED = "keepout_filter_mask", "speed_filter_mask"
NO_ZONES = Grid.from_array([[0]])
COMBINED = messages.stamp_at(1)  # the `map_load_time` of a mask to which a driver has added zones
REPEAT_AFTER = 0.3, 2.0  # s after which that mask is sent again for a new listener


def read_mask(message: OccupancyGrid) -> Grid:
    """Like a map, except that it may have no cells. Raises BadInput."""
    info = message.info
    is_empty = info.resolution > 0 and not (info.width or info.height or len(message.data))
    return NO_ZONES if is_empty else messages.read_map(message)


def is_combined(message: OccupancyGrid) -> bool:
    return bool(message.info.map_load_time == COMBINED)


def are_alike(one: Grid, other: Grid) -> bool:
    """Whether two masks differ only by what a message's rounding does to the layout."""
    places = (one.resolution, *one.origin), (other.resolution, *other.origin)
    is_in_place = np.allclose(*places, rtol=0, atol=1e-7)
    return is_in_place and np.array_equal(one.occupancy, other.occupancy)


class MaskFile:
    """It is withdrawn when someone sends another mask, or a late listener would get both.

    It stays beside a driver's combined mask, since that driver needs it again after a restart.
    """

    def __init__(self, node: HostedNode, topic: str, grid: Grid, name: str) -> None:
        self.grid, self.name, self._node = grid, os.path.basename(name), node
        self._frame, self._load_time = "", messages.stamp_at(time.time_ns())
        self._publisher = node.create_publisher(OccupancyGrid, topic, LATCHED)
        node.subscribe(OccupancyGrid, topic, self._on_mask, 1)

    def publish(self, header: Header) -> None:
        """Once for each name that the map's frame has."""
        if self._publisher and header.frame_id != self._frame:
            self._frame, message = header.frame_id, messages.map_message(header, self.grid)
            message.info.map_load_time = self._load_time
            self._publisher.publish(message)

    def has_sent(self, message: OccupancyGrid) -> bool:
        return bool(message.info.map_load_time == self._load_time)

    def withdraw(self) -> None:
        if self._publisher:
            self._node.destroy_publisher(self._publisher)
            self._publisher = None

    def _on_mask(self, message: OccupancyGrid) -> None:
        if self._publisher and not (
            is_combined(message) or are_alike(read_mask(message), self.grid)
        ):
            self.withdraw()


class CombinedMask:
    """Publishes a driver's mask with its drawn zones, and sees that this is the latest to come.

    A late listener also gets the latched mask that the zones were added to, in any order.
    """

    def __init__(self, node: HostedNode, topic: str) -> None:
        self.grid = NO_ZONES
        self._node, self._publisher = node, node.create_publisher(OccupancyGrid, topic, LATCHED)
        self._frame, self._listeners = "", 0
        self._repeats: list[float] = []

    def publish(self, header: Header) -> None:
        self._frame, message = header.frame_id, messages.map_message(header, self.grid)
        message.info.map_load_time = COMBINED
        self._publisher.publish(message)

    def repeat_soon(self) -> None:
        self._repeats = [time.monotonic() + delay for delay in REPEAT_AFTER]

    def tick(self, header: Header) -> None:
        before, self._listeners = self._listeners, self._publisher.get_subscription_count()
        if (
            before != self._listeners
            and self._node.count_publishers(self._publisher.topic_name) > 1
        ):
            self.repeat_soon()
        if header.frame_id != self._frame or (
            self._repeats and self._repeats[0] < time.monotonic()
        ):
            self._repeats = self._repeats[1:]
            self._node.post(lambda: self.publish(header), key=self)


def mask_files(node: HostedNode, settings: ZoneSettings) -> dict[str, MaskFile]:
    """The files that the settings name, by topic. Raises BadInput."""
    masks = load_masks(settings.keepout, settings.speed_zones)
    for note in masks.notes:
        node.get_logger().warning(note)
    named = zip(TOPICS, masks, (settings.keepout, settings.speed_zones), strict=True)
    return {topic: MaskFile(node, topic, grid, name) for topic, grid, name in named if grid}
