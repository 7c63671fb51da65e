"""The console: one ROS node between a robot and any number of pages."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from gridpilot.errors import GridpilotError, NoAnswer
from gridpilot.geometry import Goal, Pose, Velocity
from gridpilot.ros.adapters.joystick import TOPIC as JOYSTICK_TOPIC
from gridpilot.ros.adapters.state_report import DriverState
from gridpilot.ros.console.checkup import Checkup
from gridpilot.ros.console.client import ConsoleClient
from gridpilot.ros.console.display import Display
from gridpilot.ros.console.joystick import Joystick, within_limits
from gridpilot.ros.console.map_info import MapInfo
from gridpilot.ros.console.mapping import Mapping
from gridpilot.ros.console.patrols import Patrols
from gridpilot.ros.console.placer import Placer
from gridpilot.ros.console.places import Places
from gridpilot.ros.console.robot_view import RobotView
from gridpilot.ros.console.stop import Stop
from gridpilot.ros.console.task import Task, read_goal
from gridpilot.ros.console.walls import Walls
from gridpilot.ros.console.zones import Zones
from gridpilot.ros.tools.session import REPLY_WAIT
from gridpilot.web.request import Request
from gridpilot.web.service import Service
from gridpilot.web.viewer import Handler, Viewer

TICK_PERIOD = 0.1  # s
OLDEST_COMMAND = 1.0  # s


class Console(Service):
    """Every page hears the server's clock ten times a second, and quotes it in each command.

    So a command that a stalled connection has held up is known by its age, and is refused.

    Attributes:
        on_stop: each is called when Stop is pressed, on the server's thread, and must not block.
        on_tick: each is called ten times a second, on the console's thread.
    """

    mode = "console"

    def __init__(self, namespace: str = "", ros_args: Sequence[str] = ()) -> None:
        self.client = client = ConsoleClient(namespace, ros_args)
        self.robot = RobotView(client)
        self.on_stop: list[Callable[[], None]] = []
        self.on_tick: list[Callable[[], None]] = []
        self._stop, self._joystick = Stop(client), Joystick(client)
        self._placer, self._checkup = Placer(client, self.robot), Checkup(client)
        self._display = Display(client, self.robot, self._stop, self._joystick, self._checkup)
        info, zones = MapInfo(client, self.robot), Zones(self)
        self._tasks: list[Task] = [
            Places(self, lambda: zones.report),
            Patrols(self),
            zones,
            Walls(self, info),
            Mapping(self, info),
        ]
        client.repeat(self._tick)

    def join(self, viewer: Viewer) -> None:
        viewer.on("stop", self._on_stop, urgent=True)
        viewer.on("joystick", partial(self._on_joystick, viewer), urgent=True)
        viewer.on("release", lambda _: self._joystick.release(viewer), urgent=True)
        viewer.on_leave(lambda: self._joystick.release(viewer))
        viewer.on("doctor", lambda _: self._checkup.request())
        self.command(viewer, "goal", lambda r: self.send_goal(read_goal(r)), moves=True)
        self.command(viewer, "pose", self._on_pose)
        self.command(viewer, "pause", lambda _: self._ask("pause"))
        self.command(viewer, "resume", lambda _: self._ask("resume"), moves=True)
        self._display.watch(viewer)
        for task in self._tasks:
            task.join(viewer)

    def close(self) -> None:
        self._joystick.release()
        for task in self._tasks:
            task.close()
        self.client.wait(lambda: self._joystick.is_at_rest, 1.0)
        self.client.close()

    def command(self, viewer: Viewer, name: str, handler: Handler, moves: bool = False) -> None:
        """Like `viewer.on`, for what must be done now or never. If it `moves`, Stop voids it."""

        def handle(request: Request) -> dict[str, Any] | None:
            given_at = request.number("clock", 0, math.inf)
            if viewer.left.is_set() or not 0 <= time.monotonic() - given_at < OLDEST_COMMAND:
                raise GridpilotError("that was not carried out, because it arrived too late")
            if moves:
                self._stop.allow_motion(given_at)
                self._placer.forget()
            return handler(request)

        viewer.on(name, handle)

    def is_voided(self, request: Request) -> bool:
        """Whether Stop has been pressed since a command was given: for one that takes a while."""
        return request.number("clock", 0, math.inf) < self._stop.pressed_at

    def broadcast(self, name: str, message: Any) -> None:
        for viewer in self._display.viewers:
            viewer.send(name, message)

    def require_driver(self) -> DriverState:
        """Raises NoAnswer."""
        if not (state := self.robot.state):
            raise NoAnswer(f"no driver answers in the namespace {self.client.node.get_namespace()}")
        return state

    def send_goal(self, goal: Goal) -> None:
        """Raises NoAnswer."""
        self.require_driver()
        self.client.send_goal(goal)

    def _tick(self) -> None:
        self.robot.tick(is_watched=bool(self._display.viewers))
        self._display.tick()
        if complaint := self._placer.complaint():
            self.broadcast("complaint", {"text": complaint})
        for listener in self.on_tick:
            listener()
        self.client.closed.wait(TICK_PERIOD)

    def _on_stop(self, _: Request) -> dict[str, Any]:
        self._stop.press()
        self._joystick.release()
        for listener in self.on_stop:
            listener()
        return {"count": self._stop.count, "clock": time.monotonic()}

    def _on_joystick(self, viewer: Viewer, request: Request) -> dict[str, Any]:
        """`began` is the time that the page quoted when the stick was pressed."""
        state, quoted = self.require_driver(), request.number("clock", 0, math.inf)
        wish = Velocity(*(request.number(name) for name in Velocity._fields))
        if request.number("began", 0, math.inf) < self._stop.pressed_at:
            raise GridpilotError("Stop was pressed; let go of the joystick, and take it again")
        self._placer.forget()
        topic = state.topics[JOYSTICK_TOPIC]
        is_taken = self._joystick.hold(viewer, within_limits(wish, state), topic, quoted)
        return {"taken": is_taken, "clock": time.monotonic()}

    def _on_pose(self, request: Request) -> None:
        state, (x, y, yaw) = self.require_driver(), read_goal(request)
        heading = state.pose.yaw if state.pose else 0.0
        self._placer.place(Pose(x, y, heading if yaw is None else yaw))
        self._display.scene.clear_trail()

    def _ask(self, service: str) -> None:
        self.require_driver()
        self.client.trigger_once(service, REPLY_WAIT)
