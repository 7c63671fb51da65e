"""Drawing keep-out and slow zones. The driver holds them, and keeps them on disk."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import SetParameters
from std_msgs.msg import String

from gridpilot.costmap import zones as masks
from gridpilot.costmap.drawn_zones import KEEP_OUT, Zone
from gridpilot.errors import BadInput, GridpilotError, NoAnswer
from gridpilot.formats.places import LONGEST_NAME
from gridpilot.ros.adapters.mask_files import KEEPOUT, SPEED
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.adapters.state_report import DriverState
from gridpilot.ros.adapters.zones_server import ZoneReport
from gridpilot.ros.console.task import Task, zip_of
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console

CONFIRM_WAIT = 5.0  # s for the driver to report a change as in force
RIM, GROWING_RIM = 1.0, 50.0  # m by which a zone may overhang a map, and one that is being built
DECIMALS = 4


class Zones(Task):
    NAME = "zones"

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.report: ZoneReport | None = None  # the latest
        self._handled: ZoneReport | None = None
        self._last_edited: ZoneReport | None = None
        self._lock, self._has_news = threading.RLock(), threading.Event()
        self.client.service(SetParameters, "set_zones")
        self.client.subscribe(String, "zones", self._on_report, LATCHED)
        self.client.repeat(self._watch)

    def join(self, viewer: Viewer) -> None:
        super().join(viewer)
        self.console.command(viewer, "add_zone", self._add)
        self.console.command(viewer, "remove_zone", self._remove)
        self.console.command(viewer, "restore_zones", self._restore_earlier)
        viewer.on("download_zones", self._download)

    def _on_report(self, message: String) -> None:
        self.report = ZoneReport.read(message)
        self._has_news.set()

    def _watch(self) -> None:
        self._has_news.wait(0.5)
        self._has_news.clear()
        with suppress(NoAnswer):  # it is tried again
            self._catch_up()

    def _catch_up(self) -> None:
        """Show the latest report. A restarted driver that could not keep its zones gets them back.

        It cannot on a map that it builds, or if its disk is read-only or wiped with a container.
        """
        with self._lock:
            if not (report := self.report) or report is self._handled:
                return
            if report.is_edited:
                self._last_edited = report
            elif (last := self._last_edited) and last.drawn and last.map == report.map:
                with suppress(BadInput):  # the page then shows that they are not in force
                    self._set(last.drawn)
            self._handled = report
            if report is self.report:
                self.show(
                    zones=[{"name": name, **each._asdict()} for name, each in report.drawn.items()],
                    keepoutSource=report.given.get(KEEPOUT),
                    speedSource=report.given.get(SPEED),
                    earlier=len(report.earlier) if report.map else 0,
                    areKept=report.are_kept,
                    problem=report.problem,
                )

    def _set(self, changes: Mapping[str, Zone | None]) -> None:
        """Returns once the changes are in force. None removes a zone."""
        kind = ParameterType.PARAMETER_DOUBLE_ARRAY
        parameters = [
            Parameter(
                name=name, value=ParameterValue(type=kind, double_array_value=[*map(float, z)])
            )
            if z
            else Parameter(name=name)
            for name, z in changes.items()
        ]
        for result in self.client.call(SetParameters, "set_zones", parameters=parameters).results:
            if not result.successful:
                raise BadInput(result.reason)

        def is_in_force() -> bool:
            drawn = self.report.drawn if self.report else {}
            return all(drawn.get(name) == zone for name, zone in changes.items())

        if not self.client.wait(is_in_force, CONFIRM_WAIT):
            raise NoAnswer("the driver has not confirmed the change of zones")

    def _current(self) -> ZoneReport:
        """The latest report, once a restarted driver has been given its zones back."""
        self.console.require_driver()
        self._catch_up()
        if not (self.report and self.report.map):
            raise GridpilotError("there is no map yet")
        return self.report

    def _add(self, request: Request) -> dict[str, Any]:
        """With no `percent` it is a keep-out zone."""
        percent = request.integer("percent", 1, 99) if request.has("percent") else KEEP_OUT
        corners = [round(request.number(name), DECIMALS) for name in ("x0", "y0", "x1", "y1")]
        state = self.console.require_driver()
        zone = self._on_the_map(Zone.checked([*corners, percent]), state)
        with self._lock:
            stem, drawn = "Slow " if percent else "Keep-out ", self._current().drawn
            numbers = (name.removeprefix(stem) for name in drawn)
            name = f"{stem}{max((int(n) for n in numbers if n.isdecimal()), default=0) + 1}"
            self._set({name: zone})
            self._catch_up()
        return {"name": name, "note": _consequence(zone, state)}

    def _on_the_map(self, zone: Zone, state: DriverState) -> Zone:
        grid, rim = self.require_map(), GROWING_RIM if state.is_mapping else RIM
        rows, cols = grid.shape
        corners = grid.cells_to_world([(0, 0), (0, cols), (rows, 0), (rows, cols)])
        rim += grid.resolution
        left, bottom = map(max, zone[:2], (corners.min(axis=0) - rim).round(2).tolist())
        right, top = map(min, zone[2:4], (corners.max(axis=0) + rim).round(2).tolist())
        if left >= right or bottom >= top:
            raise BadInput("that zone is off the map")
        return Zone(left, bottom, right, top, zone.percent)

    def _remove(self, request: Request) -> None:
        with self._lock:
            if (name := request.text("name", LONGEST_NAME)) not in self._current().drawn:
                raise BadInput(f"there is no drawn zone called {name!r}")
            self._set({name: None})
            self._catch_up()

    def _restore_earlier(self, _: Request) -> None:
        with self._lock:
            if not (earlier := self._current().earlier):
                raise GridpilotError("there are no earlier zones to restore")
            self._set(earlier)
            self._catch_up()

    def _download(self, _: Request) -> dict[str, Any]:
        """The masks in force, given and drawn together."""
        kinds = ("keepout", KEEPOUT, masks.Keepout), ("speed_zones", SPEED, masks.SpeedZones)
        heard = self.robot.masks
        grids = {name: heard[on] for name, on, kind in kinds if on in heard and kind(heard[on])}
        if not grids:
            raise GridpilotError("there are no zones to download")
        return {"name": "zones.zip", "data": zip_of(grids)}


def _consequence(zone: Zone, state: DriverState) -> str:
    """What a new keep-out zone means for the robot as it was, if anything."""
    if zone.percent != KEEP_OUT:
        return ""
    goal, pose = state.goal if state.snapshot.active else None, state.pose
    if goal and zone.distance(goal.x, goal.y) < state.radius:
        return "It covers the robot's goal, so the robot will not drive there."
    if pose and zone.distance(pose.x, pose.y) < state.radius:
        when = "now leaves it" if state.snapshot.active else "stays put; its next goal leads it out"
        return f"The robot is in it, and {when} by the shortest way."
    return ""
