"""Says what set the robot's speed during a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from gridpilot.navigation.navigator import Navigator
from gridpilot.sim.cap import Cap

NOTICEABLE = 0.025  # s of delay and lag; a prompt base may be thought to have this much
WORTH_EXPLAINING = 0.05  # share of the time
WORDS = {
    Cap.TOP_SPEED: "at top speed",
    Cap.ACCELERATING: "accelerating",
    Cap.BRAKING: "braking",
    Cap.BENDS: "in bends",
    Cap.NEAR_WALLS: "near walls",
    Cap.CONTROL_RATE: "held by the control rate",
    Cap.LIDAR_RANGE: "held by how far the lidar has seen",
    Cap.OFF_LINE: "steering back to its line",
    Cap.OBSTACLES: "slowed by obstacles",
    Cap.GIVING_WAY: "giving way",
    Cap.SPEED_ZONES: "in speed zones",
    Cap.TURNING: "turning on the spot",
    Cap.STANDING: "standing",
    Cap.RECOVERING: "recovering",
}


def pace_of(
    log: Sequence[Sequence[float]], caps: Sequence[Cap], navigator: Navigator, prefix: str = ""
) -> dict[str, Any]:
    """A report's keys for a log, with `cap_of` at each of its steps."""
    shares = {cap.value: round(steps / len(caps), 3) for cap, steps in Counter(caps).most_common()}
    is_slowed = shares.get(Cap.NEAR_WALLS, 0) + shares.get(Cap.CONTROL_RATE, 0) > WORTH_EXPLAINING
    return {
        f"{prefix}peak_speed_mps": round(max(row[4] for row in log), 3),
        f"{prefix}speed_caps": shares,
        "careful_because": _why_careful(navigator) if is_slowed else None,
    }


def in_words(shares: Mapping[str, float]) -> str:
    """Such as "61 % in bends, 39 % braking". What rounds to nothing is left out."""
    percents = ((round(100 * share), WORDS[Cap(name)]) for name, share in shares.items())
    return ", ".join(f"{percent} % {words}" for percent, words in percents if percent)


def _why_careful(navigator: Navigator) -> str:
    """Why the robot passes walls more slowly than its limits allow, from what it has learnt."""
    base, robot, reasons = navigator.base, navigator.robot, []
    rate = 1 / base.odometry_period
    is_seldom = rate < 0.95 * (robot.racing_rate if robot.is_racer else 30)
    if base.lateness > NOTICEABLE:
        reasons.append(f"its base answers {base.lateness:.2f} s late")
    elif robot.is_racer and not base.is_in_lockstep:
        reasons.append("its commands go over a network, which may stall")
    elif robot.is_racer and not (base.is_exact or is_seldom):
        reasons.append("its odometry does not match its commands exactly")
    if not navigator.localization.is_exact:
        reasons.append("its pose is only an estimate")
    if navigator.perception.has_obstacles:
        reasons.append("there are obstacles about")
    if is_seldom:
        reasons.append(f"odometry comes only {rate:.0f} times a second")
    *first, last = reasons or ["it keeps a margin for errors and for what it has not seen"]
    return f"{', '.join(first)} and {last}" if first else last
