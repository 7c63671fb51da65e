"""Says in words what is wrong with the robot right now."""

from __future__ import annotations

from typing import NamedTuple

from gridpilot.failures import Failure
from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.ros.adapters import state_report
from gridpilot.ros.console.client import ConsoleClient
from gridpilot.ros.console.robot_view import RobotView
from gridpilot.ros.tools.remedies import REMEDIES

SET_POSE = "Use Set pose, or drive it a little with the joystick."
# Where the page has a control for it, that is named in place of a command or of RViz.
PAGE_REMEDIES = {
    **REMEDIES,
    Failure.PAUSED: "",  # a banner says so
    Failure.TELEOP: "It goes on when the joystick is let go.",
    Failure.INVALID_START: SET_POSE,
    Failure.ODOMETRY_JUMPED: "Use Set pose.",
    Failure.NOT_LOCALIZED: SET_POSE,
    Failure.LOST: SET_POSE,
    Failure.OBSTACLE: "Open the door or clear the way.",
}
PAGE_REASONS: dict[Failure | None, str] = {
    Failure.CANCEL_REQUESTED: "the robot was told to stop",
}
INPUT_TITLES = {"cmd_vel": "The robot cannot drive", "scan": "The lidar is not working"}


class Problem(NamedTuple):
    """`kind` is for the page's code; the rest is for people."""

    kind: str
    title: str
    text: str = ""


def find_problems(robot: RobotView, client: ConsoleClient) -> list[Problem]:
    """The gravest first."""
    if not (state := robot.state):
        return [_missing_driver(robot, client)]
    found, verdicts = [], robot.verdicts
    if robot.is_stale and not robot.is_new:
        if state.odometry_at is None:
            found.append(Problem("stale", "No odometry", "Start the robot's base."))
        else:
            text = "Its odometry has stopped. Check the base, or unpause the simulation."
            found.append(Problem("stale", "The robot's data is stale", text))
    if not (robot.grid or robot.is_new):
        found.append(Problem("map", "No map", _map_advice(state)))
    if state.doubt and not robot.is_stale:
        title = "The pose is unsure" if state.pose else "The pose is unknown"
        found.append(Problem("pose", title, f"{sentence(state.doubt)} {SET_POSE}"))
    for name, title in INPUT_TITLES.items():
        if (verdict := verdicts.get(name)) and verdict.code and not robot.is_stale:
            found.append(Problem(name, title, f"{sentence(verdict.text)} {REMEDIES[verdict.code]}"))
    return found


def sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:] + ("" if reason.endswith((".", "?")) else ".")


def _map_advice(state: state_report.DriverState) -> str:
    if state.is_mapping:
        return "It appears with the first scan."
    if "map" in state.grids:
        return "The robot has one that has not come here yet. If it is not latched, send it again."
    return REMEDIES[Failure.NO_MAP]


def _missing_driver(robot: RobotView, client: ConsoleClient) -> Problem:
    node = client.node
    if not robot.has_heard_driver and not robot.watched_for > DISCOVERY_WAIT:
        return Problem("looking", "Looking for the robot…")
    if node.count_publishers(node.resolve_topic_name(state_report.TOPIC)):
        text = "Nothing here is live. Check the network to the robot, or start its nodes again."
        return Problem("driver", "The driver has fallen silent", text)
    text = f"None runs in the namespace {node.get_namespace()}. See Doctor for what to do."
    return Problem("driver", "No driver", text)
