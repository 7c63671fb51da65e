"""Makes a user's text safe to show."""


def printable(text: str) -> str:
    """The text with `?` for each control character, which a terminal would obey and XML refuse."""
    return "".join(char if char.isprintable() else "?" for char in text)
