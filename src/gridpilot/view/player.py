"""A replay as HTML with its own controls, for a notebook or a browser.

Python draws every frame as SVG, and player.js only shows them, so it knows no drawing rule. Frames
share most of their lines, so each line is stored once, and a frame is a list of their numbers.
"""

from __future__ import annotations

import base64
import json
import zlib
from importlib import resources

from gridpilot.view.raster import to_image
from gridpilot.view.sheet import Sheet
from gridpilot.view.svg import as_text, data_address, svg_lines

MAX_FRAMES = 1000
MAX_PACKED_BYTES = 1_000_000
MAX_DRAWN_BYTES = 20_000_000  # of SVG in all frames, which bounds the time that they take
TRIAL_FRAMES = 4


def player_html(sheet: Sheet, speed: float) -> str:
    """A still of the result, which becomes a player where scripts may run."""
    result = sheet.result()
    frames = min(sheet.steps, MAX_FRAMES)
    if frames > TRIAL_FRAMES:
        drawn = sum(len(line) for each in sheet.replay(TRIAL_FRAMES) for line in svg_lines(each))
        frames = min(frames, max(1, MAX_DRAWN_BYTES * (TRIAL_FRAMES + 1) // drawn))
        if drawn > MAX_PACKED_BYTES / 10:  # frames so large have little in common
            packed = _packed(sheet, TRIAL_FRAMES)
            frames = min(frames, max(1, MAX_PACKED_BYTES * TRIAL_FRAMES // len(packed)))
    while len(packed := _packed(sheet, frames)) > MAX_PACKED_BYTES and frames > 1:
        frames = max(1, int(0.9 * frames * MAX_PACKED_BYTES / len(packed)))
    script = resources.files("gridpilot.view").joinpath("player.js").read_text(encoding="utf-8")
    return (
        f'<div class="gridpilot-player" data-frames="{base64.b64encode(packed).decode()}" '
        f'data-frame-ms="{1000 * sheet.steps / speed / max(frames, 1):.0f}">'
        f'<img src="{data_address(to_image(result))}" '
        f'alt="{as_text(result.description)}" style="max-width:100%"></div>'
        f"<script>{script}</script>"
    )


def player_page(sheet: Sheet, speed: float) -> str:
    title = as_text(", ".join(scene.title for scene in sheet.scenes))
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{title}</title>\n{player_html(sheet, speed)}\n</html>\n"
    )


def _packed(sheet: Sheet, count: int) -> bytes:
    """The frames as compressed JSON."""
    numbers: dict[str, int] = {}
    frames = [
        [numbers.setdefault(line, len(numbers)) for line in svg_lines(figure)]
        for figure in sheet.replay(count)
    ]
    text = json.dumps({"lines": list(numbers), "frames": frames}, separators=(",", ":"))
    return zlib.compress(text.encode())
