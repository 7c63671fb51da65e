"""One page's WebSocket: carries its messages, and notices when it falls behind or has gone."""

from __future__ import annotations

import asyncio
import contextlib

from aiohttp import WSMsgType, web

from gridpilot.web.outbox import Outbox
from gridpilot.web.service import Service
from gridpilot.web.viewer import MOST_WAITING, Viewer

BEAT_PERIOD = 0.5  # s between the beats by which the page knows that the server is there
PATIENCE = 60.0  # s for which a page may take nothing in before it is dropped


class Connection:
    """Each beat goes with a ping, and waits for the answer to the last one.

    So no more than a second of news is ever on its way to a slow page, however much the network
    could hold. The rest waits in the outbox, where newer news replaces it.
    """

    def __init__(self, socket: web.WebSocketResponse, service: Service, most_bytes: int) -> None:
        self._socket, self._outbox = socket, Outbox()
        self._viewer = Viewer(self._outbox, most_bytes)
        self._has_answered = asyncio.Event()
        self._has_answered.set()
        self._viewer.send("hello", {"mode": service.mode, "mostBytes": most_bytes})
        self._viewer.start(service.join)

    async def run(self, ending: asyncio.Event) -> None:
        """Until the page has gone, or `ending` is set."""
        tasks = [asyncio.create_task(each) for each in (self._read(), self._write(), ending.wait())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._viewer.leave()
            for task in tasks:
                task.cancel()

    async def _read(self) -> None:
        with contextlib.suppress(ConnectionError):
            async for message in self._socket:
                if message.type is WSMsgType.PONG:
                    self._has_answered.set()
                elif message.type is WSMsgType.PING:
                    await self._socket.pong(message.data)
                elif message.type is WSMsgType.ERROR or len(self._outbox) > 2 * MOST_WAITING:
                    return
                else:
                    self._viewer.receive(message.data)
                await asyncio.sleep(0)  # a flood from one page must not shut out the others

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionError, asyncio.TimeoutError):
            while True:
                await asyncio.wait_for(self._write_until_beat(), PATIENCE)

    async def _write_until_beat(self) -> None:
        socket = self._socket
        asyncio.get_running_loop().call_later(BEAT_PERIOD, self._outbox.put, _beat)
        while (letter := await self._outbox.take()) is not _beat:
            if data := letter():
                await (socket.send_str(data) if isinstance(data, str) else socket.send_bytes(data))
        await self._has_answered.wait()
        self._has_answered.clear()
        await socket.send_str(_beat())
        await socket.ping()


def _beat() -> str:
    return '{"name":"beat"}'
