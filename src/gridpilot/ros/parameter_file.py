"""Reads a ROS parameter file, for the nodes and for the launch files."""

from pathlib import Path

from gridpilot.formats.files import naming, read_text

LARGEST = 2**20  # bytes; a YAML parser would take minutes over a huge file


def read_parameter_file(file: Path) -> str:
    """Its text. Raises BadInput."""
    with naming(file):
        return read_text(file, LARGEST)
