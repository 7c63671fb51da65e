"""driver_node: `cell_path`, `odom` and `scan` in, `cmd_vel` and `status` out."""

from __future__ import annotations

import math
import time
from dataclasses import replace

import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

from gridpilot.errors import GridpilotError
from gridpilot.geometry import STILL, Velocity
from gridpilot.grid.grid import Grid
from gridpilot.motion.robot import load_robot
from gridpilot.navigation.driver import Driver
from gridpilot.navigation.path import CellPath
from gridpilot.navigation.settings import DriverSettings
from gridpilot.ros import messages, protocol
from gridpilot.ros.announcer import Announcer
from gridpilot.ros.findings import Findings
from gridpilot.ros.inputs import Inputs, patience_with
from gridpilot.ros.parameters import Parameters
from gridpilot.ros.process import PATIENCE, SENSOR, Process, run_alone
from gridpilot.ros.settings import BaseSettings, RobotChoice
from gridpilot.ros.wheels import Wheels

FILL_IN = 0.04  # s without odometry after which a command is sent all the same


class DriverNode:
    """Answers each odometry message with a command. Every method runs under the lock."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._node = node = process.node("driver_node")
        settings = Parameters(node, "driver_node")
        self._robot = load_robot(settings[RobotChoice].robot)
        self.driver = Driver(self._robot, settings[DriverSettings])
        self.inputs = Inputs(process, node, self.driver.locator)
        self._wheels = Wheels(node, settings[BaseSettings].cmd_vel_type)
        self._announcer = Announcer(process, node, self.driver)
        self._findings = Findings(
            process, node, self.driver, self.inputs, settings[BaseSettings].publish_tf
        )
        self._waiting: tuple[Path, float] | None = None
        self._grid: Grid | None = None
        self._map_topic = node.resolve_topic_name("map")
        self._commanding = False
        self._base_heard = -math.inf

        self._timer = process.control.timer(node, FILL_IN, self._step)
        self._timer.cancel()
        process.control.subscribe(node, LaserScan, "scan", self._on_scan, SENSOR)
        # Volatile, so that a restarted driver never hears a path from before its time.
        process.events.subscribe(node, Path, "cell_path", self._on_path, 10)
        process.events.serve(node, Trigger, "cancel", self._on_cancel)
        self.inputs.on_map.append(self._on_map)
        self.inputs.on_odometry.append(self._step)
        settings.watch([DriverSettings], lambda: self._configure(settings[DriverSettings]))
        process.chores += [self._watch_base, self._start]
        process.on_fault.append(self._on_fault)
        process.on_close.append(self._on_close)

    def _step(self) -> None:
        if not self._process.running:
            return
        command = self.driver.step(self.inputs.time.now())
        if command is not None:
            self._send(command)
            self._timer.reset()
        elif self._commanding:
            self._timer.cancel()
        self._commanding = command is not None
        self._announcer.update()
        self._findings.update()

    def _send(self, command: Velocity) -> None:
        stamp = messages.stamp_at(round(self.inputs.time.reading() * 1e9))
        self._wheels.send(command, stamp, self.inputs.base_frame)

    def _step_now(self) -> None:
        """Step from another lane than the control lane, which must learn that its timer runs."""
        self._step()
        self._process.control.wake()

    def _on_map(self, grid: Grid) -> None:
        with self._process.lock:
            self.driver.set_map(grid)
            self._grid = grid

    def _configure(self, settings: DriverSettings) -> None:
        with self._process.lock:
            self.driver.configure(settings)

    def _on_scan(self, message: LaserScan) -> None:
        base, lidar = self.inputs.base_frame, messages.frame_of(message)
        link = self.inputs.frames.find(base, lidar) if base and lidar and base != lidar else None
        stamp = self.inputs.time.of_scan(messages.nanoseconds(message.header.stamp) / 1e9)
        mount = link.pose if link else self._robot.lidar_mount
        scan = messages.read_scan(message, stamp, mount, bool(link and link.upside_down))
        self.driver.on_scan(scan, self.inputs.time.now())
        self._step()
        self._findings.update_map()

    def _on_path(self, message: Path) -> None:
        goal, revised, *_ = protocol.read_label(message)
        if self._waiting:
            on_it = goal == protocol.read_label(self._waiting[0]).goal
        else:
            on_it = goal == self._announcer.goal and self.driver.status.active
        if revised and not on_it:
            return
        self._waiting = None
        if message.poses:
            self._waiting = message, time.monotonic()
            self._start()
        else:
            self.driver.follow(CellPath(np.empty((0, 2))), self.inputs.time.now())
            self._announcer.begin(message)
            self._step_now()

    def _start(self) -> None:
        """Follow the waiting path as soon as all that it needs is there, or fail in time."""
        if self._waiting is None:
            return
        message, since = self._waiting
        frame, waited = messages.frame_of(message), time.monotonic() - since
        if self._grid is None:
            if waited < PATIENCE and self._node.count_publishers(self._map_topic):
                return
            self.inputs.set_map_frame(frame or self.inputs.odom_frame)
        try:
            self._wheels.connect()
            if trouble := self._wheels.trouble():
                raise GridpilotError(trouble)
            self.inputs.pose()
            path = messages.read_cell_path(message, self.inputs.frame(frame))
        except GridpilotError as error:
            if waited < patience_with(error):
                return
            self.driver.fail(str(error))
        else:
            if self._grid is None:
                self._node.get_logger().warning("there is no map, so the path is not checked")
            label = protocol.read_label(message)
            path = replace(path, final=not label.partial, exact=label.exact, loose=label.loose)
            self.driver.follow(path, self.inputs.time.now())
        self._waiting = None
        self._announcer.begin(message)
        self._step_now()

    def _watch_base(self) -> None:
        trouble = self._wheels.trouble()
        if not trouble:
            self._base_heard = time.monotonic()
            return
        self._wheels.connect()
        if self.driver.status.active and time.monotonic() - self._base_heard > PATIENCE:
            self.driver.fail(trouble)
            self._step_now()

    def _on_cancel(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        was_active = self.driver.status.active
        if self._waiting:
            self._announcer.begin(self._waiting[0])
        self._waiting = None
        self.driver.cancel(protocol.CANCELLED_ON_REQUEST)
        self._announcer.insist()
        self._step_now()
        response.success, response.message = True, "cancelled" if was_active else "was not driving"
        return response

    def _on_fault(self, reason: str) -> None:
        self._waiting = None
        if self._commanding or self.driver.status.active:
            self._send(STILL)
            self.driver.fail(reason)
            self._announcer.update()

    def _on_close(self) -> None:
        if self._commanding:
            self._send(STILL)
        if self.driver.status.active:
            self.driver.cancel("the driver was shut down")
            self._announcer.update()
        self._wheels.flush()


def main() -> None:
    run_alone(DriverNode)
