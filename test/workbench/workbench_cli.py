"""Runs the real command in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(os.environ.get("GRIDPILOT_DATA", ""))
needs_data = pytest.mark.skipif(
    not (DATA / "text").is_dir(), reason="GRIDPILOT_DATA does not name the folder of public maps"
)


def run(*args, status=0, **options):
    command = [sys.executable, "-m", "gridpilot", *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def answer(*args, status=0):
    return json.loads(run(*args, "--json", status=status).stdout)
