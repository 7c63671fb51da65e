"""What a user can do about each cause of a blocked or failed goal."""

from gridpilot.failures import Failure

_PLACE = "Set the pose with RViz's 2D Pose Estimate (`initialpose`), or move the robot elsewhere."
_GOAL = "Send another goal."
_BASE = "Check the base, its cable and its driver."
_ODOMETRY = "Check the node that publishes `odom`, and the network to it."
_CLOCK = "Unpause the simulator, or start without use_sim_time."

REMEDIES = {
    Failure.CANCEL_REQUESTED: _GOAL,
    Failure.REPLACED: _GOAL,
    Failure.EMPTY_PATH: _GOAL,
    Failure.SHUT_DOWN: "Start the driver again.",
    Failure.PAUSED: "Run `gridpilot resume`.",
    Failure.TELEOP: "Let go of the joystick, which sends on `cmd_vel_teleop`.",
    Failure.TIMED_OUT: "Allow the goal more time.",
    Failure.INVALID_GOAL: "Choose a goal on free floor; for unmapped floor, give --allow-unknown.",
    Failure.INVALID_START: _PLACE,
    Failure.INVALID_PATH: "Check the planner that sent the path.",
    Failure.UNKNOWN_FRAME: "Send the goal in the map's frame.",
    Failure.NO_MAP: "Start `gridpilot run --map FILE` or a map server.",
    Failure.MAP_TOO_LARGE: "Explore a smaller area.",
    Failure.NO_PATH: "Check that the map has a way wide enough for the robot.",
    Failure.PLANNER_SILENT: "Check that the planner runs, and the network to it.",
    Failure.OBSTACLE: "Open the door or clear the way; `obstacles` shows what the robot has found.",
    Failure.GIVING_WAY: "It goes on by itself when whatever moves has passed.",
    Failure.BUMPED: "Clear the way or free the bumper. Draw glass into the map.",
    Failure.PATH_BLOCKED: "Check the robot's radius against the gaps on the path.",
    Failure.PATH_INCOMPLETE: "Check that the planner runs, and the network to it.",
    Failure.OFF_PATH: "Check the wheels' grip, and the limits in the robot file.",
    Failure.GOAL_MISSED: "Check the wheels' grip, and the limits in the robot file.",
    Failure.NOT_MOVING: "Free the robot, and check that its motors are on.",
    Failure.NO_BASE: _BASE,
    Failure.NO_CLOCK: _CLOCK,
    Failure.CLOCK_STOPPED: _CLOCK,
    Failure.NO_ODOMETRY: _ODOMETRY,
    Failure.ODOMETRY_INVALID: _BASE,
    Failure.ODOMETRY_STALE: _ODOMETRY,
    Failure.ODOMETRY_LATE: _ODOMETRY,
    Failure.ODOMETRY_JUMPED: _PLACE,
    Failure.LIDAR_SILENT: "Check the lidar, its cable and its driver.",
    Failure.LIDAR_BLIND: "Uncover the lidar, and check that it spins.",
    Failure.NOT_LOCALIZED: _PLACE,
    Failure.TRANSFORM_STALE: "Check the localiser, or send `initialpose` to do without it.",
    Failure.LOST: f"{_PLACE} While it maps, take it back to a place that it has seen.",
    Failure.POSE_UNCERTAIN: "Keep to where the lidar sees walls in two directions, all the way.",
    Failure.MAP_UNRELIABLE: "Drive past the place again, or restart to begin a new map.",
    Failure.INTERNAL_ERROR: "This is a bug; the driver's log has the traceback.",
}
