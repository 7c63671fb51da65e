"""Rewords the readers' notes and errors for a page, where there are no options to type."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from gridpilot.formats.costs import NO_COSTS
from gridpilot.formats.table import COSTS_HINT

GRAPH = "this is a graph, and the workbench takes only grids; `gridpilot solve` can search it"
QUOTED = r"""'[^']*'|"[^"]*\""""
LEGEND = re.compile(rf"""--legend ((?:{QUOTED}|[^\s'"])+)""")
ADVICE = re.compile(r"(; say|\. Say which with one of:|, as in)\s+--legend .*", re.DOTALL)
CONVERT_ADVICE = re.compile(r"; `gridpilot convert .*")
LONGEST = 400  # characters; an error may quote a cell, and a cell may be a whole file


def plain_notes(notes: Iterable[str]) -> tuple[str, ...]:
    return tuple(CONVERT_ADVICE.sub("", _without_costs_hint(note)) for note in notes)


def problem_message(error: str) -> dict[str, Any]:
    """An error in plain words, with the answers that it suggests as `choices`.

    "cannot tell what 'Q' means; say --legend wall=Q or --legend floor=Q" has two.
    """
    choices: list[dict[str, Any]] = []
    for word in LEGEND.findall(error):
        legend = re.sub(QUOTED, lambda quoted: quoted[0][1:-1], word)
        pairs = (entry.partition("=") for entry in legend.split(","))
        label = ", ".join(f"{symbol} is {role}" for role, _, symbol in pairs)
        if len(label) < LONGEST:
            choices.append({"label": label, "legend": legend})
    if COSTS_HINT in error:
        choices.append({"label": "Each number is a cost", "costs": True})
    words = _without_costs_hint(ADVICE.sub("", error))
    words = words.replace(NO_COSTS, "only a grid of numbers can be read as costs")
    return {"problem": words[:LONGEST] + "..." * (len(words) > LONGEST), "choices": choices}


def _without_costs_hint(text: str) -> str:
    return text.replace(f". {COSTS_HINT}", "").replace(f"\n{COSTS_HINT}", "")
