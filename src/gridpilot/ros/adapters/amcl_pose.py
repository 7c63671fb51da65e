"""The `amcl_pose` topic, on which programs that were written for AMCL expect the robot's pose."""

from __future__ import annotations

import time

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.publisher import Publisher

from gridpilot.geometry import Pose
from gridpilot.localization.localizers import Estimate
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED

PERIODS = 1.0, 0.15  # s between messages, when nobody subscribes and when someone does
MOVED = 0.005, 0.01  # m and rad
PLANAR = np.ix_((0, 1, 5), (0, 1, 5))  # x, y and yaw in a covariance of all six axes


class AmclPose:
    """Sent when a sure pose changes, and in answer to each `initialpose`.

    An outside localizer silences it, unless `is_awaited`: a client takes us for AMCL, and would
    wait for ever.
    """

    def __init__(self, node: HostedNode, inputs: Inputs) -> None:
        self.is_awaited = False
        self._node, self._inputs = node, inputs
        self._publisher: Publisher | None = None
        self._sent: tuple[Pose, int, float] | None = None  # with the placings so far, and when

    def tick(self) -> None:
        inputs, localization = self._inputs, self._inputs.localization
        if localization.is_external and not self.is_awaited:
            if self._publisher:  # or its latched pose would outlive it
                self._node.destroy_publisher(self._publisher)
            self._publisher = self._sent = None
            return
        last, placings, sent_at = self._sent or (None, 0, -np.inf)
        is_answer = inputs.placings != placings
        is_heard = bool(self._publisher and self._publisher.get_subscription_count())
        if not is_answer and time.monotonic() - sent_at < PERIODS[is_heard]:
            return
        estimate = localization.estimate(inputs.clock.now())
        if estimate and (
            is_answer or (estimate.sure and not (last and estimate.pose.is_near(last, *MOVED)))
        ):
            self._sent = estimate.pose, inputs.placings, time.monotonic()
            self._send(estimate)

    def _send(self, estimate: Estimate) -> None:
        message, covariance = PoseWithCovarianceStamped(), np.zeros((6, 6))
        covariance[PLANAR] = estimate.covariance
        message.header, message.pose.covariance = self._inputs.header(), covariance.ravel()
        messages.fill_pose(message.pose.pose, *estimate.pose)
        if not self._publisher:
            self._publisher = self._node.create_publisher(type(message), "amcl_pose", LATCHED)
        self._publisher.publish(message)
