"""`gridpilot goto`: send running nodes on a tour."""

from __future__ import annotations

import json
import math
import signal
import sys
from typing import TYPE_CHECKING

import click

from gridpilot.cli.ros_options import RosCommand, namespace_option
from gridpilot.geometry import Goal
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters.signals import on_ending_signal
from gridpilot.sim.scenario import parse_goal

if TYPE_CHECKING:
    from gridpilot.ros.tools.client import Client, Outcome

LINE_EVERY = 4  # progress reports to a line, when piped


# Unknown options are let through because a goal may start with a minus sign.
@click.command(cls=RosCommand, context_settings={"ignore_unknown_options": True})
@click.argument("goals", metavar="X,Y[,YAW]...", nargs=-1, required=True)
@click.option("--frame", default="", help="The frame of the goals; by default the map's.")
@click.option("--timeout", default=math.inf, help="Seconds allowed for each goal.")
@namespace_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    goals: tuple[str, ...],
    frame: str,
    timeout: float,
    namespace: str,
    as_json: bool,
    ros_args: list[str],
) -> None:
    """Send goals to running nodes, one after another, and wait. Ctrl-C cancels the drive.

    Metres and radians. Without a YAW, any final heading will do.
    """
    from gridpilot.ros.tools.client import Client, Outcome

    for text in goals:
        if text.startswith("--"):
            raise click.NoSuchOption(text)
    tour, reached = [parse_goal(text) for text in goals], 0
    on_ending_signal(lambda: signal.default_int_handler(signal.SIGINT, None))
    with Client(namespace, ros_args) as client:
        try:
            for goal in tour:
                label = f"goal {reached + 1} of {len(tour)} ({goal.x:g}, {goal.y:g})"
                outcome = _visit(client, goal, frame, timeout, label)
                if not as_json:
                    click.echo(": ".join(filter(None, (label, *outcome))))
                if not outcome.arrived:
                    break
                reached += 1
        except KeyboardInterrupt:
            outcome = Outcome(State.CANCELLED, "interrupted")
            click.echo("cancelled", err=True)
    if as_json:
        result = {"arrived": outcome.arrived, **outcome._asdict(), "goals_reached": reached}
        click.echo(json.dumps(result))
    sys.exit(0 if outcome.arrived else 1)


def _visit(client: Client, goal: Goal, frame: str, timeout: float, label: str) -> Outcome:
    live, reports = sys.stderr.isatty(), 0

    def show(status: Snapshot) -> None:
        nonlocal reports
        line = f"{label}: {status.state}, {status.remaining_m:.1f} m to go"
        if live:
            click.echo(f"\r\x1b[K{line}", err=True, nl=False)
        elif reports % LINE_EVERY == 0:
            click.echo(line, err=True)
        reports += 1

    try:
        return client.go(*goal, frame=frame, timeout=timeout, progress=show)
    finally:
        if live:
            click.echo("\r\x1b[K", err=True, nl=False)
