"""The life of a goal: the navigator that owns it, and the planner that serves it."""
