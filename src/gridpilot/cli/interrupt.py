"""`gridpilot pause`, `resume` and `cancel`: each calls the driver's service of its name."""

from __future__ import annotations

import json

import click

from gridpilot.cli.ros_options import RosCommand, namespace_option
from gridpilot.cli.targets import json_option, reporting_failure
from gridpilot.errors import GridpilotError

HELP = {
    "pause": "Hold the robot until `resume`. It keeps its goal.",
    "resume": "Let a paused robot drive on.",
    "cancel": "Stop the robot and drop its goal, whoever sent it.",
}


def command_for(service: str) -> click.Command:
    @click.command(service, cls=RosCommand, help=HELP[service])
    @namespace_option
    @json_option
    def command(namespace: str, as_json: bool, ros_args: list[str]) -> None:
        from gridpilot.ros.tools.session import Session

        with (
            Session(f"gridpilot_{service}", namespace, ros_args) as session,
            reporting_failure(as_json, "done"),
        ):
            reply = session.trigger(service)
            if not reply.success:
                raise GridpilotError(reply.message)
        click.echo(
            json.dumps({"done": True, "reason": reply.message}) if as_json else reply.message
        )

    return command
