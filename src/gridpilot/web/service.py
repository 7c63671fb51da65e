"""What the server serves: the workbench, or a robot's console."""

from __future__ import annotations

from typing import Protocol

from gridpilot.web.viewer import Viewer


class Service(Protocol):
    @property
    def mode(self) -> str:
        """The folder of the page whose main.js it needs: "workbench" or "console"."""

    def join(self, viewer: Viewer) -> None:
        """Take up a page that has connected. It runs on its thread, before any request."""

    def close(self) -> None:
        """Called once, after every viewer has left."""
