"""map_node: publishes a map file, lets RViz toggle its walls, and saves it."""

from __future__ import annotations

import itertools
from dataclasses import replace
from pathlib import Path

from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.formats.maps import save_map
from gridpilot.grid.grid import BLOCKED_FROM, FREE, OCCUPIED, Grid
from gridpilot.ros import messages
from gridpilot.ros.inputs import listen_to_maps
from gridpilot.ros.parameters import Parameters
from gridpilot.ros.process import LATCHED, Process, run_alone
from gridpilot.ros.settings import MapSettings, MapSource
from gridpilot.sensing.mapper import known_part
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings


class MapNode:
    """With `unknown` it publishes only the start mark, and saves the map that the robot builds."""

    def __init__(self, process: Process, optional: bool = False) -> None:
        self._node = node = process.node("map_node")
        self._settings = Parameters(node, "map_node")
        source, chosen = self._settings[MapSource], self._settings[ScenarioSettings]
        self._grid: Grid | None = None
        if source.map:
            scenario = load_scenario(source.map, chosen)
            for note in scenario.grid.notes:
                node.get_logger().info(note)
            if scenario.goal:
                node.get_logger().info("the goal mark is at {:g},{:g}".format(*scenario.goal))
            if scenario.grid.start is not None or chosen.start:
                starts = node.create_publisher(PoseStamped, "start_pose", LATCHED)
                starts.publish(messages.pose_message(self._header(), *scenario.start))
        elif not source.unknown and optional:
            process.nodes.remove(node)
            node.destroy_node()
            return
        elif not source.unknown:
            raise BadInput("map_node needs a map: --ros-args -p map:=FILE")
        if source.unknown:
            listen_to_maps(process, node, lambda grid, _: setattr(self, "_grid", grid))
        else:
            self._maps = node.create_publisher(OccupancyGrid, "map", LATCHED)
            self._publish(scenario.grid)
            process.heavy.subscribe(node, PointStamped, "clicked_point", self._toggle, 100)
        process.heavy.serve(node, Trigger, "save_map", self._save)

    def _header(self) -> Header:
        stamp = self._node.get_clock().now().to_msg()
        return Header(stamp=stamp, frame_id=self._settings[MapSettings].frame)

    def _publish(self, grid: Grid) -> None:
        self._grid = grid
        self._maps.publish(messages.map_message(self._header(), grid))

    def _toggle(self, message: PointStamped) -> None:
        grid, frame, point = self._grid, self._settings[MapSettings].frame, message.point
        assert grid is not None
        if messages.frame_of(message) not in ("", frame):
            raise BadInput(f"the point is in frame '{message.header.frame_id}', not '{frame}'")
        cell = grid.world_to_cell(point.x, point.y)
        if not grid.contains(*cell):
            raise BadInput(f"({point.x:.2f}, {point.y:.2f}) is off the map")
        occupancy = grid.occupancy.copy()
        occupancy[cell] = FREE if occupancy[cell] >= BLOCKED_FROM else OCCUPIED
        self._publish(replace(grid, occupancy=occupancy))

    def _save(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        named = self._settings[MapSettings].save_as
        file = Path(named or self._unused_name()).expanduser().absolute()
        try:
            if self._grid is None:
                raise GridpilotError("there is no map yet")
            file = file if file.suffix else file.with_suffix(".yaml")
            grid = known_part(self._grid) if self._settings[MapSource].unknown else self._grid
            save_map(grid, file, overwrite=bool(named))
            response.success, response.message = True, str(file)
        except GridpilotError as error:
            response.message = str(error)
        return response

    def _unused_name(self) -> str:
        stem = Path(self._settings[MapSource].map).stem or "map"
        stems = (f"{stem}_saved_{number}" for number in itertools.count(1))
        free = (s for s in stems if not any(Path(s + end).exists() for end in (".yaml", ".pgm")))
        return next(free) + ".yaml"


def main() -> None:
    run_alone(MapNode)
