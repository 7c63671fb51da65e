"""`gridpilot doctor`: why does the robot not move?"""

from __future__ import annotations

import json
import sys

import click

from gridpilot.cli.ros_options import RosCommand, namespace_option


@click.command(cls=RosCommand)
@namespace_option
@click.option(
    "--wait",
    default=4.0,
    type=click.FloatRange(0, 600),
    show_default=True,
    help="Seconds to listen.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(namespace: str, wait: float, as_json: bool, ros_args: list[str]) -> None:
    """Find what keeps a robot from moving, and say what to do.

    It goes by what the driver hears. Exit status 1 if it finds a problem.
    """
    from gridpilot.ros.tools.doctor import Doctor
    from gridpilot.ros.tools.session import Session

    with Session("gridpilot_doctor", namespace, ros_args) as session:
        findings = Doctor(session).examine(wait)
    healthy = not any(finding.advice for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": healthy, "findings": [each._asdict() for each in findings]}))
    else:
        for subject, seen, advice in findings:
            click.echo(f"{'PROBLEM' if advice else 'ok':8}{subject:10}{seen}")
            if advice:
                click.echo(f"{'':18}{advice}")
    sys.exit(0 if healthy else 1)
