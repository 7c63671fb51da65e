"""Saves the files that a page shows, in the working folder."""

import re
from pathlib import Path

SUFFIXES = {"python": "py", "text": "txt|csv|edges", "yaml": "yaml"}


def save_shown_file(block):
    """Save a block under the name that its introduction gives, as in "Save this as `my.py`"."""
    suffixes = SUFFIXES[block.language]
    if names := re.findall(rf"\b(?:as|are) `([\w-]+\.(?:{suffixes}))`", block.introduction):
        Path(names[-1]).write_text(block.text, encoding="utf-8")
