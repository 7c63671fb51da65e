"""Takes Nav2's names for as long as no other node serves them."""

from __future__ import annotations

import importlib.util
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from rclpy.node import Node

from gridpilot.navigation.patience import DISCOVERY_WAIT
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.settings import Nav2Settings

SUFFIX = "_nav2"  # of the names of our hidden nodes
REVIEW_PERIOD = 1.0  # s
LAST_WORDS = 0.1  # s for the results of aborted goals to be sent


class Offer(Protocol):
    """An action or a service. `owners` are the nodes that serve it in our place, if they run."""

    name: str
    owners: Sequence[str]

    @property
    def is_open(self) -> bool: ...

    def is_wanted(self, node: Node) -> bool: ...

    def open(self, node: HostedNode, server: Node) -> None: ...

    def abort_all(self, reason: str) -> bool:
        """End the calls that are under way. Says if there were any."""

    def close(self) -> None: ...


def offer_to_nav2_clients(
    node: HostedNode, offers: Callable[[], Sequence[Offer]], job: str
) -> None:
    """`offers` is called when they are first needed, so only then is `nav2_msgs` imported.

    They get a thread of their own, whose hidden node is named after the `job`.
    """
    if node.settings[Nav2Settings].nav2_actions and importlib.util.find_spec("nav2_msgs"):
        node.process.hosted.append(Nav2Names(node, offers, job))


def neighbours(node: Node) -> set[str]:
    """The names of the nodes in this one's namespace."""
    here = node.get_namespace()
    return {name for name, where in node.get_node_names_and_namespaces() if where == here}


def status_topic(node: Node, action: str) -> str:
    """Each server of an action publishes on it, and each client subscribes."""
    return f"{node.resolve_topic_name(action)}/_action/status"


def has_other_server(node: Node, action: str) -> bool:
    senders = node.get_publishers_info_by_topic(status_topic(node, action))
    return any(not each.node_name.endswith(SUFFIX) for each in senders)


class Nav2Names:
    """It first gives DDS time to find Nav2, and gives way if Nav2 is started later.

    The servers belong to a hidden node, which keeps them out of the way of a goal's messages.
    """

    def __init__(self, node: HostedNode, offers: Callable[[], Sequence[Offer]], job: str) -> None:
        self._node, self._make_offers, self._job = node, offers, job
        self._server = node.companion(job + SUFFIX, self._spin)
        self._offers: Sequence[Offer] | None = None
        self._review_at = time.monotonic() + DISCOVERY_WAIT
        self._is_changing = self._gives_way = False
        self._closed = threading.Event()

    def tick(self) -> None:
        if time.monotonic() >= self._review_at and not self._is_changing:
            self._review_at = time.monotonic() + REVIEW_PERIOD
            self._node.attempt(self._review)

    def close(self) -> None:
        for offer in self._offers or ():
            offer.abort_all("gridpilot was shut down")
        self._closed.set()

    def _review(self) -> None:
        node, present = self._node, neighbours(self._node)
        gives_way = "bt_navigator" in present or has_other_server(node, "navigate_to_pose")
        if gives_way and not self._gives_way:
            node.get_logger().info(f"Nav2 is running, so its names for {self._job} are left to it")
        self._gives_way = gives_way
        if self._offers is None:
            if not gives_way:
                self._change(self._load)
            return
        changes: list[Callable[[], None]] = []
        for offer in self._offers:
            is_ours = not (gives_way or present.intersection(offer.owners)) and offer.is_wanted(
                node
            )
            if is_ours and not offer.is_open:
                changes.append(partial(offer.open, node, self._server))
            elif offer.is_open and not (is_ours or offer.abort_all("Nav2 has taken over")):
                changes.append(offer.close)
        if changes:
            self._change(*changes)

    def _load(self) -> None:
        self._offers = ()  # so that a broken nav2_msgs is reported once
        self._offers = self._make_offers()
        self._review_at = 0.0

    def _change(self, *changes: Callable[[], None]) -> None:
        """Servers are made and destroyed on the thread that serves them."""

        def apply() -> None:
            try:
                for change in changes:
                    change()
            except ImportError as error:
                self._node.get_logger().error(f"Nav2's actions cannot be served: {error}")
            finally:
                self._is_changing = False

        self._is_changing = True
        self._server.executor.create_task(apply)

    def _spin(self, spin_once: Callable[..., None]) -> None:
        """A client waits for its result for ever, so results are still sent at the very end."""
        self._node.attempt(spin_once)
        if not self._node.process.running and self._offers and self._closed.wait(1.0):
            until = time.monotonic() + LAST_WORDS
            while time.monotonic() < until:
                self._node.attempt(spin_once, LAST_WORDS / 10)
