"""Translations between ROS and the core: messages, topics, TF, time and parameters."""
