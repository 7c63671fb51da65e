"""Listens to a topic such as `map`, under whichever name the driver has for it."""

from __future__ import annotations

from collections.abc import Callable

from nav_msgs.msg import OccupancyGrid
from rclpy.subscription import Subscription

from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.console.client import ConsoleClient


class GridTopic:
    """Only a latched subscription gets a grid sent earlier; only a volatile one hears everybody.

    Most grids therefore come twice. `on_grid` is given each once.

    Attributes:
        topic: the full name.
    """

    def __init__(
        self, client: ConsoleClient, topic: str, on_grid: Callable[[OccupancyGrid], None]
    ) -> None:
        self._client, self._on_grid = client, on_grid
        self._subscriptions: list[Subscription] = []
        self._last: OccupancyGrid | None = None
        self.topic = ""
        self.follow(client.node.resolve_topic_name(topic))

    def follow(self, topic: str) -> None:
        """Listen to this topic from now on."""
        if topic != self.topic:
            for each in self._subscriptions:
                self._client.node.destroy_subscription(each)
            self.topic = topic
            self._subscriptions = [
                self._client.subscribe(OccupancyGrid, topic, self._receive, qos)
                for qos in (LATCHED, 1)
            ]

    def _receive(self, message: OccupancyGrid) -> None:
        if message != self._last:
            self._last = message
            self._on_grid(message)
