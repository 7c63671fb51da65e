"""What a page asks for, checked field by field."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gridpilot.errors import BadInput
from gridpilot.geometry import FARTHEST


class Request:
    """Each method returns one field, or raises BadInput if it is missing or not as described."""

    def __init__(self, fields: Any) -> None:
        if not isinstance(fields, dict):
            raise BadInput("a request must be an object with named fields")
        self._fields = fields

    def has(self, name: str) -> bool:
        return self._fields.get(name) is not None

    def flag(self, name: str) -> bool:
        """A missing flag is false."""
        if self.has(name) and not isinstance(self._fields[name], bool):
            raise BadInput(f"{name} must be true or false")
        return bool(self._fields.get(name))

    def number(self, name: str, low: float = -FARTHEST, high: float = FARTHEST) -> float:
        value: Any = self._fields.get(name)
        if type(value) not in (int, float) or not max(low, -1e308) <= value <= min(high, 1e308):
            raise BadInput(f"{name} must be a number from {low:g} to {high:g}")
        return float(value)

    def integer(self, name: str, low: int, high: int) -> int:
        value = self._fields.get(name)
        if type(value) is not int or not low <= value <= high:
            raise BadInput(f"{name} must be a whole number from {low:,} to {high:,}")
        return value

    def text(self, name: str, longest: int) -> str:
        value = self._fields.get(name)
        if not isinstance(value, str) or len(value) > longest:
            raise BadInput(f"{name} must be text of {longest:,} characters at most")
        return value.encode(errors="replace").decode()  # JSON allows half of a surrogate pair

    def choice(self, name: str, choices: Iterable[str]) -> str:
        value, choices = self._fields.get(name), list(choices)
        if not isinstance(value, str) or value not in choices:
            raise BadInput(f"{name} must be one of: {', '.join(choices)}")
        return value

    def array(self, name: str, dtype: DTypeLike, most: int) -> NDArray[Any]:
        """A typed array of the page: flat, read-only, and finite."""
        value, dtype = self._fields.get(name), np.dtype(dtype)
        if not isinstance(value, np.ndarray) or value.dtype != dtype or value.size > most:
            raise BadInput(f"{name} must be an array of {most:,} {dtype} values at most")
        if dtype.kind == "f" and not np.isfinite(value).all():
            raise BadInput(f"{name} must hold finite numbers")
        return value

    def part(self, name: str) -> Request:
        if not isinstance(value := self._fields.get(name), dict):
            raise BadInput(f"{name} must be an object with named fields")
        return Request(value)

    def parts(self, name: str, most: int) -> list[Request]:
        value = self._fields.get(name)
        if not isinstance(value, list) or len(value) > most:
            raise BadInput(f"{name} must be a list of {most:,} at most")
        return [Request(each) for each in value]
