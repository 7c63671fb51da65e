"""A topic of RViz markers that costs nothing until someone subscribes to it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.publisher import Publisher

from gridpilot.grid.grid import Grid
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.view.framing import Framing


class Stage:
    """Where a node's layers are drawn. A `view`, as X0,Y0,X1,Y1, outranks the map's framing.

    Attributes:
        ground: gives the map's frame, and the map if there is one.
    """

    def __init__(self, ground: Callable[[], tuple[str, Grid | None]], view: str) -> None:
        self.ground = ground
        self._view = Framing.parse(view) if view else None
        self._framed: tuple[Grid | None, Framing] = None, Framing()

    def framing(self, grid: Grid | None) -> Framing:
        """This takes a pass over a new map, so it is for the worker."""
        if grid and not self._view and grid is not self._framed[0]:
            self._framed = grid, Framing.of_map(grid)
        return self._view or self._framed[1]


class MarkerLayer:
    """`draw` is called on the worker, with a Pen and the arguments of `show`."""

    def __init__(
        self, node: HostedNode, stage: Stage, topic: str, draw: Callable[..., None], level: int = 0
    ) -> None:
        self._node, self._stage, self._draw, self._level = node, stage, draw, level
        self._topic, self._full_name = topic, node.resolve_topic_name(topic)
        self._publisher: Publisher | None = None
        self._shown: tuple = ()

    @property
    def is_watched(self) -> bool:
        return self._node.count_subscribers(self._full_name) > 0

    def show(self, *things: Any) -> None:
        """Call at every tick. The picture is drawn if it is watched and anything has changed."""
        wanted = *self._stage.ground(), *things
        if not (self._shown and all(map(_is_same, wanted, self._shown))) and self.is_watched:
            self._shown = wanted
            self._node.post(lambda: self._send(things), key=self)

    def show_last(self, *things: Any) -> None:
        """For a node that is closing, whose worker takes no more jobs."""
        if self._publisher:
            self._send(things)

    def withdraw(self) -> None:
        """Take the latched picture off the graph, and leave the topic to another node."""
        if self._shown:
            self._shown = ()
            self._node.post(self._destroy_publisher, key=self)

    def _send(self, things: tuple) -> None:
        from gridpilot.ros.adapters.pen import Pen  # only now are the message types loaded

        frame, grid = self._stage.ground()
        pen = Pen(frame, self._stage.framing(grid), self._level)
        self._draw(pen, *things)
        if not self._publisher:
            self._publisher = self._node.create_publisher(type(pen.message), self._topic, LATCHED)
        self._publisher.publish(pen.message)

    def _destroy_publisher(self) -> None:
        publisher, self._publisher = self._publisher, None
        if publisher:
            self._node.destroy_publisher(publisher)


def _is_same(new: Any, old: Any) -> bool:
    """An array is never changed in place, so it is known by its identity."""
    return new is old or (not isinstance(new, np.ndarray) and new == old)
