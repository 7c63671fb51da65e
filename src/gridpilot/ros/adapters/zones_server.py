"""Drawn zones on ROS: the service `set_zones`, and the topic `zones` that lists them."""

from __future__ import annotations

import json
import time
import zlib
from functools import partial
from typing import NamedTuple

import numpy as np
from rcl_interfaces.msg import Parameter, ParameterType, SetParametersResult
from rcl_interfaces.srv import SetParameters
from std_msgs.msg import String

from gridpilot.costmap.drawn_zones import KEEP_OUT, MOST_ZONES, Zone, keepout_with, speed_with
from gridpilot.errors import BadInput
from gridpilot.formats.places import LONGEST_NAME
from gridpilot.grid.grid import Grid
from gridpilot.grid.patch import patch_of
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.masks import MaskInputs
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED

BUILT_MAP = "built"  # stands for any map that the robot is still building
LARGEST_CELL = 0.05  # m, of a mask with drawn zones; half the radius of a smaller robot


class ZoneReport(NamedTuple):
    """What `zones` holds, as JSON.

    Attributes:
        drawn: the zones in force, by name.
        given: for each mask topic that brings zones of its own, their file's name, or "".
        map: tells one map from another; empty while there is none.
        driver: tells a restarted driver from the last.
        is_edited: whether `set_zones` has been called since the driver started.
    """

    drawn: dict[str, Zone]
    given: dict[str, str]
    map: str
    driver: str
    is_edited: bool

    @classmethod
    def read(cls, message: String) -> ZoneReport:
        """Raises BadInput."""
        try:
            report = cls(**json.loads(message.data))
            return report._replace(drawn={k: Zone.checked(v) for k, v in report.drawn.items()})
        except (ValueError, TypeError, AttributeError) as error:
            raise BadInput(f"it is no list of zones: {error}") from None


class ZonesServer:
    """The driver adds the zones to the masks itself, so neither can ever lift the other."""

    def __init__(
        self, node: HostedNode, inputs: Inputs, masks: MaskInputs, radius: float, builds_map: bool
    ) -> None:
        self._node, self._inputs, self._masks = node, inputs, masks
        self._finest, self._builds_map = min(LARGEST_CELL, radius / 2), builds_map
        self._wanted: dict[str, Zone] = {}
        self._report = ZoneReport({}, {}, "", str(time.time_ns()), False)  # used on the worker
        self._said: ZoneReport | None = None
        self._named: Grid | None = None  # the map that the report names
        self._reports = node.create_publisher(String, "zones", LATCHED)
        node.create_service(SetParameters, "set_zones", self._set)

    def tick(self) -> None:
        has_new_map = not self._builds_map and self._inputs.grid is not self._named
        is_due = not self._said or has_new_map or self._said.given != self._masks.sources
        if is_due and self._reports.get_subscription_count():
            self._node.post(self._say, key=self)

    def _set(
        self, request: SetParameters.Request, reply: SetParameters.Response
    ) -> SetParameters.Response:
        reply.results = [self._change(each) for each in request.parameters]
        self._node.post(partial(self._apply, dict(self._wanted)), key="drawn zones")
        return reply

    def _change(self, zone: Parameter) -> SetParametersResult:
        """Like a parameter, a zone is removed by giving it no value."""
        try:
            if not 0 < len(zone.name) <= LONGEST_NAME:
                raise BadInput(f"a zone's name must have 1 to {LONGEST_NAME} characters")
            if zone.value.type == ParameterType.PARAMETER_NOT_SET:
                self._wanted.pop(zone.name, None)
            elif zone.name in self._wanted or len(self._wanted) < MOST_ZONES:
                self._wanted[zone.name] = Zone.checked(zone.value.double_array_value)
            else:
                raise BadInput(f"a robot may have {MOST_ZONES} drawn zones")
        except BadInput as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, drawn: dict[str, Zone]) -> None:
        kinds = (self._masks.keepout, keepout_with, True), (self._masks.speed, speed_with, False)
        for topic, add, keeps_out in kinds:
            before, zones = (
                [zone for zone in each.values() if (zone.percent == KEEP_OUT) == keeps_out]
                for each in (self._report.drawn, drawn)
            )
            if zones != before:
                topic.draw(
                    partial(add, zones, finest=self._finest), self._blank((zones or before)[0])
                )
        self._report = self._report._replace(drawn=drawn, is_edited=True)
        self._say()

    def _blank(self, zone: Zone) -> Grid:
        """A mask of one free cell: the map's own, under a zone's corner."""
        grid = self._inputs.grid or Grid.from_array([[0]], self._finest)
        row, col = grid.world_to_cell(zone.left, zone.bottom)
        return patch_of(grid, np.s_[row : row + 1, col : col + 1], np.zeros((1, 1), np.int8))

    def _say(self) -> None:
        report, grid = self._report._replace(given=self._masks.sources), self._inputs.grid
        if self._builds_map:
            report = report._replace(map=BUILT_MAP)
        elif grid and grid is not self._named:
            self._named, report = grid, report._replace(map=_fingerprint(grid))
        self._report = report
        if report != self._said:
            self._said = report
            self._reports.publish(String(data=json.dumps(report._asdict())))


def _fingerprint(grid: Grid) -> str:
    """The layout, a slash, and the cells. A map whose walls are edited keeps the first part."""
    layout = zlib.crc32(repr(grid.layout).encode())
    return f"{layout:08x}/{zlib.crc32(np.ascontiguousarray(grid.occupancy[::-1]).data):08x}"
