"""Runs the examples that need ROS, over DDS, with the simulator node as the robot."""

import os
import re
from contextlib import ExitStack

from ros.rig import Rig

SPEED = 15  # simulated seconds a second
LONGEST = 400  # s; on a busy computer, exploring the flat runs at little more than real time


class Nodes(ExitStack):
    """One simulated robot at a time, with its planner and driver."""

    def __init__(self):
        super().__init__()
        self._rig, self._namespace, self._count = None, None, 0
        self._run, self._page_has_robot = None, False
        self.callback(self._end_robot)

    def start_robot(self, ros_args):
        """Start the simulator as the page does. It then serves each later `gridpilot run`."""
        self._new_robot(re.search(r"__ns:=/(\w+)", " ".join(ros_args))[1], ros=ros_args)
        self._page_has_robot = True

    def start(self, words, options):
        """Leave the command `gridpilot run WORDS` running, beside a robot for it to drive."""
        self._end_run()
        if not self._page_has_robot:
            world = {"map": options["map"] or "flat", "robot": options["robot"]}
            world["unknown"] = bool(options.get("unknown"))  # which gives the robot a lidar
            self._new_robot(options["namespace"], ros=options["ros_args"][1:], **world)
        self._rig.statuses.clear()
        self._run = self._rig.start("run", *words, use_sim_time=True)
        self._rig.ready()

    def require(self, namespace):
        """Start nodes on the flat in a namespace, unless an earlier example has."""
        if namespace != self._namespace:
            options = {"namespace": namespace, "map": "flat", "robot": "burger", "ros_args": []}
            self.start(["--map", "flat"], options)

    def talk(self, name, words, options):
        """Run a command such as `goto` to its end, and return its status and output."""
        self.require(options["namespace"])
        program = self._rig.start(name, *words)
        return program.process.wait(LONGEST), program.output

    def _new_robot(self, namespace, **parameters):
        self._end_robot()
        self._namespace, self._count = namespace, self._count + 1
        # An example with no namespace gets a private one, away from any real `cmd_vel`.
        name = namespace.strip("/") or f"docs_{os.getpid()}_{self._count}"
        self._rig = Rig(f"/{name}")
        self._rig.start("simulator_node", speed=SPEED, **parameters)

    def _end_run(self):
        if program := self._run:
            self._run = None
            assert program.stop() == 0 and "Traceback" not in program.output, program.output

    def _end_robot(self):
        if self._rig:
            with self._rig:
                self._end_run()
