"""The ROS side of the page that operates a robot. Start reading at `console.py`."""
