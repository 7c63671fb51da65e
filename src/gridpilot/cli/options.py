"""Command-line options made from settings objects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import click

from gridpilot.settings import S, Settings


def options_of(settings: type[Settings], *only: str) -> Callable[[Any], Any]:
    """Give a command an option for each of the settings, or for those named."""

    def decorate(command: Any) -> Any:
        for each in reversed(settings.describe()):
            if only and each.name not in only:
                continue
            flag = each.name.replace("_", "-")
            switch = isinstance(each.default, bool)
            command = click.option(
                f"--{flag}/--no-{flag}" if each.default is True else f"--{flag}",
                type=click.Choice(each.choices, False) if each.choices else type(each.default),
                is_flag=switch or None,
                default=each.default,
                show_default=bool(each.default),
                help=f"{each.help}.",
            )(command)
        return command

    return decorate


def settings_from(settings: type[S], options: Mapping[str, Any]) -> S:
    """The settings object that a command's options describe."""
    names = {each.name for each in settings.describe()}
    return settings(**{name: value for name, value in options.items() if name in names})
