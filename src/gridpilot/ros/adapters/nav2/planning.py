"""Nav2's actions that plan without driving."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from nav2_msgs import action as actions

from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Points, Pose
from gridpilot.navigation.planner_server import PlannerServer
from gridpilot.planning.path import CellPath
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.masks import MaskInputs
from gridpilot.ros.adapters.nav2.goals import explained, read_goals
from gridpilot.ros.adapters.nav2.servers import Action, Call, Refusal, duration, refusals
from gridpilot.ros.adapters.node import HostedNode

MEMORY = 10  # s for which a path is kept for its client, who may ask for many
NO_GRAPH = "gridpilot has no route graph; use compute_path_to_pose"
UNSUPPORTED = (
    ("compute_route", "ComputeRoute", "route_server", NO_GRAPH),
    ("compute_and_track_route", "ComputeAndTrackRoute", "route_server", NO_GRAPH),
)


class PlanningActions:
    """The paths are smooth and have a pose for each cell, as Nav2's clients expect."""

    def __init__(
        self, node: HostedNode, server: PlannerServer, inputs: Inputs, masks: MaskInputs
    ) -> None:
        self._node, self._server, self._inputs, self._masks = node, server, inputs, masks

    def offers(self) -> list[Action]:
        plan, smooth, owner = self._posted(self._plan), self._posted(self._smooth), "planner_server"
        through = actions.ComputePathThroughPoses
        return [
            Action("compute_path_to_pose", actions.ComputePathToPose, [owner], plan, MEMORY),
            Action("compute_path_through_poses", through, [owner], plan, MEMORY),
            Action("smooth_path", actions.SmoothPath, ["smoother_server"], smooth, MEMORY),
            *refusals(*UNSUPPORTED),
        ]

    def _posted(self, work: Callable[[Call], CellPath]) -> Callable[[Call], None]:
        """The planner server is used on the worker alone."""

        def answer(call: Call) -> None:
            began = time.monotonic()
            try:
                path = messages.cell_path_message(self._inputs.header(), work(call))
                took = duration(time.monotonic() - began)
                times = {"planning_time": took, "smoothing_duration": took}
                call.report = lambda: {"path": path, "was_completed": True, **times}
                call.end(None)
            except GridpilotError as error:
                call.end(error)
            except Exception as error:  # it is no fault of the goal that is being driven
                self._node.get_logger().error(traceback.format_exc())
                call.end(Refusal(f"internal error: {error!r}"))

        return lambda call: self._masks.when_ready(lambda: self._node.post(lambda: answer(call)))

    def _plan(self, call: Call) -> CellPath:
        request, inputs, server = call.request, self._inputs, self._server
        poses = [request.goal] if call.kind is actions.ComputePathToPose else request.goals
        x, y, yaw = inputs.on_the_map(request.start) if request.use_start else inputs.robot_pose()
        start = Pose(x, y, yaw or 0.0)
        legs: list[Points] = []
        for goal in read_goals(poses, inputs):
            if call.is_over:
                raise Refusal("the action was cancelled")
            try:
                path = server.plan(start, goal, server.settings.goal_tolerance)
                leg = server.smoothed(path, start)
            except NavigationError as error:
                place = Goal(*start) if error.code is Failure.INVALID_START else goal
                raise explained(error, place, inputs) from None
            legs.append(leg.points[bool(legs) :])
            start = Pose(*leg.points[-1].tolist())
        return replace(leg, points=np.vstack(legs))

    def _smooth(self, call: Call) -> CellPath:
        path = messages.read_cell_path(call.request.path)
        if not len(path.points):
            raise NavigationError(Failure.INVALID_PATH, "the path is empty")
        path = path.on_map(self._inputs.frame_pose(path.frame))
        return self._server.smoothed(path, Pose(*path.points[0].tolist()))
