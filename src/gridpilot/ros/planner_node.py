"""planner_node: `map` and `goal_pose` in, `cell_path` and `search` out, and `get_plan`."""

from __future__ import annotations

import time
from collections import deque
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import GridCells, Path
from nav_msgs.srv import GetPlan

from gridpilot.errors import Blocked, GridpilotError, SearchFailed
from gridpilot.exploring.explorer import Explorer
from gridpilot.exploring.settings import ExploreSettings
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Grid
from gridpilot.motion.lines import Line
from gridpilot.motion.robot import load_robot
from gridpilot.navigation.path import CellPath
from gridpilot.navigation.router import Router
from gridpilot.navigation.settings import RouterSettings
from gridpilot.navigation.status import BLOCKED, CANCELLED, DRIVING, FAILED, Status
from gridpilot.ros import messages, protocol
from gridpilot.ros.frames import read_transform
from gridpilot.ros.inputs import Inputs, patience_with
from gridpilot.ros.parameters import Parameters
from gridpilot.ros.process import CHORE_PERIOD, LATCHED, LATCHED_QUEUE, PATIENCE, Process, run_alone
from gridpilot.ros.protocol import CANCELLED_ON_REQUEST, Bulletin, Label
from gridpilot.ros.replay import Replay
from gridpilot.ros.settings import Mapless, NodeSearchSettings, ReplaySettings, RobotChoice
from gridpilot.sensing.locator import Locator

BLOCKED_PATIENCE = 15.0  # s that a new goal waits for obstacles to clear


@dataclass
class Errand:
    """A goal, from its arrival to its end. Its `id` is its stamp, made unique."""

    id: int
    message: PoseStamped
    since: float = field(default_factory=time.monotonic)  # it came, or last got a path
    started: bool = False  # the router has it
    path: int = 0  # the stamp of the last path sent for it
    blocked: bool = False
    asked: bool = False  # the driver wants another path


