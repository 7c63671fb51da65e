"""What the search commands print: notes, long lists, JSON and the drawn map."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import click
import numpy as np

from gridpilot.grid.grid import Grid
from gridpilot.view.plain import plain_drawing
from gridpilot.view.scene import Scene

MAX_LISTED = 100  # items of a list that are printed; --json has them all


def print_notes(file: str, grid: Grid) -> None:
    for note in grid.notes:
        click.echo(f"{file}: {note}", err=True)


def format_actions(actions: Sequence[str]) -> str:
    runs = [(action, len([*run])) for action, run in groupby(actions)]
    words = [action if count == 1 else f"{action} x {count}" for action, count in runs[:MAX_LISTED]]
    return join_shortened(words, len(runs), ", ")


def join_shortened(words: list[str], total: int, gap: str) -> str:
    """Join the first words of a list of `total`, and say how many are left out."""
    more = f" and {total - len(words):,} more, which --json lists" if total > len(words) else ""
    return gap.join(words) + more


def print_json(values: dict[str, Any]) -> None:
    """Print one JSON object. Cell arrays bypass `json`, which is slow for a million of them."""

    def encoded(value: Any) -> str:
        if isinstance(value, np.ndarray):
            return f"[{', '.join(['[%d, %d]'] * len(value)) % tuple(value.ravel().tolist())}]"
        return json.dumps(value, default=np.ndarray.tolist)

    click.echo("{" + ", ".join(f'"{key}": {encoded(value)}' for key, value in values.items()) + "}")


def print_scene(scene: Scene) -> None:
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        from rich.console import Console  # slow to import, and of no use in a pipe

        from gridpilot.view.animation import painter

        console = Console()
        console.print(painter(console, scene, scroll=True)(scene.result()))
    else:
        click.echo(plain_drawing(scene, scene.result()))
