"""What writing a file takes on Windows alone: it reserves names, and an open file cannot move."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from time import sleep
from typing import TypeVar

from gridpilot.errors import BadInput

Result = TypeVar("Result")

DEVICE = re.compile(r"(con|conin\$|conout\$|nul|aux|prn|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
STREAMS = "nul", "con"  # Windows' names for /dev/null and /dev/tty
FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')
LONGEST_NAME = 255
SHARING_VIOLATION = 32
DELETE_ON_CLOSE = 0x40  # os.O_TEMPORARY, which only Windows has
PAUSE = 0.02  # s between tries


def check_name(path: PurePath) -> None:
    """Refuse a name under which no file would appear: `aux.txt` is a port, `a:b` a hidden fork."""
    name = path.name
    if name.lower() not in STREAMS and (device := DEVICE.fullmatch(name)):
        raise BadInput(f"Windows keeps the name {device[1].upper()} for a device; give another")
    if character := FORBIDDEN.search(name):
        raise BadInput(f"Windows allows no {character[0]!r} in a file's name")
    if len(name) > LONGEST_NAME:
        raise BadInput(f"the name is too long: Windows allows {LONGEST_NAME} characters")
    if name != ".." and name.endswith((".", " ")):
        raise BadInput("Windows allows no dot or space at the end of a file's name")


def check_not_open(path: Path) -> None:
    """Refuse a file that cannot be replaced, such as a CSV file that a spreadsheet shows."""
    try:
        patiently(lambda: os.rename(path, path))  # changes nothing, and fails as replacing would
    except PermissionError as error:
        if getattr(error, "winerror", None) != SHARING_VIOLATION:
            raise
        raise BadInput("it is open in another program; close it there first") from None


def create_temporary(path: Path) -> int:
    """The descriptor of a new file, which Windows deletes when it is closed or the program dies."""
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | DELETE_ON_CLOSE)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps out others who lock `path`, by a file beside it that only one of them can create."""
    lock = path.with_name(f".{path.name}.lock")
    descriptor = patiently(lambda: create_temporary(lock), seconds=10)
    try:
        yield
    finally:
        os.close(descriptor)


def patiently(action: Callable[[], Result], seconds: float = 1) -> Result:
    """Try again while a file is in use. Virus scanners and OneDrive briefly open each new one."""
    for _ in range(round(seconds / PAUSE)):
        try:
            return action()
        except (PermissionError, FileExistsError):
            sleep(PAUSE)
    return action()
