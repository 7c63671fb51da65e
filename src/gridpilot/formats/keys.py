"""YAML files of plain `key: value` lines, as people type them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import yaml

from gridpilot.errors import BadInput
from gridpilot.formats.files import BadLine

SPACES = str.maketrans("\t\xa0", "  ")
SWITCHES = {"0": False, "false": False, "no": False, "off": False}
SWITCHES |= {"1": True, "true": True, "yes": True, "on": True}


def compose(text: str) -> Any:
    """The tree of YAML nodes, in which every value is still text; None if there is none."""
    try:
        return yaml.compose(text.translate(SPACES), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadLine(line, f"not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"not valid YAML: {str(error).splitlines()[0]}") from None


class Keys:
    """The top-level entries of a YAML file, kept as text so that errors can quote them."""

    def __init__(self, text: str, required: Sequence[str]) -> None:
        self._source = text
        root = compose(text)
        if not isinstance(root, yaml.MappingNode):
            raise BadInput(f"the file needs lines such as '{required[0]}: ...'")
        self.nodes: dict[str, Any] = {}
        for key, node in root.value:
            name = key.value.lower() if isinstance(key, yaml.ScalarNode) else ""
            if name in self.nodes:
                raise BadLine(key.start_mark.line + 1, f"{name} is given twice")
            self.nodes[name] = node
        if missing := [key for key in required if key not in self.nodes]:
            raise BadInput(f"{', '.join(missing)} must be given")

    def fault(self, key: str, rule: str) -> BadLine:
        """The error to raise: "line N: `key` must be `rule`"."""
        node = self.nodes[key]
        typed = f", not {node.value!r}" if isinstance(node, yaml.ScalarNode) else ""
        return BadLine(node.start_mark.line + 1, f"{key} must be {rule}{typed}")

    def text(self, key: str, default: object = "") -> str:
        if key not in self.nodes:
            return str(default)
        if not isinstance(self.nodes[key], yaml.ScalarNode) or not self.nodes[key].value:
            raise self.fault(key, "a single value")
        return self.nodes[key].value

    def verbatim(self, key: str) -> str:
        """Like `text`, but non-breaking spaces inside the value are kept, as a file name needs."""
        plain, node = self.text(key), self.nodes[key]
        typed = self._source[node.start_mark.index : node.end_mark.index]
        with suppress(yaml.YAMLError):
            return str(yaml.load(typed, yaml.BaseLoader))
        return plain

    def number(self, key: str, default: float = math.nan) -> float:
        try:
            return float(self.text(key, default))
        except ValueError:
            raise self.fault(key, "a number such as 0.05") from None

    def switch(self, key: str) -> bool:
        value = SWITCHES.get(self.text(key, 0).lower())
        if value is None:
            raise self.fault(key, "0, 1, true or false")
        return value
