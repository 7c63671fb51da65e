"""Which submaps may show the same place as a given one, and how far out each may be."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridpilot.slam.atlas import AROUND, Atlas, spaced

# Lengths are in tolerances, and angles in radians.
SIGMAS = 3.0  # of the pose graph's spread, that make a window
BEND = 0.004  # the most by which a badly set lidar bends the way, rad/m
SLIP = 25.0, 0.5  # by which a suspect submap's window is widened
NEARBY = 5.0  # a window so small needs no search
SKIPPED = 2  # submaps on each side, which the front end has tied to one already
MOST_NEARBY, MOST_FAR, MOST_WHEN_LOST = 6, 4, 16  # submaps that are tried each time
# The widest windows, for a bent way and across a loss of the way, are slow to search. That is done
# for one submap in so many, and for each of the first few after a loss.
WIDELY_EVERY, EAGER_FOR = 3, 12


class Window(NamedTuple):
    """How far from where the graph has it a submap may stand, as seen from the `other`."""

    other: int
    metres: float
    radians: float


def candidates(
    atlas: Atlas, node: int, is_suspect: bool, is_pending: bool
) -> tuple[list[int], list[Window]]:
    """The submaps whose place is well known, and those that need a search.

    `is_suspect`: the front end seems to have slipped by more than it knows.
    `is_pending`: a loop has just been found, and needs a second.
    """
    graph, reach = atlas.graph, atlas.submaps[node].reach
    metres, radians = SIGMAS * np.array(graph.spread(node))
    if is_suspect:
        metres, radians = 2 * metres + SLIP[0] * atlas.tolerance, radians + SLIP[1]
    is_near = metres + radians * reach < NEARBY * atlas.tolerance
    is_lost, latest = radians[0] > math.pi, atlas.submaps[max(node - EAGER_FOR, 0) : node + 1]
    is_just_lost = is_lost and any(submap.is_adrift for submap in latest)
    is_wide = node % WIDELY_EVERY == 0 or is_pending or is_just_lost
    is_far = ~is_near & (is_wide | (radians < math.pi))
    is_far[atlas.stretch(node, 2 * AROUND)] = False
    is_near[max(node - SKIPPED, 0) : node + SKIPPED + 1] = False

    bend = BEND * np.array(graph.bend(node)) if is_wide else np.zeros((2, len(graph)))
    metres, radians = np.hypot(metres, bend[0]), np.hypot(radians, bend[1])
    others, tied = atlas.overlapping(node, metres + radians * reach), graph.neighbours(node)
    near = [n for n in spaced(others[is_near[others]], 1, MOST_NEARBY) if n not in tied]
    far = spaced(others[is_far[others]], AROUND, MOST_WHEN_LOST if is_lost else MOST_FAR)
    return near, [Window(n, metres[n], radians[n]) for n in far]
