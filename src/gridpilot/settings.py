"""Settings objects: the one source of names, defaults, ranges and help texts.

ROS parameters, command-line options and the reference page are all made from `describe`.
"""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from gridpilot.errors import BadInput

S = TypeVar("S", bound="Settings")
KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Setting(NamedTuple):
    """One setting. Its type is its default's, and `low` and `high` are inclusive.

    A `live` setting may change while a node runs.
    """

    name: str
    default: Any
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: Sequence[str] = ()
    live: bool = False

    def check(self, value: Any) -> Any:
        """`value` in this setting's type. Raises BadInput, naming the setting."""
        kind = type(self.default)
        if kind is float and isinstance(value, int | float) and not isinstance(value, bool):
            value = float(value)
        if type(value) is not kind:
            raise BadInput(f"{self.name} must be {KINDS[kind]}, not {value!r}")
        if self.choices and value not in self.choices:
            raise BadInput(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}")
        if kind in (int, float) and not self.low <= value <= self.high:
            raise BadInput(f"{self.name} must be from {self.low:g} to {self.high:g}, not {value:g}")
        return value


def setting(default: Any, help: str, **more: Any) -> Any:
    """Declare a field of a `Settings` dataclass; `more` are the other fields of `Setting`."""
    return dataclasses.field(default=default, metadata={"help": help, **more})


def setting_of(owner: type[Settings], name: str, **changes: Any) -> Any:
    """Use a setting that `owner` declares as a field of another dataclass too."""
    declared = next(each for each in dataclasses.fields(owner) if each.name == name)
    return setting(**{"default": declared.default, **declared.metadata, **changes})


@dataclasses.dataclass(frozen=True)
class Settings:
    """Base of the frozen settings dataclasses, which check themselves when made."""

    def __post_init__(self) -> None:
        for each in self.describe():
            if (value := getattr(self, each.name)) is not each.default:
                object.__setattr__(self, each.name, each.check(value))

    @classmethod
    @functools.cache
    def describe(cls) -> tuple[Setting, ...]:
        return tuple(Setting(f.name, f.default, **f.metadata) for f in dataclasses.fields(cls))

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """The given values, with any that follow from them."""
        return given

    @classmethod
    def from_values(cls: type[S], values: Mapping[str, Any]) -> S:
        """The settings with those of `values` that are theirs. Raises BadInput."""
        values = cls.implied(values)
        return cls(
            **{each.name: values[each.name] for each in cls.describe() if each.name in values}
        )

    def changed(self: S, values: Mapping[str, Any]) -> S:
        """A copy with `values` applied. Raises BadInput for an unknown name or a bad value."""
        known = [each.name for each in self.describe()]
        for name in values:
            check_name(name, known)
        return dataclasses.replace(self, **values)


def check_name(name: str, known: Sequence[str]) -> None:
    """Raise BadInput, with the likeliest spelling, unless `name` is a known setting."""
    if name not in known:
        import difflib

        close = difflib.get_close_matches(str(name), known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise BadInput(f"there is no setting called {name}; {hint}")


def as_text(value: Any) -> str:
    """The value of a text setting that was given as something else, such as 8 or [1.0, 2.0]."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)
