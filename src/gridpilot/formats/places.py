"""A YAML file of named places, such as `kitchen: [2.0, 1.5, 0.0]`, as people type it."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from yaml import MappingNode, ScalarNode, SequenceNode

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine
from gridpilot.formats.keys import compose
from gridpilot.geometry import FARTHEST, Goal

MOST_PLACES, LONGEST_NAME, MOST_BYTES = 1000, 100, 250_000
MOST_SUGGESTIONS = 8
DECIMALS = 4
MOST_YAW = 6.3  # rad; a full turn, rounded up. More than that is meant as degrees
HEADING = "places"  # the key under which the places may stand
EXAMPLE = "'kitchen: [2.0, 1.5]'"
FORMS = "[x, y], [x, y, yaw] or {x: 2.0, y: 1.5, yaw: 0}"


class Entry(NamedTuple):
    """A place, with the YAML nodes that say where it stands in the text."""

    goal: Goal
    key: Any
    value: Any


class Document(NamedTuple):
    """The places in their order, and the node that holds them; an empty file has none."""

    entries: dict[str, Entry]
    holder: Any

    @property
    def places(self) -> dict[str, Goal]:
        return {name: entry.goal for name, entry in self.entries.items()}


def is_coordinates(text: str) -> bool:
    """Whether text is meant as X,Y, if perhaps mistyped. Anything else may be a name."""
    return bool(re.match(r"[(\[ ]*[-+]?([\d.]+(e[-+]?\d+)?|nan|inf) *,", text, re.IGNORECASE))


def clean_name(text: str) -> str:
    """A name with single spaces, and with accents in one of Unicode's two spellings."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise BadInput(f"a place's name must have 1 to {LONGEST_NAME} characters")
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise BadInput(f"the name {name!r} holds a character that is not text")
    if is_coordinates(name) or name.startswith("--"):
        raise BadInput(f"{name!r} cannot be a name: it reads as coordinates or as an option")
    return name


def check_place(name: str, goal: Goal) -> None:
    if not (goal.is_finite and max(abs(goal.x), abs(goal.y)) < FARTHEST):
        raise BadInput(f"{name!r} needs finite numbers, below {FARTHEST:g}")
    if goal.yaw is not None and abs(goal.yaw) > MOST_YAW:
        hint = f"{goal.yaw:g} degrees are {math.radians(goal.yaw):.2f}"
        raise BadInput(f"the yaw of {name!r} must be in radians: {hint}")


def rounded(goal: Goal) -> Goal:
    """As a place is kept."""
    return Goal(*(round(float(each), DECIMALS) + 0.0 for each in goal if each is not None))


def find_place(places: Mapping[str, Goal], text: str) -> Goal:
    """Raises BadInput, with the names that are most like it, if there is no such place."""
    name = clean_name(text)
    if name in places:
        return places[name]
    import difflib

    folded = {each: each.casefold() for each in places}
    close = difflib.get_close_matches(name.casefold(), folded.values(), MOST_SUGGESTIONS)
    near = [each for each in places if folded[each] in close or name.casefold() in folded[each]]
    shown = ", ".join(map(repr, (near or list(places))[:MOST_SUGGESTIONS]))
    more = " and more" * (len(near or places) > MOST_SUGGESTIONS)
    hint = f"did you mean {shown}?" if near else f"the places are {shown}{more}"
    raise BadInput(f"there is no place called {name!r}; {hint if places else 'none is saved yet'}")


def check_new_name(places: Mapping[str, Goal], name: str) -> None:
    if name in places:
        raise BadInput(f"there is already a place called {name!r}")


def renamed(places: Mapping[str, Goal], old: str, new: str) -> dict[str, Goal]:
    """The places, in their order, with one name changed. Raises BadInput."""
    find_place(places, old)
    if new != old:
        check_new_name(places, new)
    return {new if name == old else name: goal for name, goal in places.items()}


def parse_places(text: str) -> Document:
    """Raises BadInput, which names the line."""
    holder = root = compose(text)
    if _is_empty(root):
        return Document({}, None)
    if not isinstance(root, MappingNode):
        raise BadInput(f"the file needs lines such as {EXAMPLE}")
    pairs = root.value
    if headings := [pair for pair in pairs if _is_heading(*pair)]:
        holder, pairs = headings[-1][1], []
        for key, value in root.value:
            if _is_heading(key, value):
                pairs += value.value
            elif _looks_like_a_place(value):  # other keys are the user's own notes
                pairs.append((key, value))
    if len(pairs) > MOST_PLACES:
        raise BadInput(f"a file may hold {MOST_PLACES:,} places, not {len(pairs):,}")
    entries: dict[str, Entry] = {}
    for key, value in pairs:
        try:
            name = clean_name(key.value if isinstance(key, ScalarNode) else "")
            if first := entries.get(name):
                line = first.key.start_mark.line + 1
                raise BadInput(f"{name!r} is given twice, first on line {line}")
            entries[name] = Entry(_read_goal(name, value, text), key, value)
        except BadInput as error:
            raise BadLine(key.start_mark.line + 1, str(error)) from None
    return Document(entries, holder)


def _is_empty(node: Any) -> bool:
    return node is None or (isinstance(node, ScalarNode) and not node.value)


def _is_heading(key: Any, value: Any) -> bool:
    """A single place may be called `places` too."""
    is_named = isinstance(key, ScalarNode) and key.value.lower() == HEADING
    holds_places = isinstance(value, MappingNode) and not _looks_like_a_place(value)
    return is_named and (holds_places or _is_empty(value))


def _looks_like_a_place(node: Any) -> bool:
    if isinstance(node, ScalarNode):
        return is_coordinates(node.value)
    return isinstance(node, SequenceNode) or any(
        key.value in ("x", "X") and isinstance(value, ScalarNode) and not _looks_like_a_place(value)
        for key, value in node.value
    )


def _read_goal(name: str, node: Any, text: str) -> Goal:
    typed = text[node.start_mark.index : node.end_mark.index].partition("#")[0]
    if "." not in typed and re.search(r"\d,\d", typed) and re.search(r",\s|;", typed):
        raise BadInput(f"{name!r} seems to have a decimal comma; write 1.5, not 1,5")
    if isinstance(node, ScalarNode):
        words = node.value.strip("()").split(",")
    elif isinstance(node, SequenceNode):
        words = [_word(each) for each in node.value]
    else:
        given = {_word(key).lower(): _word(value) for key, value in node.value}
        fields = Goal._fields[: len(node.value)]
        if strange := [key for key in given if key not in Goal._fields]:
            raise BadInput(f"{name!r} must be {FORMS}; it cannot have {strange[0][:20]!r}")
        words = [given.get(key, "") for key in fields] if len(given) == len(node.value) else []
    try:
        goal = Goal(*map(float, words))
    except (TypeError, ValueError):
        raise BadInput(f"{name!r} must be {FORMS}, in metres and radians") from None
    check_place(name, goal)
    return goal


def _word(node: Any) -> str:
    return node.value if isinstance(node, ScalarNode) else ""
