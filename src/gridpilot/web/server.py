"""The HTTP server: the page's files, its WebSocket, and the checks on every request."""

from __future__ import annotations

import asyncio
import contextlib
import ipaddress
import signal
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from gridpilot.web.access import Access
from gridpilot.web.connection import Connection
from gridpilot.web.service import Service

PAGE = Path(__file__).parent / "page"
CONTENT_TYPES = {".js": "text/javascript", ".svg": "image/svg+xml"}
FIRST_STYLES = "colours.css", "style.css", "controls.css"  # those of the folders build on these
FOLDERS = {
    "workbench": ("core/", "scene/", "workbench/", "search/", "drive/", "mouse/"),
    "console": ("core/", "scene/", "console/"),
}
MOST_BYTES = {"workbench": 64_000_000, "console": 1_000_000}  # in one message from the page
MOST_VIEWERS = 64
TRY_AGAIN_LATER = 1013  # WebSocket's code for a server that is full
YEAR = 365 * 24 * 3600  # s
HEADERS = {
    # The page loads nothing from elsewhere, and no other site can show it in a frame.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Server:
    def __init__(self, service: Service, access: Access) -> None:
        self._service, self._access = service, access
        self._cookie = f"gridpilot_{access.port}"
        self._files = {
            file.relative_to(PAGE).as_posix(): file
            for file in PAGE.rglob("*")
            if file.suffix in CONTENT_TYPES
        }
        self._viewers = 0
        self._loop, self._ending = asyncio.new_event_loop(), asyncio.Event()

    def run(self, on_ready: Callable[[], object]) -> None:
        """Serve until a signal or `stop`. Then every viewer leaves, and the service is closed."""
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # nohup
                signal.signal(number, lambda *_: self.stop())
        sys.setswitchinterval(0.001)  # a viewer's busy thread soon gives way to the server's
        try:
            self._loop.run_until_complete(self._serve(on_ready))
        finally:
            self._service.close()

    def stop(self) -> None:
        """Safe on any thread."""
        self._loop.call_soon_threadsafe(self._ending.set)

    async def _serve(self, on_ready: Callable[[], object]) -> None:
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/", self._index)
        app.router.add_get("/page.css", self._styles)
        app.router.add_get("/socket", self._socket)
        app.router.add_get("/{name:.+}", self._file)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.SockSite(runner, self._access.socket).start()
        on_ready()
        await self._ending.wait()
        with contextlib.suppress(asyncio.TimeoutError):  # a stuck browser must not keep us alive
            await asyncio.wait_for(runner.cleanup(), 1.0)

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not self._access.is_own_host(host):
            raise web.HTTPForbidden(text="Use the address that gridpilot printed.")
        # A browser says which site's page is asking. Other programs say nothing.
        if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="Another site may not use this server.")
        tokens = request.query.get("token", ""), request.cookies.get(self._cookie, "")
        if not any(map(self._access.accepts, tokens)):
            raise web.HTTPForbidden(text="Open the whole link that gridpilot printed last.")
        return await handler(request)

    async def _index(self, request: web.Request) -> web.Response:
        page = (PAGE / "index.html").read_text(encoding="utf-8")
        # Named at once, the modules need not be found one import after another.
        folders = FOLDERS[mode := self._service.mode]
        modules = (n for n in self._files if n.startswith(folders) and n.endswith(".js"))
        links = "".join(f'<link rel="modulepreload" href="{name}">' for name in modules)
        text = page.replace("{mode}", mode).replace("<!-- modules -->", links)
        response = web.Response(text=text, content_type="text/html", headers=HEADERS)
        if token := self._access.token:
            response.set_cookie(self._cookie, token, max_age=YEAR, httponly=True, samesite="Lax")
        return response

    async def _styles(self, request: web.Request) -> web.Response:
        """All the style sheets as one, so that the page is laid out once."""
        sheets = [PAGE / name for name in FIRST_STYLES]
        for folder in FOLDERS[self._service.mode]:
            sheets += sorted((PAGE / folder).glob("*.css"))
        body = b"".join(sheet.read_bytes() for sheet in sheets)
        return web.Response(body=body, content_type="text/css", headers=HEADERS)

    async def _file(self, request: web.Request) -> web.Response:
        if not (file := self._files.get(request.match_info["name"])):
            raise web.HTTPNotFound
        kind = CONTENT_TYPES[file.suffix]
        return web.Response(body=file.read_bytes(), content_type=kind, headers=HEADERS)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        most_bytes = MOST_BYTES[self._service.mode]
        is_far = not ipaddress.ip_address(request.remote or "::1").is_loopback
        socket = web.WebSocketResponse(autoping=False, compress=is_far, max_msg_size=most_bytes)
        await socket.prepare(request)
        if self._viewers >= MOST_VIEWERS:
            reason = f"{MOST_VIEWERS} pages are open already, which is the limit."
            await socket.close(code=TRY_AGAIN_LATER, message=reason.encode())
            return socket
        self._viewers += 1
        try:
            await Connection(socket, self._service, most_bytes).run(self._ending)
        finally:
            self._viewers -= 1
            if request.transport:
                request.transport.abort()  # a polite close would wait for a stuck page
        return socket
