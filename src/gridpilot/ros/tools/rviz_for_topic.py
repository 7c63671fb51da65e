"""Fits the RViz config to a map that another node publishes. The launch files run it as

python -m gridpilot.ros.tools.rviz_for_topic FILE [MASK_TOPIC ...] --ros-args ...
"""

from __future__ import annotations

import signal
import sys
from pathlib import Path

from rclpy.utilities import remove_ros_args

from gridpilot.errors import GridpilotError
from gridpilot.ros.tools.map_listener import MapListener
from gridpilot.ros.tools.rviz_config import MASK_TOPICS, write_config
from gridpilot.view.framing import Framing

MAP_WAIT = 8.0  # s; discovery can take 3 under a profile of the user's


def main() -> None:
    """If no map comes, the file is left as it is."""
    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    file, *masks = remove_ros_args(sys.argv)[1:]
    with MapListener(ros_args=sys.argv[1:]) as listener:
        try:
            grid, node = listener.receive(MAP_WAIT), listener.node
        except GridpilotError:
            print(f"No map came in {MAP_WAIT:g} s, so RViz opens at the origin.")
            return
        topics = MASK_TOPICS.values()
        masks += [each for each in topics if node.count_publishers(node.resolve_topic_name(each))]
        write_config(Path(file), Framing.of_map(grid), listener.frame, masks)


if __name__ == "__main__":
    main()
