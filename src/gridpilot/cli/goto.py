"""`gridpilot goto`: send running nodes on a tour or a patrol."""

from __future__ import annotations

import json
import math
import re
import signal
import sys
from typing import TYPE_CHECKING

import click

from gridpilot.cli.ros_options import RosCommand, namespace_option
from gridpilot.cli.targets import (
    MINUS_SIGNS,
    json_option,
    known_places,
    places_option,
    read_target,
)
from gridpilot.errors import BadInput
from gridpilot.formats.places import find_place
from gridpilot.geometry import Goal
from gridpilot.navigation.snapshot import Snapshot, State

if TYPE_CHECKING:
    from gridpilot.ros.tools.client import Client
    from gridpilot.ros.tools.patrol import Stop

LINE_EVERY = 4  # progress reports to a line, when piped
FOR_EVER = "inf"
COUNT = re.compile(r"[-+]?\d{1,18}")


class GotoCommand(RosCommand):
    """`--repeat` takes the next word only if that is a whole number."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = list(args)
        for index, (word, following) in enumerate(zip(args, [*args[1:], ""], strict=False)):
            if word == "--repeat" and COUNT.fullmatch(following):
                ctx.meta["loose count"] = following
            elif word == "--repeat":
                words[index] = f"--repeat={FOR_EVER}"
        return super().parse_args(ctx, words)


def _read_rounds(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text not in (None, FOR_EVER) and not (text and COUNT.fullmatch(text) and int(text) > 0):
        raise BadInput(f"--repeat takes a number of rounds from 1 up, or none; not {text!r}")
    return None if text is None else float(text)


@click.command(cls=GotoCommand, context_settings=MINUS_SIGNS)
@click.argument("goals", metavar="(X,Y[,YAW] | NAME)...", nargs=-1)
@click.option(
    "--repeat",
    "rounds",
    metavar="[N]",
    callback=_read_rounds,
    help="Patrol until Ctrl-C, or for N rounds. A goal that is missed is skipped.",
)
@places_option
@click.option("--frame", default="", help="The frame of X,Y goals; by default the map's.")
@click.option("--timeout", default=math.inf, help="Seconds allowed for each goal.")
@namespace_option
@json_option
def command(
    goals: tuple[str, ...],
    rounds: float | None,
    places: str,
    frame: str,
    timeout: float,
    namespace: str,
    as_json: bool,
    ros_args: list[str],
) -> None:
    """Send goals to running nodes, one after another, and wait. Ctrl-C cancels the drive.

    X,Y are metres on the map, not ROW,COL cells as in `solve`. YAW is radians; without it, any
    final heading will do. A NAME is one of `gridpilot places`.
    """
    from gridpilot.ros.adapters.signals import on_ending_signal  # its signals are POSIX only
    from gridpilot.ros.tools.client import Client
    from gridpilot.ros.tools.patrol import Patrol

    targets, line = [read_target(text) for text in goals], ProgressLine()
    count = click.get_current_context().meta.get("loose count")
    if not targets:
        raise click.UsageError("Give a goal." + f" {count} is the number of rounds." * bool(count))
    on_ending_signal(lambda: signal.default_int_handler(signal.SIGINT, None))
    with Client(namespace, ros_args, places) as client:
        patrol, outcome = Patrol(client, _stops(client, targets, frame, count), rounds), None
        try:
            for label, outcome in patrol.run(timeout, line.show):
                line.clear()
                if not as_json or (rounds and not outcome.arrived):
                    click.echo(": ".join(filter(None, (label, *outcome))), err=as_json)
        except KeyboardInterrupt:
            line.clear()
    if patrol.outcome is not outcome:
        click.echo(": ".join(patrol.outcome), err=True)
    if as_json:
        result = {"arrived": patrol.outcome.arrived, **patrol.outcome._asdict()}
        counts = {"goals_missed": patrol.missed, "rounds": patrol.finished_rounds} if rounds else {}
        click.echo(json.dumps({**result, "goals_reached": patrol.reached, **counts}))
    sys.exit(0 if patrol.outcome.arrived else 1)


def _stops(client: Client, targets: list[Goal | str], frame: str, count: str | None) -> list[Stop]:
    """Every name is looked up now, before the robot moves."""
    from gridpilot.ros.tools.patrol import Stop

    names = [each for each in targets if isinstance(each, str)]
    places = known_places(client, names[0]) if names else {}
    if count in places:
        ways = f"write --repeat={count} for rounds, or put --repeat last"
        raise BadInput(f"{count} after --repeat is also a place; {ways}")
    return [
        Stop(find_place(places, each), "", each)
        if isinstance(each, str)
        else Stop(each, frame, f"{each.x:g}, {each.y:g}")
        for each in targets
    ]


class ProgressLine:
    """One line that is rewritten in a terminal. In a pipe, a line now and then."""

    def __init__(self) -> None:
        self._is_live, self._reports = sys.stderr.isatty(), 0
        self._last: Snapshot | None = None

    def show(self, label: str, status: Snapshot) -> None:
        is_blocked = status.state is State.BLOCKED
        line = f"{label}: {status.state}"
        line += f", {status.remaining_m:.1f} m to go" if status.path else ""
        line += f": {status.reason}" if status.reason else ""
        last, self._last = self._last, status
        if not last or last.code != status.code:
            self._reports = 0
        if self._is_live:  # with wrapping off, or a long line could not be rubbed out
            click.echo(f"\r\x1b[K\x1b[?7l{line}\x1b[?7h", err=True, nl=False)
        elif self._reports == 0 or (self._reports % LINE_EVERY == 0 and not is_blocked):
            click.echo(line, err=True)
        self._reports += 1

    def clear(self) -> None:
        self._last = None
        if self._is_live:
            click.echo("\r\x1b[K", err=True, nl=False)
