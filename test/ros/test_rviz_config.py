from pathlib import Path

import yaml
from rig import until

# isort: split
from geometry_msgs.msg import PolygonStamped
from nav_msgs.msg import GridCells, OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

CONFIG = Path(__file__).parents[2] / "config" / "gridpilot.rviz"
KINDS = {
    "Map": OccupancyGrid,
    "Path": PathMessage,
    "Polygon": PolygonStamped,
    "LaserScan": LaserScan,
    "GridCells": GridCells,
}


def test_every_display_gets_messages_and_every_tool_is_heard(rig):
    config = yaml.safe_load(CONFIG.read_bytes())["Visualization Manager"]
    heard = {}
    for display in config["Displays"]:
        topic = display["Topic"]
        qos = QoSProfile(
            depth=topic["Depth"],
            durability=DurabilityPolicy[topic["Durability Policy"].upper().replace(" ", "_")],
            reliability=ReliabilityPolicy[topic["Reliability Policy"].upper().replace(" ", "_")],
        )
        kind = KINDS[display["Class"].removeprefix("rviz_default_plugins/")]
        heard[topic["Value"]] = rig.record(kind, topic["Value"], qos)
    rig.start("simulator_node", map="dead_end", lidar=True)
    rig.start("run", map="dead_end")
    rig.ready()
    rig.goal(0.8, 0.8)
    until(lambda: all(heard.values()))
    frames = {messages[0].header.frame_id for topic, messages in heard.items() if topic != "scan"}
    assert frames == {config["Global Options"]["Fixed Frame"]}
    topics = [tool["Topic"]["Value"] for tool in config["Tools"] if "Topic" in tool]
    assert len(topics) == 3
    assert all(rig.node.count_subscribers(f"{rig.namespace}/{topic}") for topic in topics)
