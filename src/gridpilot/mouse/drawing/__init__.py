"""A run in the terminal, and as pictures."""
