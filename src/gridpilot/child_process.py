"""Runs one of our modules in a Python process of its own."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

PATH_VARIABLE = "GRIDPILOT_MODULE_PATH"
# `python -m` would search the working folder first, where a student may have a random.py. And
# PYTHONPATH would also change the imports of any program that the child starts.
LAUNCHER = (
    f"import os, sys; sys.path[:] = os.environ['{PATH_VARIABLE}'].split(os.pathsep); "
    "import runpy; runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


def start_module(
    module: str, *arguments: str, environment: Mapping[str, str] | None = None, **options: Any
) -> subprocess.Popen[Any]:
    """Like `python -m`, but the child finds its modules exactly where this process does.

    `environment` is added to ours. The `options` are those of Popen.
    """
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    variables = {**os.environ, PATH_VARIABLE: path, **(environment or {})}
    command = [sys.executable, "-c", LAUNCHER, module, *arguments]
    return subprocess.Popen(command, env=variables, **options)
