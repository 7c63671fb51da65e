"""Recorded runs of real robots: CARMEN logs and ROS bags."""
