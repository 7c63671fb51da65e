"""What RViz would show, judged by subscribing as the shipped config does."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from rig import LATCHED, Base, own_file, path_through, points_of, reason_of, room, until

# isort: split
from geometry_msgs.msg import Point, PointStamped, PolygonStamped
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters.drawings import draw_status
from gridpilot.ros.adapters.pen import Pen
from gridpilot.view.framing import Framing

FILE = Path(__file__).parents[2] / "config" / "gridpilot.rviz"
CONFIG = yaml.safe_load(FILE.read_bytes())["Visualization Manager"]
# GridCells is not among them: RViz warns whenever it holds no cells.
KINDS = {
    "Map": OccupancyGrid,
    "Path": PathMessage,
    "Polygon": PolygonStamped,
    "LaserScan": LaserScan,
    "MarkerArray": MarkerArray,
}
RING = "S...G\n.###.\n.....\n"


class Screen:
    """The messages of each ticked display, by its name."""

    def __init__(self, rig):
        self.heard = {}
        for display in (each for each in CONFIG["Displays"] if each["Enabled"]):
            topic = display["Topic"]
            qos = QoSProfile(
                depth=topic["Depth"],
                durability=DurabilityPolicy[topic["Durability Policy"].upper().replace(" ", "_")],
                reliability=ReliabilityPolicy[
                    topic["Reliability Policy"].upper().replace(" ", "_")
                ],
            )
            kind = KINDS[display["Class"].removeprefix("rviz_default_plugins/")]
            self.heard[display["Name"]] = rig.record(kind, topic["Value"], qos)

    def latest(self, name):
        return until(lambda: self.heard[name])[-1]

    def shapes(self, name):
        clear, *shapes = self.latest(name).markers
        assert clear.action == Marker.DELETEALL
        return shapes

    def text(self):
        return " ".join(each.text for each in self.shapes("Status") if each.text)

    def goal(self):
        places = [each.pose.position for each in self.shapes("Goal") if not each.points]
        return [(place.x, place.y) for place in places]

    def route(self):
        return [(point.x, point.y) for each in self.shapes("Cell path") for point in each.points]

    def shows_a_drive(self):
        return [
            bool(self.route()),
            bool(self.latest("Poses").poses),
            any(self.latest("Search").data),
        ]


def in_the_ring(rig, folder):
    screen, maze = Screen(rig), {"map": own_file(folder, "ring.txt", RING), "cell_size": 0.5}
    rig.start("simulator_node", lidar=True, **maze)
    program = rig.start("run", max_speed=0.05, **maze)
    rig.ready()
    return screen, program


def set_out(rig, screen):
    rig.goal(2, 0)
    until(lambda: all(screen.shows_a_drive()) and screen.text().startswith("Driving, "))
    until(lambda: screen.goal() == [(2, 0)])
    assert screen.route()[-1] == (2, 0)


def test_before_any_goal_every_display_has_what_it_needs_and_every_tool_is_heard(rig, tmp_path):
    screen, _ = in_the_ring(rig, tmp_path)
    for name in screen.heard.keys() - {"Poses", "Places", "Scan"}:
        message = screen.latest(name)
        frames = {each.header.frame_id for each in getattr(message, "markers", [message])}
        assert frames == {CONFIG["Global Options"]["Fixed Frame"]}, name
    assert screen.latest("Scan").ranges
    assert (screen.text(), screen.goal()) == ("Idle", [])
    mark = screen.shapes("Goal mark")[0].points[0]
    assert (mark.x, mark.y) == pytest.approx((2, 0))
    topics = [tool["Topic"]["Value"] for tool in CONFIG["Tools"] if "Topic" in tool]
    assert len(topics) == 3
    assert all(rig.node.count_subscribers(f"{rig.namespace}/{topic}") for topic in topics)


def test_nothing_of_a_drive_stays_after_a_cancel_a_new_wall_or_the_end_of_the_node(rig, tmp_path):
    screen, program = in_the_ring(rig, tmp_path)
    set_out(rig, screen)
    rig.call(Trigger, "cancel")
    until(lambda: not any(screen.shows_a_drive()) and screen.text().startswith("Cancelled"))

    set_out(rig, screen)
    rig.send("clicked_point", PointStamped(point=Point(x=1.5)))
    until(lambda: min((y for _, y in screen.route()), default=0) == -1)
    last_wall = PointStamped(point=Point(x=1.5, y=-1.0))
    rig.send("clicked_point", last_wall)
    reason = reason_of(rig.status("failed"))
    until(lambda: not any(screen.shows_a_drive()) and screen.text() == f"Failed {reason}")
    assert screen.goal() == [(2, 0)]

    rig.send("clicked_point", last_wall)
    until(lambda: np.count_nonzero(screen.latest("Map").data) == 4)
    set_out(rig, screen)
    program.stop()
    until(lambda: not any(screen.shows_a_drive()))
    until(lambda: "shut down" in screen.text())


def test_markers_cost_nothing_until_rviz_opens_and_then_show_another_planners_path(rig):
    Base(rig)
    rig.send_map(room())
    program = rig.start("run", max_speed=0.05)
    rig.ready()
    rig.send("cell_path", path_through((0, 0), (1, 0), (1, 1)))
    rig.status("driving")
    assert "visualization_msgs" not in Path(f"/proc/{program.process.pid}/maps").read_text()
    screen = Screen(rig)
    until(lambda: screen.goal() == [(1, 1)])
    assert screen.route() == [(0, 0), (1, 0), (1, 0), (1, 1)]


def test_a_planner_alone_shows_its_path_and_its_failure_until_a_driver_comes(rig):
    Base(rig)
    rig.send_map(room())
    screen, paths = Screen(rig), rig.record(PathMessage, "cell_path", LATCHED)
    rig.start("planner_node")
    rig.goal(1, 1)
    until(lambda: paths and screen.route() and screen.goal() == [(1, 1)])
    assert screen.route()[-1] == tuple(points_of(paths[-1])[-1])
    rig.goal(9, 9)
    until(lambda: screen.text().startswith("Failed") and not screen.route())
    rig.start("driver_node")
    topic = f"{rig.namespace}/markers/status"
    senders = rig.node.get_publishers_info_by_topic
    until(lambda: [each.node_name for each in senders(topic)] == ["driver_node"])


def test_a_long_reason_is_wrapped_within_the_banner_in_letters_that_rviz_has():
    pen = Pen("map", Framing(0, 0, 7.8, 1), level=0)  # a pixel is a centimetre
    draw_status(pen, Snapshot(State.FAILED, "caf\u00e9 \u53a8 " + "and so on " * 50))
    _, *lines = (each for each in pen.message.markers if each.text)
    assert lines[0].text.startswith("cafe ? and")
    assert [len(each.text) < 90 and 1 < each.pose.position.y < 1.9 for each in lines] == [True] * 3
