"""Gazebo worlds and robot models, as SDF text. Needs neither Gazebo nor ROS."""
