"""Exploring, and saving the map."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticStatus

from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure
from gridpilot.grid.grid import UNKNOWN, Grid
from gridpilot.grid.resample import for_saving
from gridpilot.navigation.snapshot import State
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.console.map_info import MapInfo
from gridpilot.ros.console.task import Task, zip_of
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console

EXPLORE_WAIT, SAVE_WAIT = 3.0, 30.0  # s for a reply
HAS_A_MAP = "this robot was given its map. To explore, start it with --unknown"
NO_SAVER = "no gridpilot map node runs, so the robot cannot save the map. Download it instead"


class Mapping(Task):
    NAME = "mapping"

    def __init__(self, console: Console, info: MapInfo) -> None:
        super().__init__(console)
        self._info, self._goal = info, 0
        self._saved = self._complaint = ""
        self.client.subscribe(DiagnosticStatus, "pose_status", self._on_pose_status, LATCHED)
        console.on_tick.append(self._report)

    def join(self, viewer: Viewer) -> None:
        super().join(viewer)
        self.console.command(viewer, "explore", self._explore, moves=True)
        self.console.command(viewer, "save_map", self._save)
        viewer.on("download_map", self._download)

    def _on_pose_status(self, message: DiagnosticStatus) -> None:
        values = messages.values_of(message)
        is_ruined = values.get("code") == Failure.MAP_UNRELIABLE
        self._complaint = values.get("reason", "") if is_ruined else ""

    def _report(self) -> None:
        state, exploring = self.robot.state, ""
        if state and self._goal and state.snapshot.goal == self._goal:
            is_done = state.snapshot.state is State.ARRIVED
            exploring = "done" if is_done else "under way" if state.snapshot.active else ""
        self.show(
            canExplore=self.client.offers("explore"),
            exploring=exploring,
            canSave=self.client.offers("save_map"),
            saved=self._saved,
        )

    def _explore(self, request: Request) -> None:
        self.console.require_driver()
        if not self.client.offers("explore"):
            raise GridpilotError(HAS_A_MAP)
        try:
            self._goal = int(self.client.trigger_once("explore", EXPLORE_WAIT))
        finally:
            if self.console.is_voided(request):  # its `cancel` may have overtaken this request
                self.client.cancel()

    def _save(self, request: Request) -> dict[str, Any]:
        """A node with `save_as` replaces that file, so the page must first say that it may."""
        self._seen_map()
        if not self.client.offers("save_map"):
            raise GridpilotError(NO_SAVER)
        if (fixed := self._info.save_as) and not request.flag("mayReplace"):
            return {"wouldReplace": os.path.basename(fixed)}
        self._saved = self.client.trigger_once("save_map", SAVE_WAIT)
        return {"saved": self._saved, "doubt": self._doubt()}

    def _download(self, _: Request) -> dict[str, Any]:
        """The cells that `save_map` would write."""
        grid, state = self._seen_map(), self.robot.state
        grid = for_saving(grid) if state and state.is_mapping else self._info.with_pitch(grid)
        return {"name": "map.zip", "data": zip_of({"map": grid}), "doubt": self._doubt()}

    def _seen_map(self) -> Grid:
        if (grid := self.require_map()).occupancy.max() == UNKNOWN:
            raise GridpilotError("the map is still all unknown")
        return grid

    def _doubt(self) -> str:
        """Why our SLAM distrusts its map, if it still does."""
        state = self.robot.state
        return self._complaint if state and state.doubt else ""
