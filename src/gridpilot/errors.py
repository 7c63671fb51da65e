"""The errors that gridpilot raises. Their messages are written for the user."""


class GridpilotError(Exception):
    """Base of every error raised on purpose."""


class BadInput(GridpilotError, ValueError):
    """A file, message, setting or argument that cannot be used. Exit status 2."""


class NoPath(GridpilotError):
    """No route joins the start and the goal. Exit status 1."""
