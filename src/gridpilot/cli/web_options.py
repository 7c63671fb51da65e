"""`--web`, which starts the console beside the nodes of `demo` and `run`."""

from __future__ import annotations

from typing import Any

from gridpilot.cli.options import options_of, typed_options
from gridpilot.ros.settings import WebSettings

web_options = options_of(WebSettings)


def take_web_settings(options: dict[str, Any]) -> WebSettings:
    """Remove the web options, which are no parameters of the nodes. Raises BadInput."""
    taken = {each.name: options.pop(each.name) for each in WebSettings.describe()}
    return WebSettings.from_values(typed_options(taken))
