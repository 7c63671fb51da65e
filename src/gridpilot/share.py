"""Finds the shipped `config`, `examples`, `launch` and `maps` folders."""

from pathlib import Path


def share_dir() -> Path:
    """The installed `share/gridpilot` folder, or the checkout that this code runs from."""
    return next(
        folder
        for parent in Path(__file__).resolve().parents
        for folder in (parent / "share" / "gridpilot", parent)
        if (folder / "package.xml").is_file()
    )
