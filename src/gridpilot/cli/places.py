"""`gridpilot places`: list, save and remove named places."""

from __future__ import annotations

import json
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from gridpilot.cli.ros_options import RosCommand, namespace_option, require_ros
from gridpilot.cli.targets import MINUS_SIGNS, json_option, places_option, reporting_failure
from gridpilot.formats.places import clean_name
from gridpilot.formats.places_file import PlacesFile
from gridpilot.geometry import Goal, pose_text
from gridpilot.sim.ends import parse_goal

if TYPE_CHECKING:
    from gridpilot.ros.tools.client import Client

USAGE = "[list | save NAME [X,Y[,YAW]] | remove NAME]"
WORD_COUNTS = {"list": (0,), "save": (1, 2), "remove": (1,)}


class PlacesCommand(RosCommand):
    """A file of places can be listed and changed without ROS."""

    def invoke(self, ctx: click.Context) -> Any:
        return click.Command.invoke(self, ctx)


@click.command(cls=PlacesCommand, context_settings=MINUS_SIGNS)
@click.argument("words", metavar=USAGE, nargs=-1)
@places_option
@namespace_option
@json_option
def command(
    words: tuple[str, ...], places: str, namespace: str, as_json: bool, ros_args: list[str]
) -> None:
    """List, save or remove the named places of `gridpilot run --places FILE`.

    `save NAME` saves where the robot stands, if it is sure of that. A name that exists is moved.
    """
    action, name, goal = _read_words(words)
    with ExitStack() as stack, reporting_failure(as_json, "done"):

        @cache
        def client() -> Client:
            require_ros()
            from gridpilot.ros.tools.client import Client

            return stack.enter_context(Client(namespace, ros_args))

        store = PlacesFile(places, must_exist=action != "save") if places else client().places
        if not isinstance(store, PlacesFile) and (action == "save" or not store.read()):
            store.file()  # which refuses: a place that is saved must outlast the driver
        before = store.read()
        if action == "save":
            store.save(name, goal or client().pose())
        elif action == "remove":
            store.remove(name)
        after = store.read()
    if as_json:
        listed = {each: place._asdict() for each, place in after.items()}
        click.echo(json.dumps({"done": True, "places": listed}))
    elif action == "list":
        _print_list(after)
    else:
        done = f"saved {name} at {pose_text(after[name])}" if name in after else f"removed {name}"
        click.echo(done + (f"; it was at {pose_text(before[name])}" if name in before else ""))


def _read_words(words: tuple[str, ...]) -> tuple[str, str, Goal | None]:
    """The action, and the name and the coordinates if it has them."""
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    action, *rest = words or ["list"]
    if len(rest) not in WORD_COUNTS.get(action, ()):
        raise click.UsageError(f"Give one of {USAGE}, with a name of several words in quotes.")
    return action, clean_name(rest[0]) if rest else "", parse_goal(rest[1]) if rest[1:] else None


def _print_list(places: dict[str, Goal]) -> None:
    width = max(map(len, places), default=0)
    for name, goal in places.items():
        click.echo(f"{name:{width}}  {pose_text(goal)}")
    if not places:
        click.echo("There are no places yet. Save one with `gridpilot places save NAME`.", err=True)
