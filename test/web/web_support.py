"""A running `gridpilot web`, and a page without a browser."""

import asyncio
import json
import math
import queue
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import aiohttp

sys.path.append(str(Path(__file__).parents[1] / "ros"))

from waiting import until as until

from gridpilot.web import wire

WAIT = 30  # s; generous, for a loaded machine
COMMAND = [sys.executable, "-m", "gridpilot"]


class Served:
    """The command, on a free port unless `args` name one."""

    def __init__(self, *args, command=COMMAND, **popen):
        self._errors = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*command, "web", "--json", "--port", "0", *map(str, args)],
            stdout=subprocess.PIPE,
            stderr=self._errors,
            **popen,
        )
        line = self.process.stdout.readline()
        assert line, self.errors
        self.url = json.loads(line)["url"]
        self.port = int(self.url.split(":")[-1].split("/")[0])

    @property
    def errors(self):
        self._errors.seek(0)
        return self._errors.read()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(WAIT)
        finally:
            self.process.kill()
            self.process.stdout.close()


class Refused(Exception):
    """The server answered a request with an error."""


class Client:
    """Speaks the page's protocol.

    Attributes:
        news: every (name, body) that has come.
        latest: the last body of each name.
        received: bytes so far.
    """

    def __init__(self, url, **connect):
        self.news, self.latest, self.received = [], {}, 0
        self.is_closed = False
        self._replies, self._last_id = {}, 0
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        address, _, query = url.partition("?")
        self._run(self._open(f"{address}socket?{query}", connect))

    def request(self, name, /, **body):
        """The reply's body. Raises Refused."""
        reply = self.post(name, **body).get(timeout=WAIT)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["body"]

    def post(self, name, /, **body):
        """Send a request, and return the queue to which its reply will come."""
        self._last_id += 1
        self._replies[self._last_id] = replies = queue.SimpleQueue()
        self.send(wire.encode({"name": name, "id": self._last_id, "body": body}))
        return replies

    def send(self, data):
        socket = self.socket
        self._run(socket.send_str(data) if isinstance(data, str) else socket.send_bytes(data))

    def wait(self, name, condition=lambda body: True, seconds=WAIT):
        """The latest news of this name, once it meets the condition."""
        deadline = time.monotonic() + seconds
        while (body := self.latest.get(name)) is None or not condition(body):
            assert time.monotonic() < deadline, f"the last {name} was {body!r:.600}"
            time.sleep(0.01)
        return body

    def stall(self):
        """Stop reading and writing, as a frozen browser does. Set the result to go on."""
        self._loop.call_soon_threadsafe((thaw := threading.Event()).wait)
        return thaw

    def close(self):
        if self._loop.is_running():
            self._run(self._session.close())
            self._reader.cancel()
            self._run(asyncio.sleep(0))
            self._loop.call_soon_threadsafe(self._loop.stop)
            while self._loop.is_running():
                time.sleep(0.001)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(WAIT)

    async def _open(self, address, connect):
        self._session = aiohttp.ClientSession()
        try:
            self.socket = await self._session.ws_connect(address, max_msg_size=0, **connect)
        except aiohttp.ClientError:
            await self._session.close()
            raise
        self._reader = asyncio.create_task(self._read())

    async def _read(self):
        async for message in self.socket:
            self.received += len(message.data)
            said = wire.decode(message.data, math.inf)
            if replies := self._replies.pop(said.get("id"), None):
                replies.put(said)
            elif "error" in said:
                self.latest["error"] = said["error"]
            elif "name" in said:
                self.news.append((said["name"], said.get("body", {})))
                self.latest[said["name"]] = said.get("body", {})
        self.is_closed = True
