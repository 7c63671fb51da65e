# A hobby micromouse for 18 cm contest cells. It stands for no particular product.
radius: 0.045
max_speed: 1.0
max_turn_rate: 10.0
max_accel: 2.5
max_turn_accel: 80.0
track: 0.07
lidar_range: 1.5
lidar_rate: 25
