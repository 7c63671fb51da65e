"""The logic of the planner and driver nodes, free of ROS and of any clock."""
