"""`gridpilot pose`: print where the robot is, or tell it."""

from __future__ import annotations

import json

import click

from gridpilot.cli.ros_options import RosCommand, namespace_option
from gridpilot.cli.targets import (
    MINUS_SIGNS,
    json_option,
    known_places,
    places_option,
    read_target,
    reporting_failure,
)
from gridpilot.formats.places import find_place
from gridpilot.geometry import pose_text


@click.command(cls=RosCommand, context_settings=MINUS_SIGNS)
@click.argument("where", metavar="[X,Y,YAW | NAME]", required=False)
@places_option
@namespace_option
@json_option
def command(
    where: str | None, places: str, namespace: str, as_json: bool, ros_args: list[str]
) -> None:
    """Print where the robot is on the map, as X,Y,YAW; or tell it, and wait until it agrees.

    Metres and radians. Exits with 1 if the robot is not sure of its pose.
    """
    from gridpilot.ros.tools.client import Client

    target = None if where is None else read_target(where)
    with Client(namespace, ros_args, places) as client, reporting_failure(as_json, "sure"):
        if isinstance(target, str):
            target = find_place(known_places(client, target), target)
        pose = client.set_pose(*target) if target else client.pose()
    click.echo(json.dumps({"sure": True, **pose._asdict()}) if as_json else pose_text(pose))
