"""The `gridpilot` command. A subcommand is `command` in the module of its name."""

from __future__ import annotations

import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.formats.signal_guard import WriteInterrupted

COMMANDS = (
    "demo",
    "run",
    "web",
    "goto",
    "pause",
    "resume",
    "cancel",
    "places",
    "pose",
    "save",
    "doctor",
    "solve",
    "compare",
    "routes",
    "drive",
    "mouse",
    "locate",
    "map",
    "convert",
    "generate",
)
ON_THE_DRIVE = "pause", "resume", "cancel"  # these share a module


class LazyGroup(click.Group):
    """Imports only the subcommand that is run, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name in ON_THE_DRIVE:
            return importlib.import_module("gridpilot.cli.interrupt").command_for(cmd_name)
        return importlib.import_module(f"gridpilot.cli.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WriteInterrupted as error:  # click would take it for a plain Ctrl-C
            raise BadInput(str(error)) from None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gridpilot")
def group() -> None:
    """Plan a path on a map or maze, and drive a robot along it.

    Exit status: 0 done, 1 no route, did not arrive or touched a wall, 2 bad input.
    """
    gc.freeze()  # spares the garbage collector from scanning the imported modules


def _let_any_text_be_printed() -> None:
    if sys.platform == "win32":  # where a pipe or a file gets a code page that lacks most letters
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
    elif isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="replace")  # click 8.0 lets undecodable file names through


def main() -> None:
    _let_any_text_be_printed()
    try:
        # Left to find the arguments, click on Windows would take maze[1].txt to mean maze1.txt.
        group(sys.argv[1:], prog_name="gridpilot")
    except GridpilotError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except OSError as error:  # such as stdout redirected to a full disk
        click.echo(f"Error: {error}", err=True)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python's last flush would fail again
        sys.exit(2)
