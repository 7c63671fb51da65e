"""The table that `compare` prints."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from gridpilot.search.settings import HAND_RULES
from gridpilot.view.printable import printable

HEADINGS = {
    "algorithm": "search",
    "move_set": "dirs",
    "moves": "moves",
    "length": "length",
    "cost": "cost",
    "explored": "explored",
    "largest_frontier": "frontier",
    "deepest_stack": "stack",
    "dead_ends": "dead ends",
    "ms": "ms",
}
OF_THE_ROUTE = "moves", "length", "cost"  # a failure's reason stands in place of these
LEAST_NEEDED = "length", "dead_ends", "move_set"  # left out in turn if the table is too wide
WIDTH, GAP, LONGEST_NAME = 80, "  ", 20


def table_lines(results: Sequence[Mapping[str, Any]], with_costs: bool) -> list[str]:
    """A heading, and a line for each search, within 80 columns."""
    rows = [HEADINGS, *map(_row, results)]
    keys = [key for key in HEADINGS if key == "moves" or any(row[key] != "-" for row in rows[1:])]
    keys = [key for key in keys if key != "cost" or with_costs]
    reasons = ["", *("" if result["found"] else result["reason"] for result in results)]
    for unneeded in LEAST_NEEDED:
        if len(_aligned(rows, keys, reasons)[0]) > WIDTH:
            keys = [key for key in keys if key != unneeded]
    return _aligned(rows, keys, reasons)


def note_lines(results: Sequence[Mapping[str, Any]], notes: Sequence[str]) -> list[str]:
    """For under the table: verdicts, and notes. What is said of several searches is said once."""
    subjects: dict[str, list[str]] = {}
    for note in dict.fromkeys(notes):
        subject, _, remark = note.partition(" ")
        subjects.setdefault(remark, []).append(subject)
    texts = [f"{each['algorithm']}: {each['verdict']}" for each in results if "verdict" in each]
    texts += [
        f"note: {', '.join(names)}{':' * (len(names) > 1)} {remark}"
        for remark, names in subjects.items()
    ]
    lines = []
    for text in texts:
        first, *rest = text.split("\n")  # the rest may quote code, and is not wrapped
        lines += [*textwrap.wrap(first, WIDTH, subsequent_indent="  "), *rest]
    return lines


def _row(result: Mapping[str, Any]) -> dict[str, str]:
    row = {key: _format(result.get(key)) for key in HEADINGS}
    if result["algorithm"] in HAND_RULES:
        row["largest_frontier"] = "-"
    if len(name := row["algorithm"]) > LONGEST_NAME:
        row["algorithm"] = f"...{name[3 - LONGEST_NAME :]}"
    return row


def _format(value: str | float | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, str):
        return printable(value)
    if abs(value) >= 1e10 or 0 < value < 0.005:
        return f"{value:.1e}"
    return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"


def _aligned(rows: Sequence[Mapping[str, str]], keys: list[str], reasons: list[str]) -> list[str]:
    widths = {key: max(len(row[key]) for row in rows) for key in keys}
    widths["ms"] = max(widths["ms"], len("999.99"))  # so that chance does not decide what fits
    spanned = [key for key in keys if key in OF_THE_ROUTE]
    span = len(GAP.join(" " * widths[key] for key in spanned))
    widths["moves"] += max(0, max(map(len, reasons)) - span - 1)  # a reason may narrow its gap
    lines = []
    for row, reason in zip(rows, reasons, strict=True):
        cells = {key: GAP + row[key].rjust(widths[key]) for key in keys}
        cells["algorithm"] = row["algorithm"].ljust(widths["algorithm"])
        if reason:
            cells["moves"] = reason.rjust(len("".join(cells[key] for key in spanned)))
            cells = {key: cells[key] for key in keys if key not in spanned[1:]}
        lines.append("".join(cells.values()))
    return lines
