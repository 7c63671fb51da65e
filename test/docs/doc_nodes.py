"""Runs the examples that need ROS, over DDS, with the simulator node as the robot."""

import os
from contextlib import ExitStack

from ros.rig import Rig

SPEED = 15  # simulated seconds a second


class Nodes(ExitStack):
    """One simulated robot at a time, with its planner and driver."""

    def __init__(self):
        super().__init__()
        self._rig, self._namespace, self._count = None, None, 0

    def start(self, words, options):
        """Leave the command `gridpilot run WORDS` running, beside a robot for it to drive."""
        self.close()
        self._namespace, self._count = options["namespace"], self._count + 1
        # An example with no namespace gets a private one, away from any real `cmd_vel`.
        name = self._namespace.strip("/") or f"docs_{os.getpid()}_{self._count}"
        self._rig = rig = self.enter_context(Rig(f"/{name}"))
        world = {"map": options["map"] or "office.yaml", "robot": options["robot"]}
        world["unknown"] = bool(options.get("unknown"))  # which gives the robot a lidar
        rig.start("simulator_node", ros=options["ros_args"][1:], speed=SPEED, **world)
        self.callback(self._check_clean_end, rig.start("run", *words, use_sim_time=True))
        rig.ready()

    def require(self, namespace):
        """Start nodes in a namespace, unless an earlier example has.

        `sim` gets the demo maze, as from sim.launch.py. Any other gets office.yaml.
        """
        if namespace != self._namespace:
            file = "demo" if namespace == "sim" else "office.yaml"
            options = {"namespace": namespace, "map": file, "robot": "burger", "ros_args": []}
            self.start(["--map", file], options)

    def talk(self, name, words, options):
        """Run a command such as `goto` to its end, and return its status and output."""
        self.require(options["namespace"])
        program = self._rig.start(name, *words)
        return program.wait(), program.output

    @staticmethod
    def _check_clean_end(program):
        assert program.stop() == 0 and "Traceback" not in program.output, program.output
