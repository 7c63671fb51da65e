"""Named places as markers for RViz."""

from __future__ import annotations

from collections.abc import Mapping

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker
from visualization_msgs.msg import MarkerArray as MarkerArray

from gridpilot.geometry import Goal
from gridpilot.ros.adapters.messages import fill_pose
from gridpilot.view.palette import RGB, Ink


def place_markers(places: Mapping[str, Goal], frame: str, height: float) -> MarkerArray:
    """Each place is a label of this height, over an arrow, or a dot if any heading will do."""
    header = Header(frame_id=frame)
    red, green, blue = (RGB[Ink.START] / 255).tolist()
    colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for number, (name, (x, y, yaw)) in enumerate(places.items()):
        shared = {"header": header, "id": number, "color": colour, "text": name}
        label = Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=height), **shared)
        fill_pose(label.pose, x, y + 1.2 * height, 0.0)
        label.pose.position.z = height
        if yaw is None:
            kind, scale = Marker.SPHERE, Vector3(x=height / 2, y=height / 2, z=height / 2)
        else:
            kind, scale = Marker.ARROW, Vector3(x=height, y=height / 4, z=height / 4)
        spot = Marker(ns="places", type=kind, scale=scale, **shared)
        fill_pose(spot.pose, x, y, yaw or 0.0)
        markers += [spot, label]
    return MarkerArray(markers=markers)
