"""The ROS 2 nodes, and the process that hosts them."""
