"""What the commands that take coordinates or the name of a place have in common."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from gridpilot.errors import BadInput, GridpilotError, NoAnswer
from gridpilot.formats.places import clean_name, is_coordinates
from gridpilot.geometry import Goal
from gridpilot.sim.ends import parse_goal

if TYPE_CHECKING:
    from gridpilot.ros.tools.client import Client

MINUS_SIGNS = {"ignore_unknown_options": True}  # or click would take -1,2 for an option
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
places_option = click.option(
    "--places", default="", metavar="FILE", help="A file of places to use, not the nodes' own."
)


def read_target(text: str) -> Goal | str:
    """Coordinates, or a name that has yet to be looked up."""
    if text.startswith("--"):
        raise click.NoSuchOption(text)
    return parse_goal(text) if is_coordinates(text) else clean_name(text)


def known_places(client: Client, name: str) -> dict[str, Goal]:
    """The places among which to look for `name`. Without any, it may be mistyped coordinates."""
    from gridpilot.ros.tools.remote_places import RemotePlaces

    try:
        places = client.places.read()
        if not places and isinstance(client.places, RemotePlaces):
            client.places.file()  # if there is none, that is the likelier mistake
        return places
    except (BadInput, NoAnswer) as error:
        raise BadInput(f"{name!r} is not X,Y[,YAW], and cannot be looked up: {error}") from None


@contextmanager
def reporting_failure(as_json: bool, key: str) -> Iterator[None]:
    """With --json, an error of exit status 1 also prints an object in which `key` is false."""
    try:
        yield
    except GridpilotError as error:
        if as_json and not isinstance(error, BadInput):
            click.echo(json.dumps({key: False, "reason": str(error)}))
        raise
