"""Quotes a word for a command that the user is advised to paste."""

import re
import shlex
import sys

PLAIN = re.compile(r"[\w./\\:+-]+")
EXPANDED = re.compile(r"[\"`\u201c-\u201e]|\$[\w({$?^:]")  # PowerShell acts on these even in "..."


def shell_word(text: str) -> str:
    """For sh or, on Windows, for both cmd and PowerShell. If no form suits both, for PowerShell."""
    if sys.platform != "win32":
        return shlex.quote(text)
    if PLAIN.fullmatch(text):
        return text
    if EXPANDED.search(text):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
    return '"' + re.sub(r"\\+\Z", r"\g<0>\g<0>", text) + '"'
