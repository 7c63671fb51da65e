"""Reads off a navigator what set the robot's speed in its last step."""

from __future__ import annotations

from gridpilot.control.base_model import BaseModel
from gridpilot.control.controller import Phase
from gridpilot.control.tracker import Tracker
from gridpilot.failures import TextEnum
from gridpilot.navigation.navigator import Navigator

SLOW_ODOMETRY = 0.08  # s between readings, from which that is what most slows it near walls


class Cap(TextEnum):
    """What held the speed down in one control step. The values are keys of `drive --json`."""

    TOP_SPEED = "top_speed"
    ACCELERATING = "accelerating"
    BRAKING = "braking"  # for a slower place ahead, or for the end
    BENDS = "bends"  # the limits on cornering and on turning
    NEAR_WALLS = "near_walls"
    CONTROL_RATE = "control_rate"  # near walls, where more commands a second would allow more
    LIDAR_RANGE = "lidar_range"  # it must be able to stop within what it has seen
    OFF_LINE = "off_line"  # steering back to its line
    OBSTACLES = "obstacles"
    GIVING_WAY = "giving_way"
    SPEED_ZONES = "speed_zones"
    TURNING = "turning"  # on the spot
    STANDING = "standing"  # or coming to rest
    RECOVERING = "recovering"  # or otherwise off a path


def cap_of(navigator: Navigator) -> Cap:
    last, follower, controller = navigator.base.last, navigator.path_follower, navigator.controller
    if navigator.is_recovering:
        return Cap.RECOVERING
    if not last.speed and last.turn:
        return Cap.TURNING
    if follower.give_way.is_waiting:
        return Cap.GIVING_WAY
    if not (last.speed and (tracker := controller.tracker)):
        return Cap.OBSTACLES if controller.obstruction and not last.speed else Cap.STANDING
    if controller.phase is Phase.REJOINING:
        return Cap.OFF_LINE
    allowed = min(tracker.caps)
    for_line, for_end, for_obstacle, for_zone_or_people, _ = tracker.caps
    if controller.phase is not Phase.FOLLOWING or tracker.is_ending_leg:
        return Cap.BRAKING
    if allowed == for_line:
        return _cap_of_line(tracker, navigator.base, allowed)
    if allowed == for_end:
        return Cap.BRAKING
    if allowed == for_obstacle:
        return Cap.LIDAR_RANGE if tracker.stop_at == controller.seen_to else Cap.OBSTACLES
    if allowed == for_zone_or_people:
        return Cap.GIVING_WAY if follower.is_slowed_by_people else Cap.SPEED_ZONES
    return Cap.ACCELERATING


def _cap_of_line(tracker: Tracker, base: BaseModel, allowed: float) -> Cap:
    """Why the trajectory itself `allowed` no more."""
    path, i = tracker.trajectory, tracker.line.capped_at
    if tracker.line.is_slowing and path.limit[i] < path.cap[i]:
        return Cap.BRAKING
    if allowed < 0.8 * path.cap[i]:
        return Cap.OFF_LINE
    if path.cap[i] > 0.97 * path.robot.max_speed:
        return Cap.TOP_SPEED
    if path.cap[i] < path.near_walls[i]:
        return Cap.BENDS
    is_rate = tracker.is_flat_out or (base.is_exact and not base.can_race)
    return Cap.CONTROL_RATE if is_rate or base.odometry_period > SLOW_ODOMETRY else Cap.NEAR_WALLS
