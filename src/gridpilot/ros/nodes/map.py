"""map_node: publishes a map file, takes edits of its walls, and saves it."""

from __future__ import annotations

import itertools
import os
from dataclasses import astuple, replace
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.formats.files import check_outputs
from gridpilot.formats.maps import files_written, save_map
from gridpilot.grid.grid import BLOCKED_FROM, FREE, OCCUPIED, Grid
from gridpilot.grid.patch import patched
from gridpilot.grid.resample import for_saving
from gridpilot.input_files import input_files
from gridpilot.navigation.settings import ZoneSettings
from gridpilot.robot.model import load_robot
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import listen_to_maps
from gridpilot.ros.adapters.marker_layer import MarkerLayer
from gridpilot.ros.adapters.mask_files import mask_files
from gridpilot.ros.adapters.nav2.names import Offer, offer_to_nav2_clients
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.overlay import goal_mark
from gridpilot.ros.adapters.process import Process, run_alone
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.settings import MapSettings, MapSource
from gridpilot.sim.ends import describe_ends
from gridpilot.sim.scenario import load_scaled, load_scenario, with_world
from gridpilot.sim.settings import ScenarioSettings, WorldSettings


class MapNode(HostedNode):
    """With `unknown` it publishes only the start mark, and saves the map that the robot builds.

    An `optional` one that has neither a map nor `unknown` takes itself off the graph. It
    shares a process with the driver, and leaves the mask files to that.
    """

    def __init__(self, process: Process, optional: bool = False) -> None:
        super().__init__(process, "map_node")
        source, chosen = self.settings[MapSource], self.settings[ScenarioSettings]
        self._grid: Grid | None = None
        self._files = [source.map] if source.map else []  # that have been loaded, the latest last
        self._goal_mark: MarkerLayer | None = None
        if source.map:
            scenario = load_scenario(source.map, chosen)
            is_maze = scenario.grid.start is not None
            ends = describe_ends(scenario.grid, scenario.start, None, chosen) if is_maze else []
            for note in (*scenario.grid.notes, *ends):
                self.get_logger().info(note)
            if scenario.goal:
                self.get_logger().info("the goal mark is at {:g},{:g}".format(*scenario.goal))
                self._goal_mark = goal_mark(self, scenario)
            told = WorldSettings(initial_pose=self.settings[MapSettings].initial_pose)
            start = with_world(scenario, told, chosen).initial_pose
            is_given = chosen.start or chosen.start_cell or told.initial_pose
            if start and (scenario.grid.start is not None or is_given):
                starts = self.create_publisher(PoseStamped, "start_pose", LATCHED)
                starts.publish(messages.pose_message(self._header(), *start))
        elif not source.unknown and optional:
            self.destroy_node()
            return
        elif not source.unknown:
            raise BadInput("map_node needs a map: --ros-args -p map:=FILE")
        self._infos = self.create_publisher(DiagnosticStatus, "map_info", LATCHED)
        if source.unknown:
            listen_to_maps(self, lambda grid, *_: setattr(self, "_grid", grid))
            self._describe(None)
        else:
            self._maps = self.create_publisher(OccupancyGrid, "map", LATCHED)
            self._publish(scenario.grid)
            self.subscribe(PointStamped, "clicked_point", self._toggle, 100)
            self.subscribe(OccupancyGrid, "map_patch", self._patch, 100)
        for file in () if optional else mask_files(self, self.settings[ZoneSettings]).values():
            file.publish(self._header())
        self.serve(Trigger, "save_map", self._save)
        self.start()
        offer_to_nav2_clients(self, self._nav2_offers, "maps")

    def on_tick(self) -> None:
        if self._goal_mark:
            self._goal_mark.show()

    def _header(self) -> Header:
        stamp = self.get_clock().now().to_msg()
        return Header(stamp=stamp, frame_id=self.settings[MapSettings].frame)

    def _publish(self, grid: Grid) -> OccupancyGrid:
        self._grid, message = grid, messages.map_message(self._header(), grid)
        self._maps.publish(message)
        self._describe(grid)
        return message

    def _describe(self, published: Grid | None) -> None:
        """What an editor needs to know, and an OccupancyGrid cannot say."""
        values = {
            "topic": self.resolve_topic_name("map") if published else "",
            "pitch": published.pitch if published else 0.0,
            "save_as": self.settings[MapSettings].save_as,
        }
        self._infos.publish(messages.diagnostic_message("map", "", DiagnosticStatus.OK, **values))

    def _nav2_offers(self) -> list[Offer]:
        from gridpilot.ros.adapters.nav2.map_server import load_map_service

        return [load_map_service(None if self.settings[MapSource].unknown else self._load)]

    def _load(self, file: str) -> OccupancyGrid:
        """The robot stays where it is, so the new map's start mark means nothing."""
        chosen = self.settings[ScenarioSettings]
        grid = load_scaled(file, load_robot(chosen.robot), chosen)
        with self.lock:
            self._files = [*(each for each in self._files if each != file), file]
            return self._publish(grid)

    def _toggle(self, message: PointStamped) -> None:
        grid, point = self._map_for(message, "point"), message.point
        cell = grid.world_to_cell(point.x, point.y)
        if not grid.contains(*cell):
            raise BadInput(f"({point.x:.2f}, {point.y:.2f}) is off the map")
        occupancy = grid.occupancy.copy()
        occupancy[cell] = FREE if occupancy[cell] >= BLOCKED_FROM else OCCUPIED
        self._publish(replace(grid, occupancy=occupancy))

    def _patch(self, message: OccupancyGrid) -> None:
        self._publish(patched(self._map_for(message, "patch"), messages.read_map(message)))

    def _map_for(self, edit: PointStamped | OccupancyGrid, what: str) -> Grid:
        frame = self.settings[MapSettings].frame
        assert self._grid is not None
        if messages.frame_of(edit) not in ("", frame):
            raise BadInput(f"the {what} is in frame '{edit.header.frame_id}', not '{frame}'")
        return self._grid

    def _save(self, response: Trigger.Response) -> None:
        named = self.settings[MapSettings].save_as
        file = Path(os.path.expanduser(named or self._unused_name())).absolute()
        maps = filter(None, (*self._files, *astuple(self.settings[ZoneSettings])))
        read = input_files(self.settings[ScenarioSettings].robot, *maps)
        try:
            if self._grid is None:
                raise GridpilotError("there is no map yet")
            file = file if file.suffix else file.with_suffix(".yaml")
            grid = for_saving(self._grid) if self.settings[MapSource].unknown else self._grid
            check_outputs(files_written(file), read, overwrite=bool(named))
            save_map(grid, file, overwrite=bool(named))
            response.success, response.message = True, str(file)
        except GridpilotError as error:
            response.message = str(error)

    def _unused_name(self) -> str:
        stem = Path(self._files[-1]).stem if self._files else "map"
        stems = (f"{stem}_saved_{number}" for number in itertools.count(1))
        free = (s for s in stems if not any(Path(s + end).exists() for end in (".yaml", ".pgm")))
        return next(free) + ".yaml"


def main() -> None:
    run_alone(MapNode)
