"""The map together with the obstacles that the lidar has found on it."""
