"""The things that can set a robot's speed."""

from gridpilot.failures import TextEnum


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
