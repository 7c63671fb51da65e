"""Runs the web console beside the nodes, as a process of its own so that theirs stays small.

It needs no rclpy, so launch files can use it.
"""

from __future__ import annotations

import json
import math
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

import click

from gridpilot.child_process import start_module
from gridpilot.errors import BadInput
from gridpilot.ros.settings import WebSettings
from gridpilot.web.invitation import invitation

START_WAIT = 60.0  # s; a small computer may take long over its first imports
END_WAIT = 3.0  # s


class ConsoleProcess:
    """Returns once the page is served, and raises BadInput if it cannot be. A context manager.

    The console gets this process's environment, and so the same limits on DDS. It ends when its
    stdin closes, which happens however this process ends. If it ends first, that is only reported.
    """

    def __init__(self, settings: WebSettings, namespace: str, ros_args: Sequence[str]) -> None:
        self.url, self._other_urls = "", list[str]()
        self._options = ["--namespace", namespace or "/"]
        self._options += ["--port", str(settings.web_port)] if settings.web_port else []
        self._options += ["--host", settings.web_host] if settings.web_host else []
        self._options += without_node_names(ros_args)
        self._last_words = ""
        self._has_answered, self._is_closing = threading.Event(), False
        command = "web", "--console", "--json", "--until-stdin-closes", *self._options
        self._child = start_module(
            "gridpilot",
            *command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # Ctrl-C is for the nodes, which stop the robot first
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._has_answered.wait(START_WAIT)
        if not self.url:
            self.close()
            reason = self._last_words.removeprefix("Error: ") or "it gave no address"
            raise BadInput(f"the web console cannot start: {reason}")

    def announce(self) -> int:
        """Print the address, and any QR code. Returns how many lines that took."""
        advice = invitation(self.url, self._other_urls)
        lines = [f"Open the console in a browser: {self.url}", *advice.splitlines()]
        _say("\n".join(lines))
        width = shutil.get_terminal_size().columns
        return sum(math.ceil(len(click.unstyle(line)) / width) for line in lines)

    def close(self) -> None:
        self._is_closing = True
        assert self._child.stdin
        self._child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(END_WAIT)
        self._child.kill()
        self._listener.join(END_WAIT)

    def __enter__(self) -> ConsoleProcess:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _listen(self) -> None:
        """Take the address, pass on all else that the console prints, and report its end."""
        assert self._child.stdout
        with self._child.stdout as lines:
            for line in map(str.rstrip, lines):
                if not self.url and line.startswith('{"url"'):
                    said = json.loads(line)
                    self.url, self._other_urls = said["url"], said["other_urls"]
                    self._has_answered.set()
                elif not self.url and (self._last_words or line.startswith("Error: ")):
                    self._last_words = f"{self._last_words}\n{line}".strip()
                else:
                    _say(line)
        status = self._child.wait()
        self._has_answered.set()
        if self.url and not self._is_closing:
            how = f"signal {-status}" if status < 0 else f"status {status}"
            again = shlex.join(["gridpilot", "web", "--console", *self._options])
            _say(f"The web console has ended ({how}). The robot carries on. For another: {again}")


def without_node_names(ros_args: Sequence[str]) -> list[str]:
    """A remapping such as `-r __node:=planner` would give the console that name too."""
    kept: list[str] = []
    for word in ros_args:
        if word.startswith(("__node:=", "__name:=")) and kept[-1:] in (["-r"], ["--remap"]):
            kept.pop()
        else:
            kept.append(word)
    return kept


def _say(text: str) -> None:
    with suppress(OSError):  # the terminal has gone
        click.echo(text, sys.stderr)  # which a live view replaces, to print above itself
