"""Keeps the latest grid of a topic such as `map`."""

from __future__ import annotations

from collections.abc import Callable

from nav_msgs.msg import OccupancyGrid
from rclpy.subscription import Subscription

from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.console.client import ConsoleClient


class GridTopic:
    """Only a latched subscription gets a grid sent earlier; only a volatile one hears everybody.

    Each gets a copy of every grid, so the second is made only for a publisher that needs it.

    Attributes:
        topic: the full name.
    """

    def __init__(
        self, client: ConsoleClient, topic: str, on_grid: Callable[[OccupancyGrid], None]
    ) -> None:
        self._client, self._on_grid = client, on_grid
        self._subscriptions: list[Subscription] = []
        self.topic = ""
        self.follow(client.node.resolve_topic_name(topic))

    def follow(self, topic: str) -> None:
        """Listen to this topic from now on. Call it now and then, to find new publishers."""
        node = self._client.node
        if topic != self.topic:
            while self._subscriptions:
                node.destroy_subscription(self._subscriptions.pop())
            self.topic = topic
            self._subscribe(LATCHED)
        if len(self._subscriptions) == 1 and any(
            each.qos_profile.durability != LATCHED.durability
            for each in node.get_publishers_info_by_topic(topic)
        ):
            self._subscribe(1)

    def _subscribe(self, qos: object) -> None:
        made = self._client.subscribe(OccupancyGrid, self.topic, self._on_grid, qos)
        self._subscriptions.append(made)
