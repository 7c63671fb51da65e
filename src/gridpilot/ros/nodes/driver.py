"""driver_node: the navigator on ROS. Paths, `odom` and `scan` in; `cmd_vel` and `status` out."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from gridpilot.costmap.zones import Keepout
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import STILL, Pose, Velocity, wrap
from gridpilot.grid.grid import Box, Grid
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.settings import DriverSettings
from gridpilot.navigation.snapshot import State
from gridpilot.robot.model import RobotChoice, load_robot
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.cmd_vel import CmdVel
from gridpilot.ros.adapters.failure_log import FailureLog
from gridpilot.ros.adapters.input_report import InputReport
from gridpilot.ros.adapters.inputs import Inputs
from gridpilot.ros.adapters.joystick import Joystick
from gridpilot.ros.adapters.masks import MaskInputs
from gridpilot.ros.adapters.nav2.driver_side import Nav2Driver
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.outputs import Outputs
from gridpilot.ros.adapters.places_server import PlacesServer
from gridpilot.ros.adapters.planner_link import DriverEnd
from gridpilot.ros.adapters.pose_report import serve_pose
from gridpilot.ros.adapters.process import Process, run_alone
from gridpilot.ros.adapters.qos import SENSOR_QUEUE
from gridpilot.ros.adapters.sensor_executor import SensorExecutor
from gridpilot.ros.adapters.state_report import StateReport
from gridpilot.ros.adapters.status import StatusPublisher
from gridpilot.ros.adapters.zones_server import ZonesServer
from gridpilot.ros.settings import BaseSettings, LogSettings, PlaceSettings
from gridpilot.sensors.odometry import is_moving

LONGEST_GAP = 0.04  # s of wall time without odometry after which a command is sent all the same
STANDING = 0.005, 0.02  # m and rad within which the odometry of a robot at rest stays


class DriverNode(HostedNode):
    """Every event is passed to the navigator, and followed by one step."""

    def __init__(self, process: Process) -> None:
        super().__init__(process, "driver_node")
        robot, base = load_robot(self.settings[RobotChoice].robot), self.settings[BaseSettings]
        self.navigator = navigator = Navigator(robot, self.settings[DriverSettings], time.time_ns)
        self.inputs = inputs = Inputs(self, navigator.localization)
        self.masks = MaskInputs(self, inputs)
        self._cmd_vel = CmdVel(self, base.cmd_vel_type)
        self._status = StatusPublisher(self, "driver", logs_failures=False)
        self._failures = FailureLog(self, navigator, self.settings[LogSettings].failure_pictures)
        self.link = DriverEnd(self, navigator, self._prepare, self._step)
        self._outputs = Outputs(self, navigator, inputs, base.publish_tf)
        self._input_report = InputReport(self, navigator, inputs)
        self._state_report = StateReport(self, navigator, inputs)
        self._is_commanding = False
        self._stands_at: Pose | None = None  # in odometry; None once commands have moved the robot

        navigator.localization.submit = self._in_background
        inputs.on_odometry = self._step
        inputs.on_map.append(self._on_map)
        self.masks.keepout.on_change.append(self._on_keepout)
        self.masks.speed.on_change.append(self.locked(navigator.perception.set_speed_zones))
        inputs.clock.on_reset.append(navigator.perception.lidar.clock.forget)
        self.subscribe_sensor(LaserScan, "scan", self._on_scan)
        self.subscribe(Bool, "bumper", self._event(self._on_bumper), SENSOR_QUEUE)
        self._sensors: SensorExecutor = self.sensor_node.executor
        self._sensors.on_alarm = self.locked(self._on_gap)
        self.serve(Trigger, "cancel", self._event(self._on_cancel))
        self.serve(Trigger, "pause", self._event(partial(self._on_pause, True)))
        self.serve(Trigger, "resume", self._event(partial(self._on_pause, False)))
        self._joystick = Joystick(self, self._on_joystick)
        serve_pose(self, inputs)
        places = self.settings[PlaceSettings].places
        self._places = PlacesServer(self, self._outputs.overlay.stage, places)
        builds_map = navigator.settings.unknown
        self._zones = ZonesServer(self, inputs, self.masks, robot.radius, builds_map)
        self.start()
        self._nav2 = Nav2Driver(self, navigator, inputs, self._on_action)

    def on_tick(self) -> None:
        self.masks.tick()
        self._look_for_base(reconnect=self.navigator.missing is not None)
        self._look_for_late_base()
        if not self._is_commanding:
            self._step()
        self._outputs.update_rviz()
        self._look_for_outside_slam()
        self._joystick.tick()
        self._places.tick()
        self._zones.tick()
        self._failures.tick()
        self._nav2.tick()
        self._input_report.update()
        self._state_report.tick()

    def on_settings(self) -> None:
        self.navigator.settings = self.settings[DriverSettings]

    def on_fault(self, error: NavigationError) -> None:
        if self._is_commanding:
            self._send(STILL)
        self.navigator.abort(error, self.inputs.clock.now())
        self._report()

    def on_close(self) -> None:
        self.on_fault(NavigationError(Failure.SHUT_DOWN, "the driver was shut down"))
        self._cmd_vel.flush()
        self._failures.close()
        self._outputs.close()

    def _event(self, handler: Callable[[Any], None]) -> Callable[[Any], None]:
        def handle(message: Any) -> None:
            handler(message)
            self._step()

        return handle

    def _in_background(self, job: Callable[[], None]) -> None:
        """A search of the whole map must hold up neither the wheels nor the worker."""
        threading.Thread(target=self.attempt, args=(job,), daemon=True).start()

    def _on_gap(self) -> None:
        self._sensors.set_alarm(LONGEST_GAP)  # also if the step raises
        self._step()

    def _step(self) -> None:
        self.link.update()
        now = self.inputs.clock.now()
        command = self.navigator.step(now, time.monotonic())
        if not self._is_commanding:
            self._stands_at = self.inputs.localization.odometry.pose
        self._is_commanding = command is not None
        if command is not None:
            self._send(command)
        self._sensors.set_alarm(LONGEST_GAP if self._is_commanding else math.inf)
        self._report()
        self._failures.recorder.update(now)
        self._outputs.update(now)

    def _send(self, command: Velocity) -> None:
        self._cmd_vel.send(
            command, self.inputs.clock.ros_time(), self.inputs.localization.base_frame
        )

    def _report(self) -> None:
        self._nav2.update()
        self.link.send_requests()
        while self.navigator.outcomes:
            outcome = self.navigator.outcomes.popleft()
            self._status.on_outcome(outcome)
            self._failures.on_outcome(outcome, self.inputs.clock.now())
        self._status.update(self.navigator.snapshot)

    def _look_for_base(self, reconnect: bool) -> None:
        if reconnect:
            self._cmd_vel.connect()
        is_under_way = self.navigator.snapshot.state in (State.DRIVING, State.BLOCKED)
        masks = None if is_under_way or self._is_commanding else self.masks.missing
        self.navigator.missing = self._cmd_vel.trouble() or masks

    def _look_for_late_base(self) -> None:
        """DDS may find the base after commands have begun, in the type of a tool that listens.

        Once the robot has moved, whoever takes them is the base, and the type is kept.
        """
        if not (self._is_commanding and self._stands_at):
            return
        odometry = self.inputs.localization.odometry
        x, y, yaw = self._stands_at.inverse().compose(odometry.pose)
        has_moved = math.hypot(x, y) > STANDING[0] or abs(wrap(yaw)) > STANDING[1]
        if has_moved or is_moving(odometry.velocity):
            self._stands_at = None
        elif self._cmd_vel.better_type():
            self._send(STILL)  # in case the listener is a base that has yet to set off
            self._cmd_vel.flush()
            self.navigator.start_again(self.inputs.clock.now())
            self._look_for_base(reconnect=True)

    def _prepare(self) -> None:
        """For a path or a manoeuvre that is about to be driven."""
        self._look_for_base(reconnect=not self._is_commanding)
        if self.inputs.grid is None:
            self.navigator.expects_map = self.count_publishers(self.resolve_topic_name("map")) > 0
            if not self.navigator.expects_map:
                self.get_logger().warning("there is no map, so the way is not checked for walls")

    def _look_for_outside_slam(self) -> None:
        """A node that sends both `map` -> `odom` and a map outranks ours for good."""
        perception, topic = self.navigator.perception, self.resolve_topic_name("map")
        is_outranked = perception.live_map and perception.localization.is_external
        if is_outranked and self.count_publishers(topic) > 1:
            self.get_logger().info(f"another node maps, so its map on {topic} is used")
            perception.stop_mapping()
            self._outputs.withdraw_map()
            self.inputs.hear_map_again()

    def _on_map(self, grid: Grid, box: Box | None) -> None:
        with self.lock:
            self.navigator.perception.set_map(grid, box)

    def _on_action(self) -> None:
        if self.navigator.snapshot.state is State.WAITING:
            self._prepare()
        self._step()

    def _on_keepout(self, keepout: Keepout) -> None:
        if costmap := self.navigator.perception.costmap:
            costmap.prepare(keepout)
        with self.lock:
            self.navigator.perception.set_keepout(keepout)

    def _on_scan(self, message: LaserScan) -> None:
        base, lidar = self.inputs.localization.base_frame, messages.frame_of(message)
        link = self.inputs.tf.find(base, lidar) if base and lidar and base != lidar else None
        unlinked = Pose() if lidar and lidar == base else self.navigator.robot.lidar_mount
        mount: Pose = link.pose if link else unlinked
        now = self.inputs.clock.now()
        self.navigator.on_scan(
            messages.read_scan(message, mount, bool(link and link.upside_down)), now
        )
        self._step()
        self._outputs.update_map(now)

    def _on_bumper(self, message: Bool) -> None:
        self.navigator.on_bumper(message.data)

    def _on_joystick(self, wish: Velocity) -> None:
        try:
            self.navigator.manual.on_joystick(wish, time.monotonic())
        finally:
            if not self._is_commanding or wish == STILL:  # else the next odometry is soon enough
                self._step()

    def _on_pause(self, is_paused: bool, response: Trigger.Response) -> None:
        self.navigator.manual.is_paused = is_paused
        response.success, response.message = True, "paused" if is_paused else "resumed"

    def _on_cancel(self, response: Trigger.Response) -> None:
        was_active = self.navigator.snapshot.active
        self.link.drop_path()
        self.navigator.cancel()
        response.success, response.message = True, "cancelled" if was_active else "was not driving"


def main() -> None:
    run_alone(DriverNode)
