"""Draws flat shapes as RViz markers. This is the only module that imports visualization_msgs."""

from __future__ import annotations

import math
import unicodedata

import numpy as np
from geometry_msgs.msg import Point, Vector3
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from gridpilot.ros.adapters.messages import fill_pose
from gridpilot.view.framing import Framing

XY = tuple[float, float]
SPACE = 0.5  # a space's width as a share of the text's height; RViz's own is about a metre
RISE = 0.01  # m from a shape to the one that covers it; RViz cannot tell much finer depths apart
STACK = 3  # shapes of one picture that can cover each other
THICKNESS = 1e-4  # m; RViz warns of a solid that has none
RING = np.exp(1j * np.linspace(0, math.tau, 25))


class Pen:
    """Collects one picture, which replaces the last on its topic.

    Places and sizes are in metres, and colours are "#rrggbb". Later shapes cover earlier ones.

    Attributes:
        frame: the frame of the shapes that follow.
        framing: the view with which RViz opens.
        pixel: the metres that a pixel spans in that view.
        level: the picture covers those of a lower level.
    """

    def __init__(self, frame: str, framing: Framing, level: int) -> None:
        self.framing, self.pixel, self.level = framing, framing.pixel, level
        self.frame = frame
        clear = Marker(header=Header(frame_id=frame), action=Marker.DELETEALL)
        self.message = MarkerArray(markers=[clear])

    def line(self, points: ArrayLike, width: float, colour: str) -> None:
        """Drawn as separate segments, because RViz narrows a strip at each corner."""
        ends = np.repeat(np.asarray(points, float), 2, axis=0)[1:-1]
        self._add_points(Marker.LINE_LIST, ends, (width, 0, 0), colour)

    def ring(self, centre: XY, radius: float, width: float, colour: str) -> None:
        self.line(np.column_stack((RING.real, RING.imag)) * radius + centre, width, colour)

    def squares(self, centres: ArrayLike, side: float, colour: str) -> None:
        self._add_points(Marker.POINTS, centres, (side, side, 0), colour)

    def disc(self, centre: XY, radius: float, colour: str) -> None:
        self._add(Marker.CYLINDER, centre, (2 * radius, 2 * radius, THICKNESS), colour)

    def rectangle(self, centre: XY, width: float, height: float, colour: str) -> None:
        self._add(Marker.CUBE, centre, (width, height, THICKNESS), colour)

    def text(self, centre: XY, text: str, height: float, colour: str) -> None:
        """RViz's font is ASCII, so accents are dropped and other letters become "?"."""
        letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
        plain = "".join(c if " " <= c <= "~" or c == "\n" else "?" for c in letters)
        marker = self._add(Marker.TEXT_VIEW_FACING, centre, (SPACE * height, 0, height), colour)
        marker.text = plain

    def _add_points(self, kind: int, points: ArrayLike, size: tuple, colour: str) -> None:
        if places := np.asarray(points, float).tolist():
            self._add(kind, (0, 0), size, colour).points = [Point(x=x, y=y) for x, y in places]

    def _add(self, kind: int, centre: XY, size: tuple, colour: str) -> Marker:
        red, green, blue = (byte / 255 for byte in bytes.fromhex(colour[1:]))
        x, y, z = map(float, size)
        number = len(self.message.markers)
        header = Header(frame_id=self.frame)  # with no stamp, RViz uses the latest transform
        marker = Marker(header=header, ns="gridpilot", id=number, type=kind)
        marker.scale = Vector3(x=x, y=y, z=z)
        marker.color = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        fill_pose(marker.pose, *centre, 0.0)
        marker.pose.position.z = (self.level * STACK + min(number, STACK)) * RISE
        self.message.markers.append(marker)
        return marker
