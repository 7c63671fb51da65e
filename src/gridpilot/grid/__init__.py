"""Occupancy, cell and world coordinates, and clearance."""
