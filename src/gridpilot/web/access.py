"""Where the server listens, and whom it lets in."""

from __future__ import annotations

import errno
import ipaddress
import os
import re
import secrets
import socket

from gridpilot.errors import BadInput

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8765, 8785)
TOKEN_VARIABLE = "GRIDPILOT_WEB_TOKEN"
HOME_DOMAINS = "", ".local", ".lan", ".home", ".home.arpa", ".localdomain", ".internal"
VIRTUAL_NETWORKS = "docker", "br-", "veth", "virbr", "lxc", "tun"  # which no phone is on


class Access:
    """A listening socket. Beyond loopback, or if the user sets one, every visitor needs its token.

    Args:
        port: None takes the first free one of the usual ports, and 0 any free one.
    """

    def __init__(self, host: str = LOOPBACK, port: int | None = None) -> None:
        self.socket = _listen(host, port)
        address, self.port = self.socket.getsockname()[:2]
        self._address = ipaddress.ip_address(address)
        self.token = _token(is_needed=not self._address.is_loopback)
        self._names = {"localhost", host.lower()}
        if self.token:
            name = socket.gethostname().lower()
            self._names |= {name, *(name.split(".")[0] + each for each in HOME_DOMAINS)}

    def links(self) -> list[str]:
        """The page's addresses, the likeliest first."""
        hosts = [f"[{self._address}]" if self._address.version == 6 else str(self._address)]
        if self._address.is_unspecified:
            hosts = _own_addresses() or ["localhost"]
        query = self.token and f"?token={self.token}"
        return [f"http://{host}:{self.port}/{query}" for host in hosts]

    def is_own_host(self, host: str) -> bool:
        """Whether a Host header names this computer.

        Another site could point its own name at our address, and so pass for our page. It cannot
        do that with a bare address. The port is free, for the sake of SSH tunnels.
        """
        match = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", host.lower())
        name = match[1] or match[2] if match else ""
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return name in self._names

    def accepts(self, token: str) -> bool:
        return not self.token or (token.isascii() and secrets.compare_digest(token, self.token))


def _listen(host: str, port: int | None) -> socket.socket:
    if not host:  # which would mean every network
        raise BadInput(f"the host must be an address, such as {LOOPBACK} or 0.0.0.0")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for each in [*USUAL_PORTS, 0] if port is None else [port]:
        try:
            return socket.create_server((host, each), family=family, dualstack_ipv6=host == "::")
        except (OSError, TypeError, ValueError) as error:
            problem = error
    if getattr(problem, "errno", None) == errno.EADDRINUSE:
        raise BadInput(f"port {port} is in use; choose another, or give none")
    reason = str(getattr(problem, "strerror", problem)).split(" (while")[0]
    raise BadInput(f"cannot listen on {host}{f':{port}' if port else ''}: {reason}")


def _token(is_needed: bool) -> str:
    if not (token := os.environ.get(TOKEN_VARIABLE)):
        return secrets.token_urlsafe(16) if is_needed else ""
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,128}", token):
        raise BadInput(f"{TOKEN_VARIABLE} must be 16 to 128 letters, digits, - or _")
    return token


def _own_addresses() -> list[str]:
    import psutil

    networks = sorted(
        psutil.net_if_addrs().items(), key=lambda n: n[0].startswith(VIRTUAL_NETWORKS)
    )
    addresses = [a.address for _, each in networks for a in each if a.family == socket.AF_INET]
    return [each for each in addresses if not each.startswith(("127.", "169.254."))]
