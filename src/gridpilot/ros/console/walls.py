"""Editing the map's walls. The page holds a draft; the map node alone publishes the map."""

from __future__ import annotations

import threading
from collections import deque
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray
from std_msgs.msg import Header

from gridpilot.costmap.zones import Keepout
from gridpilot.errors import BadInput, GridpilotError, NoAnswer
from gridpilot.geometry import FARTHEST
from gridpilot.grid.grid import BLOCKED_FROM, FREE, OCCUPIED, UNKNOWN, Grid, box_of
from gridpilot.grid.patch import UNCHANGED, patch_of
from gridpilot.grid.wall_brush import WIDEST, stroke_boxes
from gridpilot.navigation.snapshot import State
from gridpilot.ros.adapters import messages
from gridpilot.ros.console.map_info import MapInfo
from gridpilot.ros.console.task import Task
from gridpilot.web.request import Request
from gridpilot.web.viewer import Viewer

if TYPE_CHECKING:
    from gridpilot.ros.console.console import Console

MOST_POINTS, MOST_BOXES, MOST_STROKES = 5000, 50_000, 1000  # of a stroke, and of a draft
MOST_CELLS = 1_000_000  # that one publication changes
MOST_UNDOS = 20
CONFIRM_WAIT = 5.0  # s for the edited map to come back
STOPPING_TIME = 0.6  # s at top speed, of the way ahead on which no wall may appear
TOUCHING = 0.99  # radii; a little under 1, since distances are measured only up to the radius

NO_MAP = "There is no map yet."
BUILT = "The robot draws this map from its scans, so it cannot be edited. Use a keep-out zone."
FOREIGN = (
    "Another node publishes this map, so it cannot be edited here. Use a keep-out zone, "
    "or let gridpilot alone publish it, with --map FILE."
)


class Edit(NamedTuple):
    """Some cells of a map, by flat index, with their values before and after."""

    layout: str
    cells: NDArray[np.intp]
    before: NDArray[np.int8]
    after: NDArray[np.int8]


def layout_name(grid: Grid) -> str:
    """The page quotes this, so that a draft is never put on another map."""
    return repr(grid.layout)


