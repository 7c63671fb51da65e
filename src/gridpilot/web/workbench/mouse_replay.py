"""A mouse's run as arrays, from which the page replays it in both directions."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from gridpilot.mouse.maze import Maze, centre_of
from gridpilot.mouse.record import Run

ACTIONS = "start", "move", "turn", "crash", "reset"
KINDS = "colour", "text", "wall"
# Reasons and notes point to options of `gridpilot mouse`, and the page has controls instead.
OPTION_HINTS = re.compile(r" \(--[a-z-]+\)|; --goal .*|, which --resets presses")


def maze_message(maze: Maze) -> dict[str, Any]:
    """Places are points, as in maze.py. `blocked` is indexed by x * (2 * height + 1) + y."""
    width, height = maze.size
    return {
        "width": width,
        "height": height,
        "blocked": maze.blocked.astype(np.uint8).ravel(),
        "goals": [centre_of(cell) for cell in sorted(maze.goals)],
        "notes": [OPTION_HINTS.sub("", note) for note in maze.notes],
    }


def replay_message(run: Run) -> dict[str, Any]:
    """Step i makes the changes from `ends[i - 1]` to `ends[i]`. A change's value is an index."""
    values = {"": 0}
    changes = np.array(
        [
            (
                KINDS.index(kind),
                *(place if kind == "wall" else centre_of(place)),
                values.setdefault(value, len(values)),
            )
            for step in run.steps
            for kind, place, value in step.changes
        ],
        np.uint32,
    ).reshape(-1, 4)
    return {
        "figures": {**run.as_dict(), "reason": OPTION_HINTS.sub("", run.reason)},
        "bestRun": run.best_run,
        "steps": {
            "actions": np.array([ACTIONS.index(step.action) for step in run.steps], np.uint8),
            "points": np.array([step.point for step in run.steps], np.uint16).ravel(),
            "headings": np.array([step.heading for step in run.steps], np.uint8),
            "ends": np.cumsum([len(step.changes) for step in run.steps]).astype(np.uint32),
        },
        "changes": {
            "kinds": changes[:, 0].astype(np.uint8),
            "points": changes[:, 1:3].astype(np.uint16).ravel(),
            "values": changes[:, 3].copy(),
        },
        "values": list(values),
    }
