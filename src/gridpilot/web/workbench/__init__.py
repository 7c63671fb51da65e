"""The server's side of the workbench: a maze for each page, and what can be run on it."""
