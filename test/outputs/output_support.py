"""Runs commands in the working folder, and compares the folder before and after."""

import os
import re
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

GRIDPILOT = [sys.executable, "-m", "gridpilot"]
# A drive that takes hours, so a test that expects a refusal before the run would time out.
LONG_DRIVE = "drive m.yaml --animate --speed 0.01"
DRIVE_NOTE = re.compile("(scale|start|goal): ")  # printed as a drive begins
# Each kind of writer, and a name for its output.
WRITERS = [
    ("convert m.yaml {} --force", "out.txt"),
    ("convert m.yaml {} --force", "out.yaml"),
    ("convert m.yaml {} --force", "out.sdf"),
    ("generate {} --force", "out.png"),
    ("solve m.yaml --picture {}", "out.gif"),
    ("drive m.yaml --picture {}", "out.png"),
    ("drive m.yaml --log {}", "out.csv"),
]


def run(line, program=GRIDPILOT, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    words = line.split() if isinstance(line, str) else line
    return subprocess.run([*program, *words], encoding="utf-8", timeout=30, **options)


def snapshot():
    """The mode of everything under the working folder, and the bytes of each regular file."""
    modes = {path: path.lstat().st_mode for path in Path().rglob("*")}
    return {path: (mode, stat.S_ISREG(mode) and path.read_bytes()) for path, mode in modes.items()}


@contextmanager
def nothing_changes():
    before = snapshot()
    yield
    assert snapshot() == before


def refusal(line, **options):
    """The one line with which a command ends, with status 2 and with no file changed."""
    with nothing_changes():
        done = run(line, **options)
    assert (done.returncode, done.stdout or "") == (2, ""), done.stderr
    (message,) = [line for line in done.stderr.splitlines() if not DRIVE_NOTE.match(line)]
    return message


def subject_to_permissions():
    """The command, run so that file modes bind it even if the tests run as root."""
    drop = ["setpriv", "--inh-caps=-all", "--bounding-set=-dac_override"]
    return [*drop, *GRIDPILOT] if sys.platform == "linux" and os.geteuid() == 0 else GRIDPILOT
