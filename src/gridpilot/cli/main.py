"""The `gridpilot` command. A subcommand is `command` in the module of its name."""

from __future__ import annotations

import gc
import importlib
import sys

import click

from gridpilot.errors import BadInput, GridpilotError

COMMANDS = (
    "demo",
    "run",
    "goto",
    "doctor",
    "solve",
    "compare",
    "routes",
    "drive",
    "convert",
    "generate",
)


class LazyGroup(click.Group):
    """Imports only the subcommand that is run, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"gridpilot.cli.{cmd_name}").command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gridpilot")
def group() -> None:
    """Plan a path on a map or maze, and drive a robot along it.

    Exit status: 0 done, 1 no route or did not arrive, 2 bad input.
    """
    gc.freeze()  # the collector need never look through what has been imported


def main() -> None:
    try:
        group(prog_name="gridpilot")
    except GridpilotError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, BadInput) else 1)
