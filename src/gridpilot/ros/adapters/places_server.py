"""A robot's named places on ROS: the services `get_places` and `set_places`, and the markers."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from rcl_interfaces.msg import Parameter, ParameterType, SetParametersResult
from rcl_interfaces.srv import SetParameters
from rclpy.clock import Clock, ClockType
from std_srvs.srv import Trigger

from gridpilot.errors import BadInput
from gridpilot.formats.places import (
    MOST_PLACES,
    check_place,
    clean_name,
    find_place,
    renamed,
    rounded,
)
from gridpilot.formats.places_file import PlacesFile
from gridpilot.geometry import Goal
from gridpilot.grid.grid import Layout
from gridpilot.ros.adapters.drawings import draw_places
from gridpilot.ros.adapters.marker_layer import Stage
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.view.framing import Framing

LOOK_PERIOD = 0.5  # s between two looks for an edit by hand
LEVEL = 3  # above the route, and below the goal
NO_FILE = "the nodes have no places file; start them with --places FILE"


class PlacesInMemory:
    """Stands in for a `PlacesFile`. Each change makes a new dict, so any thread may read."""

    def __init__(self) -> None:
        self._places: dict[str, Goal] = {}

    def read(self) -> dict[str, Goal]:
        return self._places

    def save(self, name: str, goal: Goal) -> None:
        check_place(name := clean_name(name), goal)
        if name not in self._places and len(self._places) >= MOST_PLACES:
            raise BadInput(f"a robot may have {MOST_PLACES:,} places")
        self._places = {**self._places, name: rounded(goal)}

    def remove(self, name: str) -> None:
        find_place(self._places, name)
        self._places = {k: goal for k, goal in self._places.items() if k != clean_name(name)}

    def rename(self, old: str, new: str) -> None:
        self._places = renamed(self._places, clean_name(old), clean_name(new))


class PlacesServer:
    """A file is the only store. It is used on a thread of its own, since a disk may be slow.

    A robot with no file keeps its places in memory. It has no such thread, and no markers until
    somebody subscribes.
    """

    def __init__(self, node: HostedNode, stage: Stage, file: str) -> None:
        self._node, self._stage, self._logger = node, stage, node.get_logger()
        self._file = PlacesFile(file, must_exist=False) if file else None
        self._store = self._file or PlacesInMemory()
        self._places = self._store.read()
        if self._file:
            path = self._file.path
            state = f"holds {len(self._places)}" if path.exists() else "does not exist yet"
            self._logger.info(f"the file of places, {path}, {state}")
        self._host = host = node.companion("places") if self._file else node
        self._topic = node.resolve_topic_name("places")
        self._markers: Any = None
        self._version: tuple | None = None  # of the file when it was last read
        self._shown: tuple | None = None
        self._framed: tuple[Layout | None, Framing] = None, stage.framing(None)
        host.create_service(Trigger, node.resolve_service_name("get_places"), self._get)
        host.create_service(SetParameters, node.resolve_service_name("set_places"), self._set)
        host.create_service(Trigger, node.resolve_service_name("get_places_file"), self._get_file)
        if self._file:
            steady = Clock(clock_type=ClockType.STEADY_TIME)
            host.create_timer(LOOK_PERIOD, self._look, clock=steady)

    def tick(self) -> None:
        """With no file there is no timer, which would keep waking the driver's executor."""
        if not self._file and (self._markers or self._node.count_subscribers(self._topic)):
            self._places = self._store.read()
            self._show()

    def _get_file(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        reply.success = self._file is not None
        reply.message = str(self._file.path) if self._file else NO_FILE
        return reply

    def _get(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        try:
            reply.message = json.dumps(self._store.read(), ensure_ascii=False)
            reply.success = True
        except BadInput as error:
            reply.message = str(error)
        return reply

    def _set(
        self, request: SetParameters.Request, reply: SetParameters.Response
    ) -> SetParameters.Response:
        reply.results = [self._change(each) for each in request.parameters]
        self._look()
        return reply

    def _change(self, place: Parameter) -> SetParametersResult:
        """Like a parameter, a place is removed by giving it no value. Text is its new name."""
        numbers = place.value.double_array_value
        try:
            if len(numbers) in (2, 3):
                self._store.save(place.name, Goal(*numbers))
            elif place.value.type == ParameterType.PARAMETER_STRING:
                self._store.rename(place.name, place.value.string_value)
            elif not numbers and place.value.type == ParameterType.PARAMETER_NOT_SET:
                self._store.remove(place.name)
            else:
                raise BadInput("a place's value is a double array of x, y and perhaps yaw")
        except BadInput as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _look(self) -> None:
        if self._file:
            self._read_if_changed(self._file)
            self._show()

    def _read_if_changed(self, file: PlacesFile) -> None:
        """While the file cannot be read, the markers stay as they were."""
        version = None
        with suppress(OSError):
            status = file.path.stat()
            version = status.st_ino, status.st_size, status.st_ctime_ns
        if version != self._version:
            self._version = version
            try:
                self._places = file.read()
            except BadInput as error:
                self._logger.warning(str(error))

    def _show(self) -> None:
        """Not as a MarkerLayer, which would draw them on the worker at each scan of a SLAM map."""
        from gridpilot.ros.adapters.pen import Pen  # only now are the message types loaded

        frame, grid = self._stage.ground()
        if self._places and grid and grid.layout != self._framed[0]:
            self._framed = grid.layout, self._stage.framing(grid)
        if (shown := (self._places, frame, self._framed[1])) != self._shown:
            self._shown, pen = shown, Pen(frame, self._framed[1], LEVEL)
            draw_places(pen, self._places)
            if not self._markers:
                self._markers = self._host.create_publisher(type(pen.message), self._topic, LATCHED)
            self._markers.publish(pen.message)
