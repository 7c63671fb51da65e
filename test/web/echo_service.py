"""`gridpilot web`, serving requests that show how the server treats them."""

import itertools
import threading
import time

import numpy as np

from gridpilot.cli import web
from gridpilot.cli.main import main


class Echo:
    mode = "console"

    def __init__(self):
        self._viewers, self._gate = [], threading.Event()

    def join(self, viewer):
        self._viewers.append(viewer)
        viewer.on("echo", lambda request: {"text": request.text("text", 10)})
        viewer.on("block", lambda request: self._gate.wait() and None)
        viewer.on("unblock", lambda request: self._gate.set(), urgent=True)
        viewer.on("crash", lambda request: 1 / 0)
        viewer.on("viewers", lambda request: {"count": len(self._viewers)})
        viewer.on("stream", lambda request: threading.Thread(target=self._run, daemon=True).start())
        viewer.on_leave(lambda: self._viewers.remove(viewer))

    def close(self):
        print("closed with", len(self._viewers), "viewers", flush=True)

    def _run(self):
        for number in itertools.islice(itertools.count(), 20_000):
            for viewer in list(self._viewers):
                viewer.send("frame", {"number": number, "load": np.zeros(100, np.uint8)})
            time.sleep(0.002)


if __name__ == "__main__":
    web._service = lambda ros_args, options: Echo()
    main()
