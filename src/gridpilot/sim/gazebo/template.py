"""Fills in the SDF templates of config/gazebo."""

from string import Template

from gridpilot.share import share_dir


def fill(template: str, /, **values: object) -> str:
    """The text of a template, with each `$name` replaced by its value."""
    text = (share_dir() / "config" / "gazebo" / f"{template}.sdf").read_text("utf-8")
    return Template(text).substitute(values)
