"""The `get_pose` service: where the robot is, and whether it is sure, as JSON."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

from std_srvs.srv import Trigger

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose

if TYPE_CHECKING:  # a tool reads these messages too, and need not load the navigator
    from gridpilot.ros.adapters.inputs import Inputs
    from gridpilot.ros.adapters.node import HostedNode


class PoseReport(NamedTuple):
    """What the driver knows of the robot's place.

    Attributes:
        pose: the best guess on the map, if there is one.
        code, reason: why the robot is not sure of it; else empty.
        is_ours: whether it comes from our own localizer.
        placings: how many `initialpose` messages the driver has taken.
        listeners: how many subscriptions to that topic it knows of.
    """

    pose: Pose | None
    frame: str
    code: str
    reason: str
    is_ours: bool
    placings: int
    listeners: int

    @property
    def sure(self) -> bool:
        return not self.code

    @classmethod
    def read(cls, reply: Trigger.Response) -> PoseReport:
        values = json.loads(reply.message)
        return cls(**{**values, "pose": values["pose"] and Pose(*values["pose"])})


def serve_pose(node: HostedNode, inputs: Inputs) -> None:
    def answer(reply: Trigger.Response) -> None:
        localization, now = inputs.localization, inputs.clock.now()
        estimate, doubt = localization.estimate(now), doubt_of(inputs, now)
        report = PoseReport(
            estimate.pose if estimate else None,
            localization.map_frame,
            doubt.code if doubt else "",
            doubt.reason if doubt else "",
            localization.active(now) is localization.own,
            inputs.placings,
            node.count_subscribers(node.resolve_topic_name("initialpose")),
        )
        reply.success, reply.message = report.sure, json.dumps(report._asdict())

    node.serve(Trigger, "get_pose", answer)


def doubt_of(inputs: Inputs, now: float) -> NavigationError | None:
    """Why the robot is not sure of its pose, if it is not."""
    localization = inputs.localization
    try:
        localization.pose(now)
    except NavigationError as error:
        return error
    if (estimate := localization.estimate(now)) and estimate.sure:
        return localization.doubt
    reason = f"the pose may be {2 * localization.uncertainty:.2f} m out"
    return NavigationError(Failure.POSE_UNCERTAIN, reason)
