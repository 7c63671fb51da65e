# TurtleBot 3 Waffle. The radius is to the far corner of its 281 x 306 mm body.
radius: 0.238
max_speed: 0.26
max_turn_rate: 1.82
max_accel: 1.0
max_turn_accel: 4.0  # our choice
track: 0.287
lidar_x: -0.064
lidar_range: 3.5
lidar_rate: 5
