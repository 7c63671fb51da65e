"""`gridpilot web`: serves the maze workbench, or the console of a robot."""

from __future__ import annotations

import gc
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from gridpilot.cli.options import typed_options
from gridpilot.cli.ros_options import namespace_option, require_ros
from gridpilot.errors import BadInput
from gridpilot.web.access import LOOPBACK, USUAL_PORTS, Access
from gridpilot.web.invitation import invitation

if TYPE_CHECKING:
    from gridpilot.web.server import Server
    from gridpilot.web.service import Service

OF_THE_WORKBENCH = "map_file", "start", "goal", "legend", "costs", "algorithm", "robot", "program"


class WebCommand(click.Command):
    """What follows `--` is `program`, and what follows `--ros-args` is for ROS."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = next((i for i, word in enumerate(args) if word in ("--", "--ros-args")), len(args))
        rest, tail = super().parse_args(ctx, args[:cut]), args[cut:]
        if tail == ["--"]:
            raise click.UsageError("give the program's command after --", ctx)
        is_program = tail[:1] == ["--"]
        ctx.params["program"] = tail[1:] if is_program else []
        ctx.params["ros_args"] = [] if is_program else tail
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[MAP] [OPTIONS] [-- COMMAND...]"]


@click.command(cls=WebCommand)
@click.argument("map_file", metavar="[MAP]", required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"By default {USUAL_PORTS[0]}, or the next that is free; 0 is any.",
)
@click.option(
    "--host",
    default=LOOPBACK,
    help="0.0.0.0 opens the page to the network, for those who have the printed link.",
)
@click.option("--open", "opens", is_flag=True, help="Open the page in the default browser.")
@click.option("--start", metavar="ROW,COL", help="The start, in place of the map's own.")
@click.option("--goal", metavar="ROW,COL", multiple=True, help="A goal, in place of the map's own.")
@click.option("--legend", metavar="TEXT", help="What MAP's symbols mean, as in wall=1,floor=0.")
@click.option("--costs", is_flag=True, help="Each number in MAP is the cost of entering its cell.")
@click.option("--algorithm", help="The search to show first; also your own, as FILE.py:NAME.")
@click.option("--robot", help="The robot to offer first: a preset's name or a file.")
@click.option("--console", is_flag=True, help="Operate the robot whose nodes are running.")
@namespace_option
@click.option("--json", "as_json", is_flag=True, help="Print the address as one JSON object.")
@click.option("--until-stdin-closes", is_flag=True, hidden=True)
def command(host: str, port: int | None, ros_args: list[str], **options: Any) -> None:
    """Serve a page on which to draw, search and drive mazes; with --console, to operate a robot.

    COMMAND is a program for the mms simulator, which the page replays. With --console,
    `--ros-args ...` goes to the console's node. Ctrl-C ends the server.
    """
    gc.disable()  # imports make little garbage, and looking for it would take a tenth of their time
    with _without_certificates():
        from gridpilot.web.server import Server

    access = Access(host, port)
    server = Server(_service(ros_args, options), access)
    gc.freeze()
    gc.enable()
    if options["until_stdin_closes"]:
        threading.Thread(target=_stop_with_parent, args=(server,), daemon=True).start()
    server.run(lambda: _announce(access, options))


@contextmanager
def _without_certificates() -> Iterator[None]:
    """Importing aiohttp loads every root certificate, for a client that a server never uses.

    That would be a sixth of our start-up.
    """
    before = os.environ.copy()
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        yield
    finally:
        del os.environ["SSL_CERT_FILE"]
        os.environ.update(before)


def _service(ros_args: list[str], options: dict[str, Any]) -> Service:
    if not (options["console"] or ros_args or "namespace" in typed_options(options)):
        from gridpilot.web.workbench.workbench import Workbench

        return Workbench(options)
    if any(options[name] for name in OF_THE_WORKBENCH):
        raise BadInput(
            "the console shows the map and the robot of the nodes that are running, so it takes "
            "none. To start nodes as well, use `gridpilot demo MAP --web` or `gridpilot run --web`"
        )
    require_ros()
    from gridpilot.ros.console.console import Console

    return Console(options["namespace"], ros_args)


def _announce(access: Access, options: dict[str, Any]) -> None:
    link, *others = access.links()
    if options["as_json"]:
        click.echo(json.dumps({"url": link, "other_urls": others}))
    else:
        click.echo(link)
        advice = invitation(link, others) or "Open that address in a browser."
        click.echo(f"{advice} Ctrl-C ends the server.", err=True)
    if options["opens"]:
        threading.Thread(target=click.launch, args=(link,), daemon=True).start()


def _stop_with_parent(server: Server) -> None:
    """The parent holds the other end of stdin, which closes however the parent ends."""
    while os.read(0, 1024):
        pass
    server.stop()
