"""Odometry and scans: when they were measured, and whether they can be believed."""
