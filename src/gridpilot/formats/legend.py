"""Parses and prints a legend, which gives symbols their roles: `wall=1,floor=0,goal=9`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gridpilot.errors import BadInput
from gridpilot.formats.shell import shell_word
from gridpilot.formats.table import normalise_symbol

Legend = str | Mapping[object, object]

WALL, FLOOR, START, GOAL, UNKNOWN_ROLE = ROLES = ("wall", "floor", "start", "goal", "unknown")
ROLE_NAMES = {role: role for role in ROLES}
ROLE_NAMES |= {"walls": WALL, "blocked": WALL, "obstacle": WALL, "open": FLOOR, "free": FLOOR}
ROLE_NAMES |= {"path": FLOOR, "goals": GOAL, "target": GOAL, "end": GOAL, "exit": GOAL}
SYMBOL_NAMES = {" ": "space", ",": "comma", ";": "semicolon"}


def parse_legend(legend: Legend | None) -> dict[str, str]:
    """The role of each symbol. A pair may be written either way round: `wall=#` or `#=wall`."""
    if not legend:
        return {}
    pairs: list[tuple[str, str]] = []
    if isinstance(legend, str):
        for item in re.split(r"[,;]|(?<=[^\s=])\s+(?=\S+=)", legend):
            found = re.fullmatch(r"\s*([A-Za-z]{3,})\s*[=:](.+)|(.+)[=:]\s*([A-Za-z]{3,})\s*", item)
            if found:
                pairs.append((found[1] or found[3], found[2] or found[4]))
            elif item.strip():
                raise BadInput(f"{item!r} is not a legend entry such as wall=# or floor=space")
    else:
        pairs = [(str(key), str(value)) for key, value in legend.items()]
    roles: dict[str, str] = {}
    for pair in pairs:
        name, symbol = pair if pair[0].strip().lower() in ROLE_NAMES else pair[::-1]
        role = ROLE_NAMES.get(name.strip().lower())
        if role is None:
            raise BadInput(f"the legend entry {'='.join(pair)} needs one of {', '.join(ROLES)}")
        symbol = normalise_symbol(symbol)
        symbol = next((key for key, word in SYMBOL_NAMES.items() if word == symbol.lower()), symbol)
        if roles.setdefault(symbol, role) != role:
            raise BadInput(f"the legend makes {symbol!r} both {roles[symbol]} and {role}")
    return roles


def legend_option(roles: Mapping[str, str]) -> str:
    """The `--legend` option for these roles, ready to paste into a shell."""
    pairs = sorted(roles.items(), key=lambda pair: ROLES.index(pair[1]))
    return "--legend " + shell_word(",".join(f"{r}={SYMBOL_NAMES.get(s, s)}" for s, r in pairs))


def describe_roles(roles: Mapping[str, str]) -> str:
    pairs = sorted(roles.items(), key=lambda pair: ROLES.index(pair[1]))
    return ", ".join(f"{SYMBOL_NAMES.get(symbol, symbol)} {role}" for symbol, role in pairs)