class PlannerNode:
    """Messages are noted on the quick lanes; the router is only ever used on the heavy one."""

    def __init__(self, process: Process, inputs: Inputs | None = None) -> None:
        self._lock, self._heavy = process.lock, process.heavy
        self._node = node = process.node("planner_node")
        self._settings = Parameters(node, "planner_node")
        robot = load_robot(self._settings[RobotChoice].robot)
        how = robot, self._settings[RouterSettings], self._settings[NodeSearchSettings]
        self._exploring = self._settings[Mapless].unknown
        aims = self._settings[ExploreSettings]
        self._router = Explorer(*how, aims) if self._exploring else Router(*how)
        self._inputs = inputs or Inputs(process, node, Locator())
        self._errand: Errand | None = None
        self._ids: deque[int] = deque([0], maxlen=1000)
        self._grid: Grid | None = None
        self._obstacles: Line | None = None
        self._has_spoken = self._queued = False

        self._paths = node.create_publisher(Path, "cell_path", LATCHED)
        self._status = node.create_publisher(DiagnosticStatus, "status", LATCHED_QUEUE)
        self._replay = Replay(process, node, self._inputs)
        # `status` comes first, so that a cancel never ends a goal that was sent after it.
        process.events.subscribe(node, DiagnosticStatus, "status", self._on_status, 20)
        process.events.subscribe(node, PoseStamped, "goal_pose", self._on_goal, 1)
        process.heavy.subscribe(node, GridCells, "obstacles", self._on_obstacles, LATCHED)
        process.heavy.serve(node, GetPlan, "get_plan", self._get_plan)
        if inputs is None:
            process.events.subscribe(node, TransformStamped, "map_to_odom", self._correct, LATCHED)
        self._inputs.on_map.append(self._on_map)
        self._settings.watch(
            [NodeSearchSettings, RouterSettings, ReplaySettings],
            lambda: self._heavy.later(self._configure),
        )
        process.chores.append(self._retry)
        process.on_fault.append(lambda reason: self._end(self._errand, FAILED, reason))

    def _on_goal(self, message: PoseStamped) -> None:
        goal_id = messages.nanoseconds(message.header.stamp)
        if goal_id <= 0 or goal_id in self._ids:
            goal_id = time.time_ns()
        self._ids.append(goal_id)
        self._errand = Errand(goal_id, message)
        self._heavy.later(self._think)

    def _on_status(self, message: DiagnosticStatus) -> None:
        sender, goal_id, status, path = protocol.read_status(message)
        errand = self._errand
        if sender != "driver" or errand is None:
            return
        if goal_id != errand.id or not errand.path:
            if status.reason == CANCELLED_ON_REQUEST:  # before our path had reached the driver
                self._end(errand, CANCELLED, "cancelled before the drive began")
        elif not status.active:
            self._errand = None
        elif path == errand.path:
            was_blocked, errand.blocked = errand.blocked, status.state == BLOCKED
            if errand.blocked and not was_blocked:
                errand.asked = True
                # A path refused on the spot is not replaced at once, or the two would spin.
                if time.monotonic() - errand.since > CHORE_PERIOD:
                    self._heavy.later(self._think)

    def _correct(self, message: TransformStamped) -> None:
        self._inputs.locator.correct(read_transform(message).pose)

    def _retry(self) -> None:
        errand = self._errand
        if errand and (self._exploring or errand.asked or not errand.path) and not self._queued:
            self._queued = True
            self._heavy.later(self._think)

    def _on_map(self, grid: Grid) -> None:
        self._router.set_map(grid)
        if (
            self._grid is None and self._obstacles is not None
        ):  # latched, they may come before the map
            self._router.set_obstacles(self._obstacles)
        self._grid = grid
        self._think()

    def _on_obstacles(self, message: GridCells) -> None:
        self._obstacles = messages.read_obstacles(message)
        self._router.set_obstacles(self._obstacles)
        self._think()

    def _configure(self) -> None:
        self._router.configure(self._settings[RouterSettings], self._settings[NodeSearchSettings])
        self._think()

    def _think(self) -> None:
        """Bring the path up to date with the goal, the map and the obstacles."""
        with self._lock:
            self._queued, errand = False, self._errand
            if errand is None:
                return
            waited = time.monotonic() - errand.since
            try:
                self._require_map()
                pose = self._inputs.pose()
                goal = None if errand.started else self._read_goal(errand.message)
            except GridpilotError as error:
                if not errand.path and waited >= patience_with(error):
                    self._end(errand, FAILED, str(error))
                return
            if waited < PATIENCE and not self._paths.get_subscription_count():
                return
            asked, errand.asked, errand.started = errand.asked, False, True
        try:
            if goal:
                self._router.set_goal(goal)
            if asked:
                self._router.replan()
            if path := self._router.update(pose, trace=self._replay.watched):
                self._send(errand, path)
        except Blocked as error:
            self._wait_for_way(errand, str(error))
        except GridpilotError as error:
            self._end(errand, FAILED, str(error))
            trace = error.trace if isinstance(error, SearchFailed) else None
            if trace and self._grid and trace.shape == self._grid.shape:
                self._replay.play(trace, self._grid, self._settings[ReplaySettings].replay)

    def _require_map(self) -> None:
        if self._grid is None and self._exploring:
            raise GridpilotError("no scan has arrived, and there is no map without one")
        if self._grid is None:
            raise GridpilotError(f"no map has arrived on {self._node.resolve_topic_name('map')}")

    def _read_goal(self, message: PoseStamped) -> Goal:
        goal = messages.read_goal(message.pose)
        return messages.goal_in(self._inputs.frame(messages.frame_of(message)), goal)

    def _send(self, errand: Errand, path: CellPath) -> None:
        header, revised = self._inputs.header(), bool(errand.path)
        stamp = messages.nanoseconds(header.stamp)
        stamp = max(1, stamp + (stamp == errand.path))  # a simulated clock may stand still
        header.stamp = messages.stamp_at(stamp)
        label = Label(errand.id, revised, not path.final, path.exact, path.loose)
        message = protocol.with_label(messages.cell_path_message(header, path), label)
        with self._lock:
            if errand is not self._errand:
                return
            self._paths.publish(message)
            errand.path, errand.since = stamp, time.monotonic()
            errand.blocked = errand.asked = False
            if path.note and not revised:
                self._say(errand, Status(DRIVING, path.note))
            elif self._has_spoken and not revised:
                self._unsay()
        if path.route and path.route.trace:
            seconds = self._settings[ReplaySettings].replay
            self._replay.play(path.route.trace, path.route.grid, seconds)

    def _wait_for_way(self, errand: Errand, reason: str) -> None:
        """A driver that has a path for this goal waits by itself; any other must stop."""
        with self._lock:
            if errand.path or errand is not self._errand:
                return
            if time.monotonic() - errand.since > BLOCKED_PATIENCE:
                self._end(errand, FAILED, reason)
            elif not errand.blocked:
                errand.blocked = True
                self._stop(errand, Status(BLOCKED, reason))

    def _end(self, errand: Errand | None, state: str, reason: str) -> None:
        with self._lock:
            if errand and errand is self._errand:
                self._errand = None
                self._stop(errand, Status(state, reason))

    def _stop(self, errand: Errand, status: Status) -> None:
        self._say(errand, status)
        self._paths.publish(
            protocol.with_label(Path(header=self._inputs.header()), Label(errand.id))
        )

    def _say(self, errand: Errand, status: Status) -> None:
        self._has_spoken = True
        self._node.get_logger().warning(f"{status.state}: {status.reason}")
        self._status.publish(protocol.status_message(Bulletin("planner", errand.id, status)))

    def _unsay(self) -> None:
        """Withdraw what is latched about earlier goals, or a late listener would believe it."""
        self._has_spoken, old = False, self._status
        self._status = self._node.create_publisher(DiagnosticStatus, "status", LATCHED_QUEUE)
        self._node.destroy_publisher(old)

    def _get_plan(self, request: GetPlan.Request, response: GetPlan.Response) -> GetPlan.Response:
        response.plan.header = self._inputs.header()
        try:
            with self._lock:
                self._require_map()
                goal, start = self._read_goal(request.goal), self._read_goal(request.start)
            pose = Pose(start.x, start.y, start.yaw or 0.0)
            path = self._router.plan(pose, goal, tolerance=request.tolerance)
            response.plan = messages.cell_path_message(response.plan.header, path)
        except GridpilotError as error:
            self._node.get_logger().warning(f"get_plan found no path: {error}")
        return response


def main() -> None:
    run_alone(PlannerNode)
