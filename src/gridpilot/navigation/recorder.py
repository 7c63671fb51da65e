"""Remembers the last minute of driving, so that a failure can be understood afterwards."""

from __future__ import annotations

import math
from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from gridpilot.geometry import Goal, Points
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.snapshot import Snapshot
from gridpilot.planning.trajectory import Trajectory

if TYPE_CHECKING:  # only a failure needs it
    from gridpilot.view.incident import Incident

MEMORY, PERIOD = 60.0, 0.2  # s of track that is kept, and between two of its points
NOWHERE: Points = np.empty((0, 2))


class Recorder:
    """It keeps references and one pose now and then, and copies nothing until a goal fails."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._track: deque[tuple[float, float, float]] = deque(maxlen=round(MEMORY / PERIOD) + 1)
        self._sampled_at = -math.inf
        self._trajectory: Trajectory | None = None  # a goal that ends takes its own with it
        self._target: Goal | None = None
        self._goal = 0

    def update(self, now: float) -> None:
        """Call after each step, and after `incident` for a goal that the step has ended."""
        navigator, status = self._navigator, self._navigator.snapshot
        if status.goal != self._goal or not status.active:
            self._goal, self._trajectory = status.goal, None
        self._trajectory = navigator.trajectory or self._trajectory
        self._target = navigator.target
        if not 0 <= now - self._sampled_at < PERIOD:
            if now < self._sampled_at:  # a simulation has begun again
                self._track.clear()
            self._sampled_at = now
            if estimate := navigator.localization.estimate(now):
                self._track.append((now, *estimate.pose[:2]))

    def incident(self, outcome: Snapshot, now: float) -> Incident:
        from gridpilot.formats.masks import Masks
        from gridpilot.view.incident import Incident

        navigator, perception = self._navigator, self._navigator.perception
        estimate = navigator.localization.estimate(now)
        pose = estimate.pose if estimate and math.isfinite(sum(estimate.pose)) else None
        track = np.array(self._track).reshape(-1, 3)
        track = track[(track[:, 0] >= now - MEMORY) & np.isfinite(track).all(axis=1), 1:]
        trajectory = self._trajectory if outcome.goal == self._goal else None
        zones = perception.zones
        return Incident(
            str(outcome.code),
            outcome.reason,
            navigator.robot.radius,
            navigator.target if outcome.goal == navigator.snapshot.goal else self._target,
            pose,
            bool(estimate and estimate.sure),
            np.vstack((track, pose[:2])) if pose else track,
            trajectory.points if trajectory else NOWHERE,
            perception.echoes(pose) if pose else NOWHERE,
            perception.obstacles.points,
            perception.obstacles.size,
            perception.costmap.map if perception.costmap else None,
            Masks(*(each.grid if each else None for each in (zones.keepout, zones.speed))),
        )
