"""The markers that show a drive in RViz."""

from __future__ import annotations

from functools import partial

from gridpilot.geometry import Goal, Points, Pose
from gridpilot.navigation.messages import PlanResult
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.planning.path import CellPath
from gridpilot.ros.adapters import drawings
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.marker_layer import MarkerLayer, Stage
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.settings import MapSettings, ViewSettings
from gridpilot.sim.scenario import Scenario


class Overlay:
    """The driver's. A planner has one too, for as long as it runs with no driver."""

    def __init__(self, node: HostedNode, inputs: Inputs, radius: float) -> None:
        self._radius = radius
        self.stage = stage = Stage(
            lambda: (inputs.localization.map_frame, inputs.grid), node.settings[ViewSettings].view
        )
        self._obstacles = MarkerLayer(node, stage, "markers/obstacles", drawings.draw_obstacles, 1)
        self._route = MarkerLayer(node, stage, "markers/route", drawings.draw_route, 2)
        self._goal = MarkerLayer(node, stage, "markers/goal", drawings.draw_goal, 4)
        self._robot = MarkerLayer(node, stage, "markers/robot", drawings.draw_robot, 5)
        self._status = MarkerLayer(node, stage, "markers/status", drawings.draw_status, 6)

    @property
    def wants_robot(self) -> bool:
        return self._robot.is_watched

    def show_goal(self, snapshot: Snapshot, goal: Goal | None, path: CellPath | None) -> None:
        self._status.show(snapshot._replace(remaining_m=round(snapshot.remaining_m, 1)))
        self._goal.show(goal, snapshot.state, self._radius)
        self._route.show(path)

    def show_robot(self, pose: Pose | None) -> None:
        self._robot.show(pose, self._radius)

    def show_obstacles(self, points: Points, size: float) -> None:
        self._obstacles.show(points, size)

    def show_plan(self, result: PlanResult, goal: Goal | None) -> None:
        """For a planner that has no driver to say what becomes of its paths."""
        if result.error:
            snapshot = Snapshot(State.FAILED, result.error.reason)
        else:
            snapshot = Snapshot(State.IDLE, "there is a path, but no driver_node to drive it")
        self.show_goal(snapshot, goal, result.path)

    def withdraw(self) -> None:
        for layer in (self._status, self._goal, self._route):
            layer.withdraw()

    def show_shut_down(self) -> None:
        self._status.show_last(Snapshot(State.IDLE, "the driver was shut down"))
        self._goal.show_last(None, State.IDLE, self._radius)
        self._route.show_last(None)


def goal_mark(node: HostedNode, scenario: Scenario) -> MarkerLayer:
    """The map node's layer, which shows a maze's marked goal."""
    ground = node.settings[MapSettings].frame, scenario.grid
    stage = Stage(lambda: ground, node.settings[ViewSettings].view)
    draw = partial(drawings.draw_goal_mark, scenario=scenario)
    return MarkerLayer(node, stage, "markers/goal_mark", draw)
