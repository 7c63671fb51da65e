# A small holonomic base that fits 20 cm cells. It stands for no particular product.
radius: 0.07
max_speed: 0.4
max_turn_rate: 3.0
max_accel: 1.0
max_turn_accel: 6.0
holonomic: true
lidar_range: 3.5
lidar_rate: 10
