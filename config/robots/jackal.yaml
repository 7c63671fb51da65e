# Clearpath Jackal. The radius is to the far corner of its 420 x 330 mm body.
radius: 0.267
max_speed: 2.0
max_turn_rate: 4.0
max_accel: 2.5  # our choice
max_turn_accel: 8.0  # our choice
lidar_range: 10
lidar_rate: 25
