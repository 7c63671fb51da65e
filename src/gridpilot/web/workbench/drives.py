"""The Drive view's requests. The simulator is imported only when a page first asks for a drive."""

from __future__ import annotations

import math
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from gridpilot.errors import BadInput
from gridpilot.grid.grid import Grid
from gridpilot.web.request import Request
from gridpilot.web.workbench import drive_choices
from gridpilot.web.workbench.desk import Desk

if TYPE_CHECKING:
    from gridpilot.web.scene import Scene
    from gridpilot.web.workbench.drive_run import DriveRun

MOST_CELLS = 4096**2  # of the map at scale
SLOWEST, FASTEST = 0.1, 1000.0  # times real time


def attach(desk: Desk) -> None:
    drives, viewer = Drives(desk), desk.viewer
    viewer.on("drive.choices", lambda request: drive_choices.on_offer(desk.options))
    viewer.on("drive.prepare", drives.prepare)
    viewer.on("drive.play", drives.play)
    viewer.on("drive.pause", drives.pause)
    viewer.on("drive.speed", drives.set_speed)
    viewer.on("drive.wall", drives.change_walls)
    viewer.on("drive.cell", drives.find_cell)
    viewer.on_leave(drives.close)


class Drives:
    """One page's drives, of which there is one at a time."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._viewer = desk, desk.viewer
        self._run: DriveRun | None = None
        self._grid: Grid | None = None  # the maze at scale
        self._room = 0.0  # m of clearance that the robot likes
        self._scene: Scene | None = None
        self._turn, self._speed = threading.Lock(), 1.0

    def prepare(self, request: Request) -> dict[str, Any]:
        """End any drive, and stand a robot at the maze's start; or say what is in the way of that.

        Dropped walls stay if the world is the same.
        """
        from gridpilot.web.scene import Scene

        options = drive_choices.chosen(self._desk.options, request)
        if not self._scene:
            self._scene = Scene()
            self._scene.watch(self._viewer)
        last = self._run
        self.close()
        try:
            run = self._run = self._new_run(options, self._scene)
        except BadInput as error:
            self._scene.replace(map=self._grid)
            self._viewer.send("drive", {"phase": "unready", "problem": str(error)})
            self._viewer.send("drive.walls", {"count": 0, "corners": []})
            return {}
        if last:
            run.walls.take_over(last.walls)
        run.speed = self._speed
        run.show_start()
        self._show_walls(run)
        if self._viewer.left.is_set():
            self.close()
        robot = run.loop.scenario.robot
        return {
            "radius": robot.radius,
            "topSpeed": robot.max_speed,
            "lidarRange": robot.lidar_range,
            "cell": run.loop.scenario.grid.pitch,
            "isCramped": run.loop.simulator.min_clearance < robot.tight - robot.radius,
            "patience": run.loop.navigator.settings.patience,
        }

    def play(self, request: Request) -> None:
        run = self._ready_run()
        if not (run.loop.scenario.goal or run.loop.navigator.settings.unknown):
            raise BadInput("set a goal first, or drive without a map to explore")
        run.play()

    def pause(self, request: Request) -> None:
        self._ready_run().pause()

    def set_speed(self, request: Request) -> None:
        self._speed = request.number("speed", SLOWEST, FASTEST)
        if run := self._run:
            run.speed = self._speed

    def find_cell(self, request: Request) -> dict[str, Any]:
        """The cell of the page's maze that is at a position, or beside it if the robot needs."""
        from gridpilot.grid.maze_cells import MazeCells
        from gridpilot.sim.ends import room_near

        if not self._grid:
            raise BadInput("this maze cannot be driven")
        place, cells = _place(request), MazeCells(self._grid)
        if not cells.contains(cell := cells.at(place.real, place.imag)):
            raise BadInput("that is off the map")
        if self._desk.grid.thin_walls:
            return {"row": 2 * cell[0] + 1, "col": 2 * cell[1] + 1}
        row, col = room_near(self._grid, cell, self._room)
        return {"row": row, "col": col}

    def change_walls(self, request: Request) -> None:
        """A tap takes out a dropped wall within `reach` of it, or else drops one."""
        run, action = self._ready_run(), request.choice("action", ("tap", "line", "ahead", "clear"))
        with run.between_steps():
            if action == "tap":
                place = _place(request)
                if not run.walls.remove_at(place, request.number("reach", 0)):
                    run.walls.drop_at(place)
            elif action == "line":
                run.walls.drop_line(_place(request), _place(request.part("to")))
            elif action == "clear":
                run.walls.clear()
            else:
                run.walls.drop_ahead()
        self._show_walls(run)

    def close(self) -> None:
        run, self._run, self._grid = self._run, None, None
        if run:
            run.stop()

    def _new_run(self, options: Mapping[str, Any], scene: Scene) -> DriveRun:
        """Terrain is driven as plain floor. Raises BadInput."""
        from gridpilot.driving import loop_for, scenario_for
        from gridpilot.grid.scale import CORRIDOR, at_scale
        from gridpilot.robot.model import load_robot
        from gridpilot.web.workbench.drive_run import DriveRun

        maze = replace(self._desk.grid, costs=None)
        fineness = (CORRIDOR + 1) / 2 if maze.thin_walls else 1
        if maze.occupancy.size * fineness**2 > MOST_CELLS:
            side = math.isqrt(MOST_CELLS) // (CORRIDOR + 1 if maze.thin_walls else 1)
            raise BadInput(f"the maze is too large to drive here; the limit is {side} x {side}")
        robot = load_robot(options["robot"])
        self._grid, self._room = at_scale(maze, robot.radius), robot.comfortable
        loop = loop_for(scenario_for(self._grid, options), options)
        return DriveRun(loop, scene, self._turn, partial(self._viewer.send, "drive"))

    def _ready_run(self) -> DriveRun:
        if not (run := self._run):
            raise BadInput("there is no robot on the maze yet")
        return run

    def _show_walls(self, run: DriveRun) -> None:
        walls = {"count": len(run.walls.walls), "corners": run.walls.outlines()}
        self._viewer.send("drive.walls", walls)


def _place(request: Request) -> complex:
    return complex(request.number("x"), request.number("y"))
