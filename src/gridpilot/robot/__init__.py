"""A robot's size and physical limits."""
