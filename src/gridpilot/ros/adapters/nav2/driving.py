"""Nav2's actions that move the robot. Each is a tour, a path or a manoeuvre of the navigator."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav2_msgs import action as actions
from nav2_msgs import msg as nav2_messages

from gridpilot.control.manoeuvre import Manoeuvre
from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal
from gridpilot.navigation.goal import ActiveGoal
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.snapshot import REPLACED, Snapshot
from gridpilot.navigation.tour import Tour
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.nav2.goals import explained, read_goals
from gridpilot.ros.adapters.nav2.servers import Action, Call, Refusal, duration, filled, refusals

Values = dict[str, Any]

MOST_STATUSES = 50  # of waypoints in Kilted's feedback; making more would hold up the wheels
NO_DOCK = "gridpilot does not dock"
UNSUPPORTED = (
    ("assisted_teleop", "AssistedTeleop", "behavior_server", "cmd_vel_teleop is always assisted"),
    ("follow_gps_waypoints", "FollowGPSWaypoints", "waypoint_follower", "gridpilot has no GPS"),
    ("dock_robot", "DockRobot", "docking_server", NO_DOCK),
    ("undock_robot", "UndockRobot", "docking_server", NO_DOCK),
    ("wait", "Wait", "behavior_server", "call `pause` and `resume`"),
)


@dataclass
class Job:
    """The call that has the wheels, and what gives the fields of its feedback."""

    call: Call
    task: Tour | ActiveGoal
    feedback: Callable[[], Values]


class DrivingActions:
    """One call has the wheels at a time. A bad request is refused, and disturbs nothing.

    `on_change` is called when the navigator has been told something, and must step it.
    """

    def __init__(self, navigator: Navigator, inputs: Inputs, on_change: Callable[[], None]) -> None:
        self._navigator, self._inputs, self._on_change = navigator, inputs, on_change
        self._job: Job | None = None

    def offers(self) -> list[Action]:
        trees, behaviors = ["bt_navigator"], ["behavior_server"]
        return [
            Action("navigate_to_pose", actions.NavigateToPose, trees, self._navigate),
            Action("navigate_through_poses", actions.NavigateThroughPoses, trees, self._navigate),
            Action("follow_waypoints", actions.FollowWaypoints, ["waypoint_follower"], self._visit),
            Action("follow_path", actions.FollowPath, ["controller_server"], self._follow),
            Action("spin", actions.Spin, behaviors, self._spin),
            Action("backup", actions.BackUp, behaviors, self._move),
            Action("drive_on_heading", actions.DriveOnHeading, behaviors, self._move),
            *refusals(*UNSUPPORTED),
        ]

    def update(self) -> None:
        """Call after each step of the navigator."""
        if not (job := self._job):
            return
        if isinstance(job.task, Tour):
            job.task.update()
        if outcome := job.task.outcome:
            self._job = None
            job.call.end(self._error(outcome))

    def send_feedback(self) -> None:
        if self._job:
            self._job.call.feedback(**self._job.feedback())

    def _begin(self, job: Job) -> None:
        if old := self._job:
            old.call.end(NavigationError(Failure.REPLACED, REPLACED))
        self._job, job.call.on_cancel = job, self._cancel
        self._on_change()

    def _cancel(self) -> None:
        self._navigator.cancel("the action was cancelled")
        self._on_change()

    def _error(self, outcome: Snapshot, place: Goal | None = None) -> GridpilotError | None:
        if not outcome.code:
            return None
        error = NavigationError(outcome.code, outcome.reason or "an empty path stopped the robot")
        is_goal = outcome.code is Failure.INVALID_GOAL
        return explained(error, place or self._navigator.target, self._inputs) if is_goal else error

    def _navigate(self, call: Call) -> None:
        request = call.request
        if request.behavior_tree:
            reason = "gridpilot runs no behaviour trees; leave behavior_tree empty"
            raise Refusal(reason, "FAILED_TO_LOAD_BEHAVIOR_TREE")
        poses = [request.pose] if call.kind is actions.NavigateToPose else request.poses
        tour = Tour(self._navigator, read_goals(poses, self._inputs))

        def statuses() -> Values:
            if not hasattr(call.kind.Result, "waypoint_statuses"):
                return {}
            indexes = range(len(tour.goals))
            return {"waypoint_statuses": [self._waypoint(call, tour, each) for each in indexes]}

        def feedback() -> Values:
            values = {"navigation_time": elapsed(), **self._progress(tour)}
            return {**values, **statuses()} if len(tour.goals) <= MOST_STATUSES else values

        call.report, elapsed = statuses, self._stopwatch()
        self._begin(Job(call, tour, feedback))

    def _visit(self, call: Call) -> None:
        request, goals = call.request, read_goals(call.request.poses, self._inputs)
        first, loops = getattr(request, "goal_index", 0), getattr(request, "number_of_loops", 0)
        tour = Tour(self._navigator, goals, stops=True, first=first, rounds=loops + 1)

        def result() -> Values:
            return {"missed_waypoints": [self._waypoint(call, tour, each) for each in tour.missed]}

        call.report = result
        self._begin(Job(call, tour, lambda: {"current_waypoint": tour.index}))

    def _follow(self, call: Call) -> None:
        navigator, path = self._navigator, messages.read_cell_path(call.request.path)
        path.check(navigator.robot.radius)
        if not (len(path.points) and (goal := navigator.follow(path))):
            raise NavigationError(Failure.INVALID_PATH, "the path is empty")

        def feedback() -> Values:
            left = navigator.snapshot.remaining_m or path.length
            return {"distance_to_goal": float(left), "speed": navigator.base.velocity.speed}

        self._begin(Job(call, goal, feedback))

    def _spin(self, call: Call) -> None:
        self._make(call, call.request.target_yaw, None)

    def _move(self, call: Call) -> None:
        """As in Nav2, `backup` ignores the signs, and `drive_on_heading` wants them alike."""
        target, speed = call.request.target, call.request.speed
        is_backup = call.kind is actions.BackUp
        if target.y or target.z or (target.x * speed < 0 and not is_backup):
            reason = "the target must lie on the x axis, on the side to which the speed leads"
            raise NavigationError(Failure.INVALID_GOAL, reason)
        self._make(call, -abs(target.x) if is_backup else target.x, abs(speed))

    def _make(self, call: Call, amount: float, speed: float | None) -> None:
        allowance = messages.seconds(call.request.time_allowance)
        manoeuvre = Manoeuvre(amount, speed, allowance if allowance > 0 else math.inf)

        def feedback() -> Values:
            done = float(manoeuvre.done)
            return {"angular_distance_traveled": done, "distance_traveled": abs(done)}

        elapsed = self._stopwatch()
        call.report = lambda: {"total_elapsed_time": elapsed()}
        self._begin(Job(call, self._navigator.manoeuvre(manoeuvre), feedback))

    def _stopwatch(self) -> Callable[[], Any]:
        clock = self._inputs.clock
        began_at = clock.now()
        return lambda: duration(clock.now() - began_at)

    def _progress(self, tour: Tour) -> Values:
        """Legs that have no path yet count as straight lines."""
        navigator, header, ahead = self._navigator, self._inputs.header(), tour.goals[tour.index :]
        current, left = PoseStamped(header=header), navigator.snapshot.remaining_m
        with suppress(NavigationError):
            pose = self._inputs.robot_pose()
            current = messages.pose_message(header, *pose)
            left = max(left, pose.distance(ahead[0]))
        left += sum(math.dist(one[:2], other[:2]) for one, other in pairwise(ahead))
        return {
            "current_pose": current,
            "estimated_time_remaining": duration(left / navigator.base.capable.max_speed),
            "number_of_recoveries": min(tour.recoveries, 2**15 - 1),
            "distance_remaining": min(float(left), 1e30),
            "number_of_poses_remaining": len(ahead),
        }

    def _waypoint(self, call: Call, tour: Tour, index: int) -> Any:
        """How a waypoint stands: as Kilted's WaypointStatus, Jazzy's MissedWaypoint or an index."""
        kind = getattr(nav2_messages, "WaypointStatus", None)
        kind = kind or getattr(nav2_messages, "MissedWaypoint", None)
        if kind is None:
            return index
        goal, miss = tour.goals[index], tour.missed.get(index)
        error = self._error(miss, goal) if miss else None
        is_reached = index < tour.index or bool(tour.outcome and not tour.outcome.code)
        state = "FAILED" if error else "COMPLETED" if is_reached else "PENDING"
        pose = messages.pose_message(self._inputs.header(), *goal)
        values = {"index": index, "waypoint_index": index, "goal": pose, "waypoint_pose": pose}
        if error:
            values.update(error_code=call.code_for(error), error_msg=str(error))
        return filled(kind, waypoint_status=getattr(kind, state, 0), **values)
