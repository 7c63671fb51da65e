"""Starts a program so that it can be ended with every process that it has started."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress

import psutil

from gridpilot.errors import BadInput

TAG = "GRIDPILOT_MOUSE_RUN"  # an environment variable, which a program's children inherit
ROUNDS = 20  # of looking for processes and killing them, since they may start more meanwhile


class ProcessTree:
    """`root` is the program itself, with unbuffered pipes for its three streams.

    Raises BadInput if it cannot be started.
    """

    def __init__(self, command: Sequence[str], directory: str) -> None:
        self._tag = uuid.uuid4().hex
        directory = os.path.expanduser(directory) or os.curdir
        try:
            self.root = subprocess.Popen(
                [_executable(command[0], directory), *command[1:]],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=directory,
                env={**os.environ, TAG: self._tag, "PYTHONUNBUFFERED": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise BadInput(f"{command[0]} cannot be run: {error.strerror or error}") from None

    def kill(self) -> None:
        """Returns when they are all gone."""
        for _ in range(ROUNDS):
            members = self._members()
            if sys.platform != "win32":
                with suppress(OSError):  # the group is empty
                    os.killpg(self.root.pid, signal.SIGKILL)
            for process in members:
                with suppress(psutil.Error):
                    process.kill()
            self.root.kill()
            self.root.wait()
            if not members:
                return
            psutil.wait_procs([each for each in members if each.pid != self.root.pid], 0.02)

    def _members(self) -> set[psutil.Process]:
        """The root, those that carry the tag, as orphans do, and all their descendants."""
        members, ours_began = set(), psutil.Process().create_time()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):  # it has ended, or is another user's
                process = psutil.Process(pid)
                if process.create_time() < ours_began:
                    continue
                is_root = pid == self.root.pid and self.root.poll() is None
                if is_root or process.environ().get(TAG) == self._tag:
                    members |= {process, *process.children(recursive=True)}
        return members


def _executable(name: str, directory: str) -> str:
    """The file that a command's first word names, for a shell that stands in `directory`."""
    if not os.path.isdir(directory):
        raise BadInput(f"{directory}: no such folder to run the program in")
    local = os.path.abspath(os.path.join(directory, name))
    if found := (not os.path.dirname(name) and shutil.which(name)) or _runnable(local):
        return os.path.abspath(found)
    if os.path.isfile(local):
        raise BadInput(f"{name} is not executable; name what runs it, as in: -- python Main.py")
    hint = "; give the command as separate words, without quotes" if " " in name else ""
    raise BadInput(f"{name}: no such program{hint}")


def _runnable(file: str) -> str | None:
    """Before Python 3.12, `which` on Windows adds no .exe to a path, and accepts any file."""
    if sys.platform != "win32":
        return shutil.which(file)
    endings = ".exe", ".com", ".bat", ".cmd"
    names = [file] if file.lower().endswith(endings) else [file + each for each in endings]
    return next(filter(os.path.isfile, names), None)
