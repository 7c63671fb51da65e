"""Terminal and picture output."""
