"""All that the driver node does for Nav2's clients."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gridpilot.navigation.navigator import Navigator
from gridpilot.ros.adapters.amcl_pose import AmclPose
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.nav2.names import Offer, offer_to_nav2_clients
from gridpilot.ros.adapters.node import HostedNode

if TYPE_CHECKING:
    from gridpilot.ros.adapters.nav2.driving import DrivingActions


class Nav2Driver:
    """`on_change` is called when an action has told the navigator something, and must step it."""

    def __init__(
        self, node: HostedNode, navigator: Navigator, inputs: Inputs, on_change: Callable[[], None]
    ) -> None:
        self._node, self._navigator, self._inputs = node, navigator, inputs
        self._on_change, self._pose = on_change, AmclPose(node, inputs)
        self._actions: DrivingActions | None = None
        offer_to_nav2_clients(node, self._driving_actions, "driving")
        offer_to_nav2_clients(node, self._services, "costmaps")  # a large one delays no cancel

    def update(self) -> None:
        """Call after each step of the navigator."""
        if self._actions:
            self._actions.update()

    def tick(self) -> None:
        self._pose.tick()
        if self._actions:
            self._actions.send_feedback()

    def _driving_actions(self) -> Sequence[Offer]:
        from gridpilot.ros.adapters.nav2.driving import DrivingActions

        self._actions = DrivingActions(self._navigator, self._inputs, self._on_change)
        return self._actions.offers()

    def _services(self) -> Sequence[Offer]:
        from gridpilot.ros.adapters.nav2.costmaps import costmap_services
        from gridpilot.ros.adapters.nav2.lifecycle import state_service
        from gridpilot.ros.adapters.nav2.map_server import load_map_service

        is_mapping = self._navigator.settings.unknown
        return [
            *costmap_services(self._node, self._navigator, self._inputs),
            load_map_service(None, "map_node"),
            state_service("amcl", self._pose_as_amcl),
            *([state_service("slam_toolbox", lambda: True)] if is_mapping else []),
            state_service("bt_navigator", self._has_planner_and_map),
        ]

    def _pose_as_amcl(self) -> bool:
        self._pose.is_awaited = True
        return True

    def _has_planner_and_map(self) -> bool:
        planners = self._node.count_publishers(self._node.resolve_topic_name("plan_info"))
        return bool(planners and self._navigator.perception.costmap)
