"""Real nodes for the console's tests, confined as those in test/ros are."""

import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "ros"))

from rig import Base, room, until

# isort: split
from geometry_msgs.msg import PoseStamped

HOMES = Path(__file__).parents[1] / "homes"


def console_arguments(rig):
    """For `serve(*console_arguments(rig))`."""
    return "--console", "--namespace", rig.namespace


def start_robot(rig, map, speed=1, run=(), **parameters):
    """Start the simulator, and `gridpilot run` with the words in `run`. Both get the parameters.

    Returns a function that gives the robot's true x and y.
    """
    truth = rig.record(PoseStamped, "true_pose")
    parameters = {"map": map, "lidar": True, **parameters}
    if speed != 1:
        parameters |= {"use_sim_time": True, "speed": speed, "odom_rate": 30}
    rig.start("simulator_node", **parameters)
    rig.start("run", *run, **parameters)
    rig.ready()
    until(lambda: truth)
    return lambda: (truth[-1].pose.position.x, truth[-1].pose.position.y)


def start_base(rig, *walls, **base):
    """Start `gridpilot run` in a room of 4 x 3 m, on a base that has no command timeout."""
    base = Base(rig, **base)
    rig.start("run")
    rig.send_map(room(*walls))
    rig.ready()
    return base


def give(client, name, /, **fields):
    """A command, as the page gives it: with the latest time that it has heard."""
    return client.request(name, clock=fresh_clock(client), **fields)


def fresh_clock(client):
    """The next time that the server tells."""
    last = client.wait("clock")
    return client.wait("clock", lambda body: body != last)["clock"]


def problems(client, *kinds):
    """Wait until the page is told of just these problems, and return their words."""
    said = client.wait("robot", lambda body: [p["kind"] for p in body["problems"]] == list(kinds))
    return " ".join(f"{each['title']}: {each['text']}" for each in said["problems"])


def scene_part(client, name):
    """What the page was last sent of one part of the scene."""
    sent = (body for kind, body in reversed(client.news) if kind == "scene")
    return next((body[name] for body in sent if name in body), None)


class Wire:
    """A network between a browser and the server, which a test can stall or cut."""

    def __init__(self, served):
        self._port, self._ends = served.port, []
        self._up, self._down = threading.Event(), threading.Event()
        self._is_cut = False
        self.heal()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def stall(self, up=True, down=True):
        """Hold back what is sent to the server and from it, and deliver it all on `heal`."""
        for is_stalled, gate in ((up, self._up), (down, self._down)):
            if is_stalled:
                gate.clear()

    def cut(self):
        self._is_cut = True
        while self._ends:
            with suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def heal(self):
        self._is_cut = False
        self._up.set()
        self._down.set()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.heal()
        self.cut()
        with suppress(OSError), self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                page, _ = self._listener.accept()
                if self._is_cut:
                    page.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self._port))
                self._ends += page, server
                for way in (page, server, self._up), (server, page, self._down):
                    way[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    @staticmethod
    def _carry(source, sink, gate):
        with suppress(OSError):
            while data := source.recv(65536):
                gate.wait()
                sink.sendall(data)
            gate.wait()
            sink.shutdown(socket.SHUT_WR)
