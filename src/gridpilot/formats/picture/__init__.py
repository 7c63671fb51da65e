"""Reads a picture of a maze. `reading.py` has the steps."""
