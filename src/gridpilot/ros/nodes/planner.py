"""planner_node: the planner server on ROS. `map` and `goal_pose` in; `cell_path` out."""

from __future__ import annotations

import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import GridCells
from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gridpilot.costmap.zones import Keepout
from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Box, Grid
from gridpilot.localization.localization import Localization
from gridpilot.localization.localizers import Anchor
from gridpilot.missions.settings import MissionSettings
from gridpilot.navigation.messages import PlanResult
from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.navigation.planner_server import PlannerServer
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.planning.settings import DrivingSearchSettings, PlannerSettings
from gridpilot.robot.model import RobotChoice, load_robot
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.masks import MaskInputs
from gridpilot.ros.adapters.nav2.names import Offer, offer_to_nav2_clients
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.overlay import Overlay
from gridpilot.ros.adapters.planner_link import MAP_MOVED, QUEUE, PlannerEnd, read_request
from gridpilot.ros.adapters.process import Process, run_alone
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.adapters.search_display import SearchDisplay
from gridpilot.ros.adapters.status import StatusPublisher
from gridpilot.ros.adapters.tf import read_transform
from gridpilot.ros.settings import ReplaySettings

if TYPE_CHECKING:
    from gridpilot.ros.nodes.driver import DriverNode


class PlannerNode(HostedNode):
    """Callbacks only read their messages. The server is used on the worker alone, in order."""

    def __init__(self, process: Process, driver: DriverNode | None = None) -> None:
        """It shares the inputs of a `driver` in the same process, and talks to it directly."""
        super().__init__(process, "planner_node")
        settings = self.settings
        robot = load_robot(settings[RobotChoice].robot)
        self._inputs = driver.inputs if driver else Inputs(self, Localization(robot))
        self._masks = driver.masks if driver else MaskInputs(self, self._inputs)
        self._has_own_masks = driver is None
        how = settings[DrivingSearchSettings], settings[PlannerSettings], settings[MissionSettings]
        self._driver = PlannerEnd(self, driver.link if driver else None)
        self._server = PlannerServer(robot, *how, self, self._next_path_id)
        self._status = StatusPublisher(self, "planner")
        self._display = SearchDisplay(self, self._inputs, lambda: self._server.has_goal)
        self._overlay = Overlay(self, self._inputs, robot.radius)
        self._result: PlanResult | None = None  # the latest
        self._goal_ids: deque[int] = deque([0], maxlen=1000)
        self._goal_at = 0.0
        self._target: Goal | None = None  # the latest `goal_pose`, if it is in the map's frame
        self._is_announced = True
        self._path_id = self._goal_with_path = 0

        if driver:
            driver.link.local = self._on_request
        else:  # requests come first, so that a cancel never ends a goal that was sent after it
            self.subscribe(DiagnosticStatus, "plan_request", self._on_request, QUEUE)
            self.subscribe(TransformStamped, "map_to_odom", self._on_link, LATCHED)
        self.subscribe(PoseStamped, "goal_pose", self._on_goal, 1)
        self.subscribe(GridCells, "obstacles", self._on_obstacles, LATCHED)
        others_go_on = ReentrantCallbackGroup()
        self.create_service(GetPlan, "get_plan", self._get_plan, callback_group=others_go_on)
        if settings[MissionSettings].unknown:
            self.serve(Trigger, "explore", self._on_explore)
        self._inputs.on_map.append(self._on_map)
        self._masks.keepout.on_change.append(self._on_keepout)
        self.start()
        offer_to_nav2_clients(self, self._nav2_offers, "planning")

    def robot_pose(self) -> Pose:
        return self._inputs.robot_pose()

    def frame_pose(self, name: str) -> Pose:
        return self._inputs.frame_pose(name)

    def anchor(self, place: Pose) -> Anchor:
        return self._driver.anchor(place)

    def on_tick(self) -> None:
        if self._has_own_masks:
            self._masks.tick()
        self._display.tick()
        if self._driver.has_driver:
            self._result = None
            self._overlay.withdraw()
        elif self._result:
            self._overlay.show_plan(self._result, self._target)
        if self._goal_is_young and not self._is_announced and self._driver.has_driver:
            self._is_announced = True  # DDS has found the driver since the goal came
            self._driver.send_accepted(self._goal_ids[-1], self._target)
            self._tell(self._server.resend)
        if self._server.is_due or self._server.mission.unknown:
            self._tell(self._server.on_motion, key="motion")

    def on_settings(self) -> None:
        new = self.settings[DrivingSearchSettings], self.settings[PlannerSettings]
        self._tell(lambda: self._server.configure(*new))

    def on_close(self) -> None:
        self._display.close()

    def on_fault(self, error: NavigationError) -> None:
        self.process.post(lambda: self.run_stop_hook(self._send, self._server.give_up(error)))

    @property
    def _goal_is_young(self) -> bool:
        return time.monotonic() - self._goal_at < DISCOVERY_WAIT

    def _tell(self, change: Callable[[], PlanResult | None], key: object = None) -> None:
        """Apply a change to the server. One search then follows any number of changes."""

        def apply() -> None:
            self._send(change())
            self.post(self._update, key="update")

        self.post(apply, key)

    def _update(self) -> None:
        if (self._driver.has_listener or not self._goal_is_young) and not self._masks.missing:
            self._send(self._server.update(time.monotonic(), self._display.is_watched))

    def _on_goal(self, message: PoseStamped) -> None:
        """A goal is known by its stamp, or by its time of arrival if that is not unique."""
        goal_id = messages.nanoseconds(message.header.stamp)
        if goal_id <= 0 or goal_id in self._goal_ids:
            goal_id = time.time_ns()
        self._accept(goal_id, messages.read_goal(message.pose), messages.frame_of(message))

    def _on_explore(self, reply: Trigger.Response) -> None:
        """A goal like any other, which ends where the robot now is. The reply is its id."""
        try:
            here = Goal(*self.robot_pose())
        except NavigationError as error:
            reply.message = error.reason
            return
        goal_id = time.time_ns()
        self._accept(goal_id, here, "", explores=True)
        reply.success, reply.message = True, str(goal_id)

    def _accept(self, goal_id: int, goal: Goal, frame: str, explores: bool = False) -> None:
        self._target = goal if frame in ("", self._inputs.localization.map_frame) else None
        self._is_announced = self._driver.has_driver
        self._driver.send_accepted(goal_id, self._target)
        self._take_goal(goal_id, goal, frame, explores)
        self.process.let_worker_go_first()

    def _take_goal(self, goal_id: int, goal: Goal, frame: str, explores: bool = False) -> None:
        self._goal_ids.append(goal_id)
        self._goal_at = now = time.monotonic()
        self._tell(lambda: self._server.submit(goal_id, goal, frame, now, explores))

    def _on_request(self, message: DiagnosticStatus) -> None:
        if message.message == MAP_MOVED:
            self._driver.on_map_moved(message)
            return
        request = read_request(message)
        if request.target:  # the driver was given it, as a Nav2 action
            self._is_announced = True
            self._take_goal(request.goal, request.target, "")
        else:
            self._tell(lambda: self._server.on_request(request, time.monotonic()))

    def _on_obstacles(self, message: GridCells) -> None:
        points = messages.read_obstacles(message)
        self._tell(lambda: self._server.set_obstacles(points), key="planner's obstacles")

    def _on_map(self, grid: Grid, box: Box | None) -> None:
        self._server.set_map(grid, box)
        self.post(self._update, key="update")

    def _on_keepout(self, keepout: Keepout) -> None:
        self._server.set_keepout(keepout)
        self.post(self._update, key="update")

    def _on_link(self, message: TransformStamped) -> None:
        self._inputs.localization.follow_driver(read_transform(message).pose)

    def _next_path_id(self) -> int:
        """The stamp of the next Path. It must be new even if a simulated clock stands still."""
        stamp = self._inputs.clock.ros_time()
        self._path_id = self._path_id + 1 if 0 <= self._path_id - stamp < 10**6 else stamp
        return self._path_id

    def _header(self, path_id: int) -> Header:
        return Header(
            stamp=messages.stamp_at(path_id), frame_id=self._inputs.localization.map_frame
        )

    def _send(self, result: PlanResult | None) -> None:
        if result is None:
            return
        goal_id, path, error = result
        if path:
            self._goal_with_path = goal_id
            self._driver.send_path(goal_id, path, self._header(path.id))
        elif error:
            keeps_path = error.code is Failure.OBSTACLE and goal_id == self._goal_with_path
            header = None if keeps_path else self._header(self._next_path_id())
            self._driver.send_no_path(goal_id, error, header)
        self._result = result
        self._display.play(result, self.settings[ReplaySettings].replay)
        self._report_if_alone(result)

    def _report_if_alone(self, result: PlanResult) -> None:
        """The driver reports on every goal. With no driver to do so, the planner does."""
        goal_id, path, error = result
        if error and not self._driver.has_driver:
            self._status.update(Snapshot(State.FAILED, error.reason, 0.0, error.code, goal_id))
        elif path and (self._status.has_spoken or (path.note and not self._driver.has_driver)):
            self._status.update(Snapshot(State.IDLE, path.note, goal=goal_id, path=path.id))

    async def _get_plan(
        self, request: GetPlan.Request, reply: GetPlan.Response
    ) -> GetPlan.Response:
        done = Future()

        def plan() -> None:
            reply.plan.header = self._inputs.header()
            try:
                x, y, yaw = self._inputs.on_the_map(request.start)
                goal = self._inputs.on_the_map(request.goal)
                path = self._server.plan(Pose(x, y, yaw or 0.0), goal, request.tolerance)
                reply.plan = messages.cell_path_message(reply.plan.header, path)
            except GridpilotError as error:
                self.get_logger().warning(f"get_plan found no path: {error}")
            except Exception:  # it is no fault of the goal that is being driven
                self.get_logger().error(traceback.format_exc())
            done.set_result(None)
            self.executor.wake()

        self._masks.when_ready(lambda: self.post(plan))
        await done
        return reply

    def _nav2_offers(self) -> Sequence[Offer]:
        from gridpilot.ros.adapters.nav2.planning import PlanningActions

        return PlanningActions(self, self._server, self._inputs, self._masks).offers()


def main() -> None:
    run_alone(PlannerNode)
