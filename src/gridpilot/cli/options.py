"""Command-line options made from settings objects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import click

from gridpilot.settings import Settings


def options_of(settings: type[Settings], *only: str) -> Callable[[Any], Any]:
    """Give a command an option for each of the settings, or for those named."""

    def decorate(command: Any) -> Any:
        for each in reversed(settings.describe()):
            if only and each.name not in only:
                continue
            flag = each.name.replace("_", "-")
            switch = isinstance(each.default, bool)
            command = click.option(
                f"--{flag}/--no-{flag}" if switch else f"--{flag}",
                type=click.Choice(each.choices, False) if each.choices else type(each.default),
                is_flag=switch or None,
                default=each.default,
                show_default=bool(each.default),
                help=f"{each.help}.",
            )(command)
        return command

    return decorate


def typed_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those options that the user gave, so that the defaults hide no parameter file or preset."""
    source = click.get_current_context().get_parameter_source
    default = click.core.ParameterSource.DEFAULT
    return {name: value for name, value in options.items() if source(name) is not default}
