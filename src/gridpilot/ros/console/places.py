"""The driver's named places, in the page."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from rcl_interfaces.srv import SetParameters

from gridpilot.errors import BadInput, GridpilotError, NoAnswer
from gridpilot.formats.places import check_new_name, clean_name, find_place
from gridpilot.formats.places_file import places_text
from gridpilot.geometry import Goal
from gridpilot.grid.grid import BLOCKED_FROM
from gridpilot.ros.adapters.map_memory import MapMemory, file_for
from gridpilot.ros.adapters.zones_server import ZoneReport
from gridpilot.ros.console.task import Task, read_goal
from gridpilot.ros.tools.remote_places import RemotePlaces
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console

LOOK_PERIOD = 1.0  # s between two looks for changes that were made elsewhere
LONGEST_TEXT = 1000  # characters, so that `clean_name` is what refuses a long name


class Places(Task):
    """The driver holds the places. Each request changes one, so two editors lose nothing.

    If it has no file for them, they are remembered here, and given to the next driver of that map.
    `report` says which driver and map there are now.
    """

    NAME = "places"

    def __init__(self, console: Console, report: Callable[[], ZoneReport | None]) -> None:
        super().__init__(console)
        self._memory = MapMemory(file_for("places", self.client.node.get_namespace()), _goal_of)
        self._report, self._driver = report, ""  # the last driver that was looked at
        self._given: dict[str, Goal] | None = None  # what it held after our last change
        self._store, self._lock = RemotePlaces(self.client), threading.Lock()
        self.client.service(SetParameters, "set_places")
        self.client.repeat(self._watch)

    def join(self, viewer: Viewer) -> None:
        super().join(viewer)
        self.console.command(viewer, "add_place", self._add)
        self.console.command(viewer, "rename_place", self._rename)
        self.console.command(viewer, "remove_place", self._remove)
        self.console.command(viewer, "go_to_place", self._go, moves=True)
        viewer.on("download_places", self._download)

    def _watch(self) -> None:
        is_new = (report := self._report()) and report.map and report.driver != self._driver
        is_due = (self.robot.state or is_new) and self.client.offers("get_places")
        if is_due:
            self._look()
        self.client.closed.wait(LOOK_PERIOD if is_due else LOOK_PERIOD / 10)

    def _look(self, has_changed: bool = False) -> None:
        with self._lock, suppress(NoAnswer):
            file, places, problem, are_kept = "", {}, "", False
            report = self._report()
            with suppress(BadInput):
                file = os.path.basename(self._store.file())
            try:
                places = self._store.read()
                if report and report.map and not file:
                    places = self._keep(report, places, has_changed)
                    problem, are_kept = self._memory.problem, self._memory.keeps(report.map)
            except BadInput as error:
                problem = str(error)
            if report and report.map:
                self._driver = report.driver
            listed = [{"name": name, **goal._asdict()} for name, goal in places.items()]
            self.show(places=listed, file=file, areKept=are_kept, problem=problem)

    def _keep(
        self, report: ZoneReport, places: dict[str, Goal], has_changed: bool
    ) -> dict[str, Goal]:
        """Remember the places after a change. A new driver first gets those of its map back."""
        if report.driver != self._driver:
            self._given = None
            for name, goal in self._memory.recall(report.map).items():
                if name not in places:
                    self._store.save(name, goal)
                    places, has_changed = {**places, name: goal}, True
        if has_changed:
            self._given = places
        self._memory.note(report.driver, report.map, self._given)
        return places

    @contextmanager
    def _editing(self) -> Iterator[None]:
        self.console.require_driver()
        with self._lock:
            yield
        self._look(has_changed=True)

    def _add(self, request: Request) -> dict[str, Any]:
        """With no x and y, where the robot stands."""
        name = read_name(request, "name")
        goal = self._tapped(request) if request.has("x") else self._here()
        with self._editing():
            check_new_name(self._store.read(), name)
            self._store.save(name, goal)
        return {"name": name}

    def _tapped(self, request: Request) -> Goal:
        goal, grid = read_goal(request), self.require_map()
        cell = grid.world_to_cell(goal.x, goal.y)
        if not (grid.contains(*cell) or self.console.require_driver().is_mapping):
            raise BadInput("that spot is off the map")
        if grid.contains(*cell) and grid.occupancy[cell] >= BLOCKED_FROM:
            raise BadInput("that spot is in a wall")
        return goal

    def _here(self) -> Goal:
        doubt, pose = self.console.require_driver().doubt, self.robot.pose
        if doubt or not pose:
            raise GridpilotError(f"the robot is not sure where it is: {doubt or 'no odometry'}")
        return Goal(*pose)

    def _rename(self, request: Request) -> dict[str, Any]:
        old, new = read_name(request, "name"), read_name(request, "to")
        with self._editing():
            self._store.rename(old, new)
        return {"name": new}

    def _remove(self, request: Request) -> None:
        with self._editing():
            self._store.remove(read_name(request, "name"))

    def _go(self, request: Request) -> None:
        """To the place as it is shown. Asking the driver first could let a Stop slip past."""
        shown = self._shown["places"] if self._shown else []
        places = {each["name"]: Goal(each["x"], each["y"], each["yaw"]) for each in shown}
        self.console.send_goal(find_place(places, read_name(request, "name")))

    def _download(self, _: Request) -> dict[str, Any]:
        self.console.require_driver()
        return {"name": "places.yaml", "data": places_text(self._store.read()).encode()}


def read_name(request: Request, field: str) -> str:
    return clean_name(request.text(field, LONGEST_TEXT))


def _goal_of(numbers: list[float | None]) -> Goal:
    return Goal(*(float(each) for each in numbers if each is not None))
