"""simulator_node: the built-in simulator as a robot base, with `cmd_vel`, `odom` and `scan`."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Header

from gridpilot.errors import BadInput, GridpilotError
from gridpilot.geometry import STILL, Pose
from gridpilot.grid.grid import Grid
from gridpilot.localization.localization import MAP_FRAME
from gridpilot.robot.model import load_robot
from gridpilot.ros.adapters import messages
from gridpilot.ros.adapters.inputs import listen_to_maps
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.process import Process, run_alone
from gridpilot.ros.adapters.qos import LATCHED
from gridpilot.ros.adapters.tf import TransformBroadcaster
from gridpilot.ros.settings import MapSource, PaceSettings, SimulatedBase
from gridpilot.sensors.scan import Scan
from gridpilot.sim.scenario import Scenario, load_scenario, scenario_on, with_world
from gridpilot.sim.settings import ScenarioSettings, SimSettings, WorldSettings
from gridpilot.sim.simulator import Simulator

BASE_FRAME, LIDAR_FRAME, ODOM_FRAME = "base_link", "lidar", "odom"
LONGEST_STEP = 0.1  # s; if this process stalls for longer, the world stalls with it
LONGEST_SILENCE = 0.05  # s of wall time between two ticks of a clock that is not paused
ANSWER_WAIT = 0.25  # s of real time that a fast clock waits for a moving robot's next command
STANDING_SPEED = 2.0  # the most for a standing robot, which may await a search that takes real time


class SimulatorNode(HostedNode):
    """Steps the world on a thread of its own.

    Attributes:
        speed: simulated seconds a second; 0 pauses.
        on_step: called after each step, under the lock.
    """

    def __init__(self, process: Process) -> None:
        super().__init__(process, "simulator_node")
        settings = self.settings
        source, flaws = settings[MapSource], settings[SimSettings]
        self._base, self.scenario = settings[SimulatedBase], self._load_scenario()
        grid, self._robot, start, _, world, glass, told = self.scenario
        allow_unknown = self._base.allow_unknown
        self.simulator = Simulator(world or grid, self._robot, start, flaws, allow_unknown, glass)
        self._period = 1 / flaws.odometry_rate(self._robot)
        self.speed = settings[PaceSettings].speed
        self.on_step: list[Callable[[], None]] = []
        self._own_clock = self.speed != 1 or self.uses_sim_time
        self._lidar = flaws.lidar or source.unknown
        self._map_frame = MAP_FRAME
        self._moving, self._answered = False, threading.Event()
        self._stepped_at = self._due = time.monotonic()
        self._until_odometry, self._contacts = 0.0, -1

        self._ticks = self.create_publisher(Clock, "/clock", 1) if self._own_clock else None
        self._odometry = self.create_publisher(Odometry, "odom", 1)
        self._truth = self.create_publisher(PoseStamped, "true_pose", 10)
        self._touches = self.create_publisher(DiagnosticStatus, "contacts", LATCHED)
        self._bumper = self.create_publisher(Bool, "bumper", 10) if flaws.bumper else None
        self._tf = TransformBroadcaster(self)
        if self._lidar:
            self._scans = self.create_publisher(LaserScan, "scan", 1)
            mount = TransformBroadcaster(self, static=True)
            mount.send(Header(frame_id=BASE_FRAME), LIDAR_FRAME, self._robot.lidar_mount)
        if self.simulator.drifts:  # RViz reports an error for as long as no transform names the map
            TransformBroadcaster(self, static=True).send(
                Header(frame_id=MAP_FRAME), "map_origin", Pose()
            )
        kind = TwistStamped if self._base.stamped else Twist
        self.subscribe(kind, "cmd_vel", self._on_command, 1)
        # A robot that is to be like a real one stays where it is, whatever it is told.
        if not (flaws.realistic or world or told is not True):
            self.subscribe(PoseWithCovarianceStamped, "initialpose", self._place, 1)
        if not source.unknown:
            listen_to_maps(self, self._on_map)
        if not self._own_clock:
            settings.live.remove("speed")
        process.loops.append(lambda: self.attempt(self._advance))
        self.start()

    def on_settings(self) -> None:
        self.speed = self.settings[PaceSettings].speed

    def on_tick(self) -> None:
        topic = self._odometry.topic_name
        if self._base.alone and self.count_publishers(topic) > 1:
            complaint = f"another robot sends {topic}; give the simulation another namespace"
            self.process.stop(GridpilotError(complaint))

    def _load_scenario(self) -> Scenario:
        chosen, truth = self.settings[ScenarioSettings], self.settings[WorldSettings]
        if file := self.settings[MapSource].map or truth.world:
            return with_world(load_scenario(file, chosen), truth, chosen)
        if truth.disturb or self.settings[SimSettings].people:
            raise BadInput("disturb and people need a file: give the simulator `map` or `world`")
        ground = Grid.from_array([[0]], 2000.0, (-1000.0, -1000.0, 0.0))  # until a map arrives
        return with_world(scenario_on(ground, load_robot(chosen.robot), chosen), truth, chosen)

    def _on_command(self, message: Twist | TwistStamped) -> None:
        command = messages.read_twist(message.twist if self._base.stamped else message)
        finite = all(map(math.isfinite, command))
        self.simulator.command(command if finite else STILL)
        self._moving = finite and command != STILL
        self._answered.set()
        if not finite:
            raise BadInput("the velocity holds NaN or infinity")

    def _place(self, message: PoseWithCovarianceStamped) -> None:
        if messages.frame_of(message) not in ("", self._map_frame):
            raise BadInput(f"the pose is not in the map's frame, '{self._map_frame}'")
        self.simulator.place(messages.read_pose(message.pose.pose))

    def _on_map(self, grid: Grid, frame: str, _: object) -> None:
        with self.lock:
            if not self.scenario.world:
                self.simulator.set_map(grid)
            self._map_frame = frame

    def _advance(self) -> None:
        """Wait until the next step is due, and make it."""
        speed = self.speed
        # A fast clock must not outrun the driver: that would be a delay which no robot has.
        if speed > 1 and self._moving and not self._answered.wait(ANSWER_WAIT):
            self._moving = False
        if not self._moving:
            speed = min(speed, STANDING_SPEED)
        # A slow clock ticks between odometry messages too, or it would seem to have stopped.
        dt = self._period / math.ceil(self._period / speed / LONGEST_SILENCE) if speed else 0.0
        interval = dt / speed if speed else LONGEST_SILENCE
        self._due = max(self._due + interval, time.monotonic() - interval)
        time.sleep(max(0.0, self._due - time.monotonic()))
        with self.lock:
            last, self._stepped_at = self._stepped_at, time.monotonic()
            if speed and self.process.running:
                self._step(
                    dt if self._own_clock else min(self._stepped_at - last, LONGEST_STEP), dt
                )

    def _step(self, elapsed: float, dt: float) -> None:
        simulator = self.simulator
        simulator.advance(elapsed)
        if self._ticks:
            stamp = messages.stamp_at(round(simulator.time * 1e9))
            self._ticks.publish(Clock(clock=stamp))
        else:
            stamp = self.get_clock().now().to_msg()
        self._until_odometry -= dt
        if self._until_odometry < dt / 2:
            self._until_odometry = self._period
            self._answered.clear()
            frame = ODOM_FRAME if simulator.drifts else self._map_frame
            self._send_odometry(Header(stamp=stamp, frame_id=frame))
        for scan in simulator.scans() if self._lidar else ():
            self._send_scan(scan, messages.nanoseconds(stamp))
        if self._bumper:
            self._bumper.publish(Bool(data=bool(simulator.bumped)))
        self._send_truth(Header(stamp=stamp, frame_id=self._map_frame))
        for listener in self.on_step:
            listener()

    def _send_odometry(self, header: Header) -> None:
        pose, velocity = self.simulator.odometry()
        message = Odometry(header=header, child_frame_id=BASE_FRAME)
        messages.fill_pose(message.pose.pose, *pose)
        messages.fill_twist(message.twist.twist, velocity)
        self._odometry.publish(message)
        self._tf.send(header, BASE_FRAME, pose)

    def _send_scan(self, scan: Scan, now: int) -> None:
        """Like a real driver's, `time_increment` does not say which way the lidar spins."""
        taken = now - round((self.simulator.time - scan.stamp) * 1e9)
        if taken <= 0:  # its sweep began before the clock did
            return
        header = Header(stamp=messages.stamp_at(taken), frame_id=LIDAR_FRAME)
        message = messages.scan_message(header, scan)
        message.scan_time = 1 / self._robot.lidar_rate
        if self.simulator.settings.sweep != "instant":
            message.time_increment = message.scan_time / len(scan.ranges)
        self._scans.publish(message)

    def _send_truth(self, header: Header) -> None:
        if self._truth.get_subscription_count():
            self._truth.publish(messages.pose_message(header, *self.simulator.pose))
        count = self.simulator.contacts
        if count != self._contacts:
            self._contacts = count
            level = DiagnosticStatus.ERROR if count else DiagnosticStatus.OK
            message = messages.diagnostic_message("simulator", str(count), level, contacts=count)
            self._touches.publish(message)
            if count:
                self.get_logger().warning(
                    f"the robot has touched a wall or a person ({count} so far)"
                )


def main() -> None:
    run_alone(SimulatorNode)
