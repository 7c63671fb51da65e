"""From cells to wheel commands."""
