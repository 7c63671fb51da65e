"""Asks running nodes where the robot is, and tells them."""

from __future__ import annotations

import time

from geometry_msgs.msg import PoseWithCovarianceStamped

from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Pose, pose_text
from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.pose_report import PoseReport
from gridpilot.ros.tools.session import Session

ROUGHLY = 0.5, 0.5  # m and rad by which a localizer may correct a pose that it was given
VARIANCES = {0: 0.25, 7: 0.25, 35: 0.07}  # of x, y and yaw: about those that RViz sends
POLL_PERIOD = 0.3  # s
SETTLING = 0.6  # s after a pose was sent, within which a scan has checked it
CORRECTING = 3.0  # s after which another localizer has surely taken it
PLACING_WAIT = 8.0  # s


def locate(session: Session) -> PoseReport:
    """Nodes that have just started are given a moment to become sure."""
    report, deadline = _ask(session), time.monotonic() + DISCOVERY_WAIT
    while not report.sure and time.monotonic() < deadline:
        session.rest(POLL_PERIOD)
        report = _ask(session)
    return report


def sure_pose(report: PoseReport) -> Pose:
    """Raises NavigationError if the robot is not sure."""
    if not (report.sure and report.pose):
        reason = f"the robot is not sure where it is: {report.reason}"
        reason += f" (its best guess is {pose_text(report.pose)})" if report.pose else ""
        raise NavigationError(Failure(report.code), reason)
    return report.pose


def initial_pose(pose: Pose, frame: str) -> PoseWithCovarianceStamped:
    message = PoseWithCovarianceStamped()  # unstamped, which means now on any clock
    message.header.frame_id = frame
    messages.fill_pose(message.pose.pose, *pose)
    for index, variance in VARIANCES.items():
        message.pose.covariance[index] = variance
    return message


def set_pose(session: Session, pose: Pose) -> Pose:
    """Send `initialpose`, and return the pose once the robot is sure that it stands about there.

    Raises NavigationError if it stays unsure, or is sure of another place.
    """
    before = _ask(session)
    message = initial_pose(pose, before.frame)
    publisher = session.node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
    try:
        # The driver has been on the graph for longer, and knows who else listens.
        session.wait(lambda: publisher.get_subscription_count() >= before.listeners, DISCOVERY_WAIT)
        publisher.publish(message)  # AMCL's subscription is best effort, and may miss the first
        session.rest(POLL_PERIOD)
        began, must_send = time.monotonic(), True
        while (waited := time.monotonic() - began) < PLACING_WAIT:
            if must_send:
                publisher.publish(message)
            session.rest(SETTLING)
            report = _ask(session)
            is_taken = report.placings != before.placings
            if is_taken and report.sure and _stands_at(report, pose, waited):
                break
            # A search by our own localizer would start again with each message.
            is_near = bool(report.pose and report.pose.is_near(pose, *ROUGHLY))
            must_send = not (is_taken and (report.is_ours or is_near))
        else:
            raise _refusal(report, is_taken)
    finally:
        session.node.destroy_publisher(publisher)
    return sure_pose(report)


def _ask(session: Session) -> PoseReport:
    return PoseReport.read(session.trigger("get_pose"))


def _stands_at(report: PoseReport, pose: Pose, waited: float) -> bool:
    """With another localizer, a pose that is only roughly right may still be the old one."""
    from gridpilot.localization.localizers import is_same_place  # too slow for every `Client`

    if report.is_ours or waited > CORRECTING:
        return sure_pose(report).is_near(pose, *ROUGHLY)
    return is_same_place(sure_pose(report), pose)


def _refusal(report: PoseReport, is_taken: bool) -> NavigationError:
    if not is_taken:
        return NavigationError(Failure.NOT_LOCALIZED, "the driver has not heard initialpose")
    if not report.sure:
        reason = f"the pose was taken, but the robot is not sure of it: {report.reason}"
        return NavigationError(Failure(report.code), reason)
    source = "its scans put" if report.is_ours else "its localiser, or its odometry, keeps"
    reason = f"the pose was not kept: {source} the robot at {pose_text(sure_pose(report))}"
    return NavigationError(Failure.NOT_LOCALIZED, reason)
