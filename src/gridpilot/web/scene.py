"""A robot's world, in metres, for the pages that watch it. `page/scene/` draws it.

The owner says what is so now, as often as it likes. Each page is sent only what it lacks, when it
is ready for more: so a slow page skips ahead, and holds up nobody.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridpilot.geometry import FARTHEST, Pose
from gridpilot.web.scene_grids import Layer, patch
from gridpilot.web.scene_parts import PARTS

if TYPE_CHECKING:
    from gridpilot.web.viewer import Viewer

PERIOD = 0.05  # s between two messages, at least
LONGEST_REST = 2.0  # s for which a part is held back after it has used up its share of bytes
OTHER_FIELDS = 250  # bytes of JSON, roughly, beside the arrays of a part
LONGEST_TRAIL = 10_000  # points; then the older half is forgotten


class Trail(NamedTuple):
    """The first `length` of `points`. The list only ever grows, so a page gets just its new end."""

    points: list[tuple[float, float]]
    length: int


class Scene:
    """Every method may be called from any thread, and none waits for a page."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._parts: dict[str, Any] = {}  # replaced, never changed, so readers need no lock
        self._feeds: dict[Viewer, _Feed] = {}
        self._has_news = threading.Event()
        self._is_pacing = False

    def watch(self, viewer: Viewer) -> None:
        """Keep this page up to date until it leaves."""
        with self._lock:
            self._feeds = {**self._feeds, viewer: _Feed()}
            if not self._is_pacing:
                self._is_pacing = True
                threading.Thread(target=self._pace, name="scene", daemon=True).start()
        viewer.on_leave(self._has_news.set)
        self._has_news.set()

    def update(self, **parts: Any) -> None:
        """Set some parts; None removes one. Grids and arrays are copied.

        Args:
            map, keepout, speed: Grids. `world` is the truth, where the map may differ from it.
            robot, belief: Poses. There is a belief only beside a true pose.
            radius, sure, covariance: the robot's size, and what it knows of its pose.
            scan, obstacles, path: (n, 2) positions, or complex ones.
            goal, status: a Goal, and the navigator's Snapshot.
        """
        news = self._news(parts)
        with self._lock:
            self._set(news)

    def replace(self, **parts: Any) -> None:
        """Begin another scene, of only these parts. Pages get all of it at once."""
        news = self._news({**dict.fromkeys(PARTS), **parts})
        with self._lock:
            for feed in self._feeds.values():
                feed.due.clear()
            self._set({**news, "trail": None})

    def extend_trail(self, pose: Pose) -> None:
        """Add a point, unless it is within a third of the robot's radius of the last."""
        point = pose.x, pose.y
        if not all(abs(value) < FARTHEST for value in point):
            return
        with self._lock:
            points = trail.points if (trail := self._parts.get("trail")) else []
            if points and math.dist(points[-1], point) < (self._parts.get("radius") or 0.1) / 3:
                return
            if len(points) >= LONGEST_TRAIL:
                points = points[LONGEST_TRAIL // 2 :]
            points.append(point)
            self._set({"trail": Trail(points, len(points))})

    def clear_trail(self) -> None:
        with self._lock:
            self._set({"trail": None})

    def _news(self, parts: Mapping[str, Any]) -> dict[str, Any]:
        had = self._parts
        encoded = {
            name: None if value is None else PARTS[name].encode(value)
            for name, value in parts.items()
        }
        return {name: value for name, value in encoded.items() if value != had.get(name)}

    def _set(self, news: Mapping[str, Any]) -> None:
        if news:
            self._parts = {**self._parts, **news}
            self._has_news.set()

    def _pace(self) -> None:
        """Offers a message to each page that lacks something, for as long as any page watches."""
        while True:
            self._has_news.wait()
            self._has_news.clear()
            with self._lock:
                feeds = {v: feed for v, feed in self._feeds.items() if not v.left.is_set()}
                self._feeds, self._is_pacing = feeds, bool(feeds)
            if not feeds:
                return
            for viewer, feed in feeds.items():
                if feed.lacks(self._parts):
                    viewer.send("scene", partial(self._message, feed))
                    self._has_news.set()  # look again, since a part may not be due yet
            time.sleep(PERIOD)

    def _message(self, feed: _Feed) -> dict[str, Any] | None:
        return feed.message(self._parts)


class _Feed:
    """What one page has got, and from when it may have each part again."""

    def __init__(self) -> None:
        self._sent: dict[str, Any] = {}
        self.due: dict[str, float] = {}

    def lacks(self, parts: Mapping[str, Any]) -> list[str]:
        return [name for name, value in parts.items() if value is not self._sent.get(name)]

    def message(self, parts: Mapping[str, Any]) -> dict[str, Any] | None:
        message, now = {}, time.monotonic()
        for name in self.lacks(parts):
            old, new = self._sent.get(name), parts[name]
            if new is None or now >= self.due.get(name, 0):
                message[name], self._sent[name] = _difference(old, new), new
                if name in PARTS:
                    rest = _bulk(message[name]) / PARTS[name].bytes_a_second
                    self.due[name] = now + min(rest, LONGEST_REST)
        return message or None


def _difference(old: Any, new: Any) -> Any:
    if isinstance(new, Layer):
        return patch(old, new)
    if isinstance(new, Trail):
        kept = old.length if old and old.points is new.points else 0
        return {"kept": kept, "xy": np.array(new.points[kept : new.length])}
    return new


def _bulk(value: Any) -> int:
    """About how many bytes a part takes, if it holds arrays."""
    fields = value.values() if isinstance(value, dict) else ()
    sizes = [len(each) for each in fields if isinstance(each, bytes)]
    sizes += [each.nbytes for each in fields if isinstance(each, np.ndarray)]
    return sum(sizes) + OTHER_FIELDS if sizes else 0
