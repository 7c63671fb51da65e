"""What the terminal says besides the page's address. It imports no server, for `--web`'s sake."""

from __future__ import annotations

import io
from collections.abc import Sequence

import click

WARNING = "Whoever has this link, and is on this network, can use the page."


def invitation(link: str, others: Sequence[str] = ()) -> str:
    """For a link with a token: the same on other networks, a QR code and a warning. Else ""."""
    if "?token=" not in link:
        return ""
    return "\n".join([*(f"Or: {each}" for each in others), qr_code(link), WARNING])


def qr_code(link: str) -> str:
    """The link as lines of blocks, white on black whatever the terminal's colours are."""
    import qrcode

    code, text = qrcode.QRCode(error_correction=qrcode.ERROR_CORRECT_L, border=2), io.StringIO()
    code.add_data(link)
    code.print_ascii(text, invert=True)
    lines = text.getvalue().splitlines()
    return "\n".join(click.style(line, "bright_white", "black") for line in lines)
