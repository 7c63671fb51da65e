# The launch files' default parameter file. Copy it, and pass the copy as params_file:=FILE, or
# to `gridpilot run --ros-args --params-file FILE`. Every value here is the default, and
# docs/parameters.md lists the rest. The /** patterns make one file serve any namespace.

/**:
  ros__parameters:
    # burger, waffle, turtlebot4, jackal, omni, micromouse, or the path of a robot file.
    robot: burger
    # Let routes cross cells that the map marks as unknown.
    allow_unknown: false

/**/planner_node:
  ros__parameters:
    # bfs, dfs, astar, jps, right-hand or left-hand. These four can change while the node runs.
    algorithm: jps
    # 4 or 8; auto is 8 for jps and otherwise 4.
    moves: auto
    # The order in which directions are tried.
    order: NESW
    # How far a goal that the robot cannot stand on may be moved, in metres.
    goal_tolerance: 0.0

/**/driver_node:
  ros__parameters:
    # smooth rounds the corners; cells visits every cell centre.
    follow: smooth
    # A top speed below the robot's own, in m/s; 0 is the robot's own.
    max_speed: 0.0
    # twist, stamped, or auto for whichever the robot subscribes to.
    cmd_vel_type: auto

/**/simulator_node:
  ros__parameters:
    # Publish `scan`.
    lidar: false
    # The share by which odometry overcounts distance. If not 0, odometry has its own frame.
    drift: 0.0
