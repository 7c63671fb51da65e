"""Runs, traces and checks a search that a user wrote. Start with maze.py."""
