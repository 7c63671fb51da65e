"""What the robot learns from odometry and scans."""
