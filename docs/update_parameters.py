"""Writes parameters.md from the settings objects. Run it after changing one of them."""

import math
from pathlib import Path

from gridpilot.robot.model import REQUIRED, Robot
from gridpilot.ros.settings import NODES

PAGE = Path(__file__).with_name("parameters.md")
INTRO = """\
# Parameters

Set a parameter with `--ros-args -p name:=value`, or in a copy of
[config/gridpilot.yaml](../config/gridpilot.yaml) passed as `params_file:=FILE`. Launch arguments
and the options of `gridpilot run` outrank the file.

- A misspelt name or a value out of range ends the node with status 2 and a message that names it.
- A whole number is accepted for a real one, as in `max_speed: 1`.
- A node ignores the other gridpilot nodes' parameters, so one `/**` section serves them all.
- `race` and `explore` imply `unknown`. Give `robot`, `unknown` and `allow_unknown` to every node.
- `ros2 param set` changes those marked live: `max_speed` and `patience` at once, the planner's from
  the next search on, and `follow` from the next path on. The simulator's `speed` is live if it has
  its own clock. The rest is fixed at start-up.

`python docs/update_parameters.py` writes this page from the code.
"""


def table(settings, required=()):
    yield from ("| Name | Default | Values | Meaning |", "|---|---|---|---|")
    for each in {each.name: each for kind in settings for each in kind.describe()}.values():
        values = ", ".join(each.choices)
        if math.isfinite(each.low):
            values = f"{each.low:g} to {each.high:g}" if each.high < 1e9 else f"from {each.low:g}"
        default = str(each.default).lower() if isinstance(each.default, bool) else each.default
        default = "required" if each.name in required else f"`{default}`" if default != "" else ""
        yield f"| `{each.name}` | {default} | {values} | {each.help}{' (live)' * each.live} |"


def page():
    lines = [INTRO]
    for name, settings in NODES.items():
        lines += [f"## {name}", "", *table(settings), ""]
    lines += ["## A robot file", "", *table([Robot], REQUIRED), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
