"""Lets `python -m gridpilot` stand in for the `gridpilot` command."""

from gridpilot.cli.main import main

main()
