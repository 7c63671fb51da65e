"""Keep-out and speed masks, from their topics or from files. The latest to come is in force."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy

from gridpilot.costmap.zones import Keepout, SpeedZones
from gridpilot.failures import Failure, NavigationError
from gridpilot.grid.grid import Grid
from gridpilot.navigation.settings import ZoneSettings
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.mask_files import (
    KEEPOUT,
    SPEED,
    MaskFile,
    are_alike,
    mask_files,
    read_mask,
)
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED

MASK_WAIT = 3.0  # s for a latched publisher's mask, if it has one; less than a goal waits

M = TypeVar("M", Keepout, SpeedZones)


class MaskTopic(Generic[M]):
    """The functions in `on_change` are called with each new mask, on the worker."""

    def __init__(
        self, node: HostedNode, inputs: Inputs, topic: str, make: Callable[[Grid], M]
    ) -> None:
        self.on_change: list[Callable[[M], None]] = []
        self._node, self._inputs = node, inputs
        self._make: Callable[[Grid], M] = make
        self._topic, self._full_name = topic, node.resolve_topic_name(topic)
        self._in_force: Grid | None = None
        self._file: MaskFile | None = None
        self._unplaced: tuple[Grid, str] | None = None  # a mask in a frame that is not yet known
        self._has_come, self._give_up_at = False, math.inf
        # Only a latched subscription gets a mask sent earlier; only a volatile one hears everybody.
        node.subscribe(OccupancyGrid, topic, self._receive, LATCHED)
        node.subscribe(OccupancyGrid, topic, self._receive, 1)

    @property
    def is_awaited(self) -> bool:
        """Whether the first mask is on its way, so that no goal should be begun."""
        now, node = time.monotonic(), self._node
        if self._in_force or self._has_come or now > self._give_up_at:
            return self._has_come and not self._in_force
        if not node.count_publishers(self._full_name):
            return False
        self._give_up_at = min(self._give_up_at, now + MASK_WAIT)
        senders = node.get_publishers_info_by_topic(self._full_name)
        return any(e.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for e in senders)

    def use(self, file: MaskFile) -> None:
        self._file = file
        self._take(file.grid, "")

    def tick(self) -> None:
        if self._file:
            self._file.publish(self._inputs.header())
        if self._unplaced:
            self._take(*self._unplaced)

    def announce(self, grid: Grid | None = None) -> None:
        """Tell the listeners of a mask; by default, once more of the one in force."""
        if grid := grid or self._in_force:
            mask = self._make(grid)
            for listener in self.on_change:
                listener(mask)

    def _receive(self, message: OccupancyGrid) -> None:
        if not (self._file and self._file.has_sent(message)):
            self._take(read_mask(message), messages.frame_of(message))

    def _take(self, grid: Grid, frame: str) -> None:
        try:
            origin = self._inputs.frame_pose(frame).compose(grid.origin)
        except NavigationError as error:
            # The map, which names its own frame, may come after its mask.
            if self._inputs.grid:
                complaint = f"the mask on {self._topic} is not in force: {error}"
                self._node.get_logger().error(complaint, throttle_duration_sec=60)
            self._unplaced = grid, frame
            return
        self._unplaced, self._has_come = None, True
        self._node.post(lambda: self._apply(replace(grid, origin=origin)), key=self)

    def _apply(self, grid: Grid) -> None:
        if not (self._in_force and are_alike(grid, self._in_force)):
            self.announce(grid)
            self._in_force = grid


class MaskInputs:
    """Both masks, under `node`'s lock. Nodes in one process share one."""

    def __init__(self, node: HostedNode, inputs: Inputs) -> None:
        self._localization, self._is_exact = inputs.localization, False
        self.keepout = MaskTopic(node, inputs, KEEPOUT, lambda grid: Keepout(grid, self._is_exact))
        self.speed = MaskTopic(node, inputs, SPEED, SpeedZones)
        self._node = node
        self._topics: dict[str, MaskTopic] = {KEEPOUT: self.keepout, SPEED: self.speed}
        self._loaded = ZoneSettings()
        self._put_off: list[Callable[[], None]] = []
        self.load(node.settings[ZoneSettings])

    @property
    def missing(self) -> NavigationError | None:
        """Why a goal must not be begun yet, if so."""
        if self.keepout.is_awaited | self.speed.is_awaited:  # each must start its own wait
            return NavigationError(Failure.NO_MAP, "a mask is published, but has not arrived")
        return None

    def load(self, settings: ZoneSettings) -> None:
        """Put a node's files in force and publish them, unless another's are. Raises BadInput."""
        if self._loaded == ZoneSettings():
            self._loaded = settings
            for topic, file in mask_files(self._node, settings).items():
                self._topics[topic].use(file)

    def when_ready(self, action: Callable[[], None]) -> None:
        """Do something now, or as soon as no mask is missing."""
        if self.missing:
            self._put_off.append(action)
        else:
            action()

    def tick(self) -> None:
        for topic in self._topics.values():
            topic.tick()
        is_exact = self._localization.odometry.has_arrived and self._localization.is_exact
        if is_exact != self._is_exact:
            self._is_exact = is_exact
            self._node.post(self.keepout.announce)
        while not self.missing and self._put_off:
            self._put_off.pop(0)()
