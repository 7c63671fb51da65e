# TurtleBot 4. Its lidar is turned a quarter turn.
radius: 0.171
max_speed: 0.306
max_turn_rate: 1.9
max_accel: 0.9
max_turn_accel: 4.0  # our choice
track: 0.233
lidar_x: -0.04
lidar_yaw: 1.5708
lidar_range: 12
lidar_rate: 10
