"""From a goal to a cell path, and from a cell path to a timed trajectory."""
