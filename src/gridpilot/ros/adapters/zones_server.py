"""Drawn zones on ROS: the service `set_zones`, and the topic `zones` that lists them."""

from __future__ import annotations

import json
import time
from functools import partial
from typing import NamedTuple

import numpy as np
from rcl_interfaces.msg import Parameter, ParameterType, SetParametersResult
from rcl_interfaces.srv import SetParameters
from std_msgs.msg import String

from gridpilot.costmap.drawn_zones import KEEP_OUT, MOST_ZONES, Zone, keepout_with, speed_with
from gridpilot.errors import BadInput
from gridpilot.formats.places import LONGEST_NAME
from gridpilot.grid.grid import Box, Grid
from gridpilot.grid.patch import patch_of
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.map_memory import BUILT_MAP, MapMemory, file_for, map_name_of
from gridpilot.ros.adapters.masks import MaskInputs
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED

LARGEST_CELL = 0.05  # m, of a mask with drawn zones; half the radius of a smaller robot


class ZoneReport(NamedTuple):
    """What `zones` holds, as JSON.

    Attributes:
        drawn: the zones in force, by name.
        given: for each mask topic that brings zones of its own, their file's name, or "".
        map: tells one map from another; empty while there is none.
        driver: tells a restarted driver from the last.
        is_edited: whether this driver has had zones yet, from `set_zones` or from its file.
        earlier: until then, the zones that were drawn last, on another map.
        are_kept: whether the zones will come back after a restart.
        problem: why their file cannot be read or written, if so.
    """

    drawn: dict[str, Zone]
    given: dict[str, str]
    map: str
    driver: str
    is_edited: bool
    earlier: dict[str, Zone]
    are_kept: bool
    problem: str

    @classmethod
    def read(cls, message: String) -> ZoneReport:
        """Raises BadInput."""
        try:
            report = cls(**json.loads(message.data))
            drawn, earlier = (
                {name: Zone.checked(numbers) for name, numbers in each.items()}
                for each in (report.drawn, report.earlier)
            )
            return report._replace(drawn=drawn, earlier=earlier)
        except (ValueError, TypeError, AttributeError) as error:
            raise BadInput(f"it is no list of zones: {error}") from None


class ZonesServer:
    """The driver adds the zones to the masks itself, so neither can ever lift the other.

    It keeps them on disk. A map's zones are put in force before anything else is given that map,
    so they hold from the first goal. All but `_set` and `tick` runs on the worker.
    """

    def __init__(
        self, node: HostedNode, inputs: Inputs, masks: MaskInputs, radius: float, builds_map: bool
    ) -> None:
        self._node, self._inputs, self._masks = node, inputs, masks
        self._finest, self._builds_map = min(LARGEST_CELL, radius / 2), builds_map
        self._memory = MapMemory(file_for("zones", node.get_namespace()), Zone.checked)
        self._wanted: dict[str, Zone] = {}  # this and the next are under the node's lock
        self._is_edited = False
        self._in_force: dict[str, Zone] = {}
        self._driver = str(time.time_ns())
        self._map_name = BUILT_MAP if builds_map else ""
        self._named: Grid | None = None  # the map that has that name
        self._said: ZoneReport | None = None
        self._problem = ""  # that was logged last
        self._reports = node.create_publisher(String, "zones", LATCHED)
        node.create_service(SetParameters, "set_zones", self._set)
        inputs.on_map.insert(0, self._on_map)
        self._log_problem()

    def tick(self) -> None:
        is_due = not self._said or self._has_new_map or self._said.given != self._masks.sources
        if is_due and self._reports.get_subscription_count():
            self._node.post(self._update, key=self)

    @property
    def _has_new_map(self) -> bool:
        return not self._builds_map and self._inputs.grid is not self._named

    def _on_map(self, grid: Grid, box: Box | None) -> None:
        """Naming a map reads all of it, so a robot with no zones does that only for a listener."""
        if self._memory.latest or self._is_edited:
            self._update()

    def _set(
        self, request: SetParameters.Request, reply: SetParameters.Response
    ) -> SetParameters.Response:
        with self._node.lock:
            reply.results = [self._change(each) for each in request.parameters]
            self._is_edited = True
        self._node.post(self._update, key=self)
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

    def _update(self) -> None:
        """Put the zones that are wanted in force, store them, and report them."""
        if self._has_new_map and (grid := self._inputs.grid):
            self._take_map(grid)
        with self._node.lock:
            zones, is_edited = dict(self._wanted), self._is_edited
        self._draw(zones)
        memory = self._memory
        memory.note(self._driver, self._map_name, zones if is_edited else None)
        self._log_problem()
        report = ZoneReport(
            drawn=zones,
            given=self._masks.sources,
            map=self._map_name,
            driver=self._driver,
            is_edited=is_edited,
            earlier={} if is_edited else memory.latest,
            are_kept=memory.keeps(self._map_name),
            problem=memory.problem,
        )
        if report != self._said:
            self._said = report
            self._reports.publish(String(data=json.dumps(report._asdict())))

    def _take_map(self, grid: Grid) -> None:
        """A map's own zones replace those of the last map. If it has none, those stay."""
        is_first, self._named, self._map_name = not self._named, grid, map_name_of(grid)
        if (stored := self._memory.recall(self._map_name)) and stored != self._in_force:
            with self._node.lock:
                self._wanted = stored | self._wanted if is_first else dict(stored)
                self._is_edited = True
            self._node.get_logger().info(f"zones drawn earlier on this map: {', '.join(stored)}")

    def _log_problem(self) -> None:
        if (problem := self._memory.problem) and problem != self._problem:
            self._node.get_logger().error(f"drawn zones: {problem}")
        self._problem = problem

    def _draw(self, drawn: dict[str, Zone]) -> None:
        kinds = (self._masks.keepout, keepout_with, True), (self._masks.speed, speed_with, False)
        for topic, add, keeps_out in kinds:
            before, zones = (
                [zone for zone in each.values() if (zone.percent == KEEP_OUT) == keeps_out]
                for each in (self._in_force, drawn)
            )
            if zones != before:
                topic.draw(
                    partial(add, zones, finest=self._finest), self._blank((zones or before)[0])
                )
        self._in_force = drawn

    def _blank(self, zone: Zone) -> Grid:
        """A mask of one free cell: the map's own, under a zone's corner."""
        grid = self._inputs.grid or Grid.from_array([[0]], self._finest)
        row, col = grid.world_to_cell(zone.left, zone.bottom)
        return patch_of(grid, np.s_[row : row + 1, col : col + 1], np.zeros((1, 1), np.int8))
