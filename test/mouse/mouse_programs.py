"""Small programs for the tests, and the command that runs them."""

import json
import subprocess
import sys
import time

import psutil

PRELUDE = """
import os, subprocess, sys, time
def ask(line):
    print(line, flush=True)
    return input()
def solve():
    for line in "moveForward", "turnRight", "moveForward":
        assert ask(line) == "ack"
def start_child(**options):
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(99)"], **options)
    with open("pids", "a") as file:
        print(os.getpid(), child.pid, file=file)
"""
OPEN_MAZE = """\
+---+---+---+
|           |
+   +   +   +
|           |
+   +   +   +
|           |
+---+---+---+
"""
EXAMPLE = [sys.executable, "-m", "gridpilot.mouse.example"]
MOUSE = [sys.executable, "-m", "gridpilot", "mouse"]


def python(code):
    """The command for a program, in which `solve()` goes to the centre of OPEN_MAZE."""
    return [sys.executable, "-S", "-c", PRELUDE + code]


def mouse(*args, status=0):
    command = [*MOUSE, *map(str, args)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert "gridpilot" not in done.stderr.partition("Traceback")[2]
    assert done.returncode == status, done.stderr
    return done


def mouse_json(*args, status=0):
    return json.loads(mouse("--json", *args, status=status).stdout)


def survivors(pid_file):
    """Those of the processes that `start_child` noted which still run."""
    pids = [int(word) for word in pid_file.read_text(encoding="utf-8").split()]
    assert pids
    return [pid for pid in pids if _is_alive(pid)]


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    end = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)
