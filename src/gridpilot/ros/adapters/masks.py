"""Keep-out and speed masks, from their topics or from files. The latest to come is in force.

A driver adds its drawn zones to that mask, and publishes the result for the other nodes.
"""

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
    CombinedMask,
    MaskFile,
    are_alike,
    is_combined,
    mask_files,
    read_mask,
)
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED

MASK_WAIT = 3.0  # s for a latched publisher's mask, if it has one; less than a goal waits

M = TypeVar("M", Keepout, SpeedZones)


class MaskTopic(Generic[M]):
    """The functions in `on_change` are called with each new mask, on the worker.

    Attributes:
        source: where the given mask came from: a file's name, or "" for the topic. None while
            there is no mask, or it has no zones.
    """

    def __init__(
        self, node: HostedNode, inputs: Inputs, topic: str, make: Callable[[Grid], M]
    ) -> None:
        self.on_change: list[Callable[[M], None]] = []
        self._node, self._inputs = node, inputs
        self._make: Callable[[Grid], M] = make
        self._topic, self._full_name = topic, node.resolve_topic_name(topic)
        self.source: str | None = None
        self._given: Grid | None = None
        self._drawing: tuple[Callable[[Grid], Grid], Grid] | None = None  # see `draw`
        self._combined: CombinedMask | None = None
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
        if self._given or self._has_come or now > self._give_up_at:
            return self._has_come and not self._given
        own = int(self._drawing is not None)  # the publisher of the combined mask
        if node.count_publishers(self._full_name) <= own:
            return False
        self._give_up_at = min(self._give_up_at, now + MASK_WAIT)
        senders = node.get_publishers_info_by_topic(self._full_name)
        kinds = [each.qos_profile.durability for each in senders]
        return kinds.count(DurabilityPolicy.TRANSIENT_LOCAL) > own

    def use(self, file: MaskFile) -> None:
        self._file = file
        self._take(file.grid, "")

    def tick(self) -> None:
        if self._file:
            self._file.publish(self._inputs.header())
        if self._combined:
            self._combined.tick(self._inputs.header())
        if self._unplaced:
            self._take(*self._unplaced)

    def draw(self, add_zones: Callable[[Grid], Grid], blank: Grid) -> None:
        """Add zones to the given mask, or to `blank`, from now on. Call it on the worker."""
        with self._node.lock:
            self._drawing = add_zones, blank
            if self._file:  # a late listener then gets one mask, which holds the file's zones too
                self._file.withdraw()
        self._put_in_force(self._given)

    def announce(self) -> None:
        """Tell the listeners once more of the mask in force."""
        if grid := self._combined.grid if self._combined else self._given:
            self._tell(grid)

    def _tell(self, grid: Grid) -> None:
        mask = self._make(grid)
        for listener in self.on_change:
            listener(mask)

    def _receive(self, message: OccupancyGrid) -> None:
        is_own_file = self._file and self._file.has_sent(message)
        if not (is_own_file or (self._drawing and is_combined(message))):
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
        if not (self._given and are_alike(grid, self._given)):
            file = self._file.name if self._file and are_alike(grid, self._file.grid) else ""
            self.source = file if self._make(grid) else None
            self._put_in_force(grid)
            self._given = grid
        elif self._combined:
            self._combined.publish(self._inputs.header())
        if self._combined:  # another node may hear the two masks in the other order
            self._combined.repeat_soon()

    def _put_in_force(self, given: Grid | None) -> None:
        if self._drawing:
            add_zones, blank = self._drawing
            grid = add_zones(given if given and self.source is not None else blank)
            self._tell(grid)
            self._combined = self._combined or CombinedMask(self._node, self._topic)
            self._combined.grid = grid
            self._combined.publish(self._inputs.header())
        elif given:
            self._tell(given)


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

    @property
    def sources(self) -> dict[str, str]:
        """The `source` of each given mask that has zones, by topic."""
        return {name: e.source for name, e in self._topics.items() if e.source is not None}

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
        while not self.missing and self._put_off:  # in this order: `missing` starts the waits
            self._put_off.pop(0)()
