"""Searches on a grid. planner.py is the way in, and each search has a file, such as _bfs.py."""
