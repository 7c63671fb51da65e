# A half-size micromouse for 9 cm contest cells. It stands for no particular product.
radius: 0.022
max_speed: 2.0
max_turn_rate: 20.0
max_accel: 10.0
max_turn_accel: 300.0
track: 0.034
lidar_range: 0.5
lidar_rate: 50
