"""What the planner works through for one goal: a plain trip, exploring or a race."""