class Walls(Task):
    NAME = "walls"

    def __init__(self, console: Console, info: MapInfo) -> None:
        super().__init__(console)
        self._info = info
        self._published: deque[Edit] = deque(maxlen=MOST_UNDOS)
        self._lock = threading.Lock()
        self._patches = self.client.node.create_publisher(OccupancyGrid, "map_patch", 10)
        console.on_tick.append(self._report)

    def join(self, viewer: Viewer) -> None:
        super().join(viewer)
        viewer.on("wall_stroke", self._stroke)
        self.console.command(viewer, "publish_walls", self._publish)
        self.console.command(viewer, "undo_walls", self._undo)

    def _why_not(self) -> str:
        state, topic = self.robot.state, self.robot.map_topic
        if state and state.is_mapping:
            return BUILT
        if not self.robot.grid:
            return NO_MAP
        is_ours = self._info.is_of_our_map and self._patches.get_subscription_count()
        return "" if is_ours and self.client.node.count_publishers(topic) == 1 else FOREIGN

    def _report(self) -> None:
        grid, reason = self.robot.grid, self._why_not()
        layout = layout_name(grid) if grid and not reason else ""
        can_undo = any(each.layout == layout for each in list(self._published)[-1:])
        self.show(reason=reason, layout=layout, canUndo=can_undo)

    def _editable_map(self, request: Request) -> Grid:
        if reason := self._why_not():
            raise GridpilotError(reason)
        if request.text("layout", 1000) != layout_name(grid := self.require_map()):
            raise GridpilotError("that was drawn on another map")
        return grid

    def _stroke(self, request: Request) -> dict[str, Any]:
        """Changes nothing: it only says which cells a stroke would take."""
        grid, points = self._editable_map(request), request.array("points", float, 2 * MOST_POINTS)
        if not points.size or points.size % 2 or abs(points).max() > FARTHEST:
            raise BadInput("points must be pairs of x and y, in metres")
        maze = self._info.with_pitch(grid)
        radius = self.console.require_driver().radius
        boxes = stroke_boxes(maze, points.reshape(-1, 2), request.flag("isWall"), radius)
        if len(boxes) > MOST_BOXES:
            raise BadInput("the stroke is too long; draw it in parts")
        return {"boxes": boxes}

    def _publish(self, request: Request) -> dict[str, Any]:
        with self._lock:
            grid = self._editable_map(request)
            cells = _with_strokes(grid, request.parts("strokes", MOST_STROKES))
            if (changed := np.flatnonzero(cells != grid.occupancy)).size > MOST_CELLS:
                raise BadInput(f"at most {MOST_CELLS:,} cells can be changed at once")
            if changed.size:
                values = grid.occupancy.flat[changed], cells.flat[changed]
                self._send(grid, changed, values[1])
                self._published.append(Edit(layout_name(grid), changed, *values))
        return {"cells": changed.size}

    def _undo(self, request: Request) -> None:
        """Take back the last publication, except where someone has changed a cell since."""
        with self._lock:
            grid = self._editable_map(request)
            if not (self._published and self._published[-1].layout == layout_name(grid)):
                raise GridpilotError("there is nothing to undo")
            edit = self._published[-1]
            if (is_ours := grid.occupancy.flat[edit.cells] == edit.after).any():
                self._send(grid, edit.cells[is_ours], edit.before[is_ours])
            self._published.pop()

    def _send(self, grid: Grid, cells: NDArray[np.intp], values: NDArray[np.int8]) -> None:
        """Returns once the map node has published the result."""
        self._check_room(grid, cells[(values >= BLOCKED_FROM) | (values == UNKNOWN)])
        patch = np.full(grid.shape, UNCHANGED, np.int8)
        patch.flat[cells] = values
        box = box_of(patch != UNCHANGED)
        assert box
        self._patches.publish(messages.map_message(Header(), patch_of(grid, box, patch[box])))

        def is_published() -> bool:
            now = self.robot.grid
            return bool(
                now and now.same_layout(grid) and (now.occupancy.flat[cells] == values).all()
            )

        if not self.client.wait(is_published, CONFIRM_WAIT):
            raise NoAnswer("the map node has not published the edited map")

    def _check_room(self, grid: Grid, walls: NDArray[np.intp]) -> None:
        """In a simulation the map is the world, so a wall on the robot would be a collision."""
        state = self.robot.state
        if not (state and state.pose and walls.size):
            return
        spots, path = np.array([state.pose[:2]]), self.robot.path
        if state.snapshot.state is State.DRIVING:
            is_near = np.hypot(*(path - spots).T) < state.max_speed * STOPPING_TIME
            spots = np.vstack((spots, path[is_near]))
        added = np.zeros(grid.shape, np.int8)
        added.flat[walls] = OCCUPIED
        gaps = Keepout(Grid(added, grid.resolution, grid.origin)).distances(spots, state.radius)
        if (touches := gaps < TOUCHING * state.radius).any():
            where = "on the robot" if touches[0] else "just ahead of the robot"
            raise GridpilotError(f"a wall would stand {where}, so the map is unchanged")


def _with_strokes(grid: Grid, strokes: list[Request]) -> NDArray[np.int8]:
    cells, left = grid.occupancy.copy(), MOST_BOXES
    for stroke in strokes:
        numbers = stroke.array("boxes", np.int32, 4 * MOST_BOXES)
        if (left := left - numbers.size // 4) < 0:
            raise BadInput("too much was drawn at once; undo some, and publish it in parts")
        boxes = numbers[: numbers.size // 4 * 4].reshape(-1, 4)
        if numbers.size % 4 or (boxes < 0).any() or (boxes[:, 2:] - boxes[:, :2] > WIDEST).any():
            raise BadInput(f"a box is four rows and columns, at most {WIDEST} cells apart")
        value = OCCUPIED if stroke.flag("isWall") else FREE
        for top, first, bottom, last in boxes.tolist():
            cells[top:bottom, first:last] = value
    return cells
