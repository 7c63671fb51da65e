"""The built-in simulator, and worlds for Gazebo."""
