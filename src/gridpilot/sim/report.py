"""The outcome of a simulated drive, as numbers, a line of text, a log and a picture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gridpilot.formats.files import whole_file
from gridpilot.geometry import Goal, Pose, wrap
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.recovery import SURE
from gridpilot.navigation.snapshot import State
from gridpilot.sim.pace import in_words

LOG_COLUMNS = ("t", "x", "y", "yaw", "speed", "cmd_forward", "cmd_left", "cmd_turn")


def verdict(navigator: Navigator, truth: Pose) -> tuple[bool, str]:
    """Whether the robot has arrived, and the reason. With no scans it cannot know that itself."""
    status, localization = navigator.snapshot, navigator.localization
    if status.state is not State.ARRIVED:
        return False, status.reason
    belief = localization.estimate(localization.odometry.time)
    off = belief.pose.distance(truth) if belief and localization.is_dead_reckoning else 0.0
    if off > min(2 * SURE, navigator.robot.radius):
        return False, f"odometry has it at the goal but is {off:.2f} m out, and no scan corrects it"
    return True, status.reason


@dataclass(frozen=True)
class Report:
    """`log` has a row for each control step: the first five LOG_COLUMNS, or all of them.

    `min_clearance` is the smallest gap between the body and a wall. `extra` holds more keys.
    `race_from` is the index of the row at which a race's timed run began, if one did.
    """

    arrived: bool
    reason: str
    goal: Goal | None
    contacts: int
    min_clearance: float
    log: Sequence[Sequence[float]] = field(repr=False)
    extra: dict[str, Any] = field(default_factory=dict)
    race_from: int | None = None

    def as_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        log, goal = np.array(self.log), self.goal
        end = Pose(*log[-1, 1:4].tolist())
        askew = None if goal is None or goal.yaw is None else abs(wrap(end.yaw - goal.yaw))
        return {
            "arrived": self.arrived,
            "reason": self.reason,
            "time_s": round(float(log[-1, 0] - log[0, 0]), 3),
            "distance_m": round(float(np.hypot(*np.diff(log[:, 1:3], axis=0).T).sum()), 4),
            "contacts": self.contacts,
            "min_clearance_m": round(self.min_clearance, 4),
            "goal_error_m": goal and round(end.distance(goal), 4),
            "heading_error_rad": askew and round(askew, 4),
            **self.extra,
        }

    def summary(self) -> str:
        facts = self.as_dict()
        outcome = "Arrived" if self.arrived else "Did not arrive"
        text = f"{outcome}{f' ({self.reason})' if self.reason else ''}: "
        text += f"{facts['distance_m']:.2f} m in {facts['time_s']:.1f} s, "
        text += f"{self.contacts} contact{'' if self.contacts == 1 else 's'}, "
        text += f"nearest wall {100 * self.min_clearance:.1f} cm"
        if (entries := facts.get("keepout_entries")) is not None:
            text += f", {entries} {'entry' if entries == 1 else 'entries'} into a keep-out zone"
        if facts.get("overspeed_mps"):
            text += f", up to {facts['overspeed_mps']:.3f} m/s over a zone's limit"
        if self.goal:
            text += f", {100 * facts['goal_error_m']:.1f} cm from the goal"
        if facts.get("peak_speed_mps"):
            text += f".\nPeak speed {facts['peak_speed_mps']:.2f} m/s; "
            text += f"the time went {in_words(facts['speed_caps'])}"
        if "race_time_s" in facts:
            text += f".\nThe race took {facts['race_time_s']:.2f} s"
        if "race_speed_caps" in facts:
            text += f", at up to {facts['race_peak_speed_mps']:.2f} m/s: "
            text += in_words(facts["race_speed_caps"])
        if facts.get("careful_because"):
            text += f".\nIt slows near walls because {facts['careful_because']}"
        if "known_time_s" in facts:
            text += ".\nWith the map known from the start: "
            text += f"{facts['known_distance_m']:.2f} m in {facts['known_time_s']:.2f} s"
        if "separate_known_time_s" in facts:
            text += f", the race's own; a separate run took {facts['separate_known_time_s']:.2f} s"
        if "map" in facts:
            text += f".\nThe map is in {facts['map']}"
        return text + "."

    def save_log(self, file: Path) -> None:
        header = ",".join(LOG_COLUMNS[: len(self.log[0])])
        with whole_file(file, overwrite=True) as draft:
            np.savetxt(draft, self.log, fmt="%.6f", delimiter=",", header=header, comments="")
