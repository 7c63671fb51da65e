"""Times and weighs the nodes as separate processes over real DDS, on this computer only (Linux).

Usage: python benchmarks/nodes.py DATA [PART ...]

GRIDPILOT_OTHER may hold the command of another gridpilot, such as an older release in a virtual
environment of its own. The part `weight` then drives that one too.
"""

import importlib.util
import math
import os
import shlex
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
sys.path.insert(0, str(Path(__file__).parents[1] / "test" / "ros"))

import nano_astar
import numpy as np
from closed_loop import HOMES, ROOMS
from geometry_msgs.msg import Point, PointStamped, PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from rclpy.action import ActionClient
from rig import (
    LATCHED,
    STILL,
    Base,
    Program,
    Rig,
    command_for,
    map_of,
    points_of,
    pose_at,
    room,
    until,
)
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

import gridpilot
from gridpilot.grid.inflation import inflate
from gridpilot.robot.model import load_robot
from gridpilot.ros.tools.isolation import loopback_environment

HOUSE = "ros/aws_small_house/map.yaml"
WILLOW = "ros/willow_garage/willow-2010-02-18-0.10.yaml"
CLUTTER = "ros/nav2_100by100_20/100by100_20.yaml"
WORLDS = "lived_in", "furniture_moved", "walls_off", "sofa_gone", "as_mapped"
DOMAIN = 69
OTHER = os.environ.get("GRIDPILOT_OTHER", "")
NAV2_MEGABYTES = 167  # Nav2 1.3.13 in one container, on the same drive
# Drift, deadband, delay and a swept, noisy lidar. Release 0.1 cannot drive with the other flaws.
ORDINARY = {"realistic": True, "odom_rate": 30, "scan_delay": 0, "dropout": 0, "posts": False}
BARE_NODE = """
import numpy, rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
rclpy.init()
node = rclpy.create_node("bare")
out = node.create_publisher(Twist, "bare_cmd_vel", 1)
node.create_subscription(Odometry, "odom", lambda _: out.publish(Twist()), qos_profile_sensor_data)
try:
    rclpy.spin(node)
except BaseException:
    pass
"""


def row(what, measured, target=""):
    print(f"| {what} | {measured} | {target} |", flush=True)


def spread(seconds):
    return f"median {1e3 * statistics.median(seconds):.1f} ms, worst {1e3 * max(seconds):.1f} ms"


def cpu_seconds(program):
    return time.clock_gettime((~program.process.pid << 3) | 2)  # clock_getcpuclockid


def megabytes(program, key="VmHWM"):
    status = Path(f"/proc/{program.process.pid}/status").read_text()
    return int(status.partition(key + ":")[2].split()[0]) / 1024


def arrivals(rig, kind, topic):
    """A list that gains the time and content of every message on a topic."""
    heard = []
    rig.node.create_subscription(kind, topic, lambda m: heard.append((time.monotonic(), m)), 100)
    return heard


def moves(twist):
    return twist.linear.x or twist.angular.z


def first(heard, condition):
    return until(lambda: next((t for t, message in heard if condition(message)), None))


def start_run(rig, *words, run="run"):
    program = rig.start(run, *words)
    rig.status("idle")
    until(lambda: rig.node.count_subscribers(f"{rig.namespace}/goal_pose"))
    until(lambda: rig.node.count_publishers(f"{rig.namespace}/cmd_vel"))
    time.sleep(1)
    return program


def first_goal(data):
    """Each goal is the first of a new process. nano-astar is given the walls already grown."""
    grid, rng = gridpilot.load_map(data / CLUTTER), np.random.default_rng(0)
    blocked = inflate(grid.blocked(), load_robot().comfortable / grid.resolution).view(np.uint8)
    message = map_of(grid.occupancy[::-1], grid.resolution, grid.origin[:2])
    free, peers, from_file, from_topic = np.argwhere(blocked == 0), [], [], []
    while len(peers) < 12:
        start, goal = map(tuple, rng.choice(free, 2).tolist())
        began = time.perf_counter()
        if not nano_astar.astar(blocked, start, goal, "octile", True):
            continue
        peers.append(time.perf_counter() - began)
        for seconds, words in ((from_file, ("--map", data / CLUTTER)), (from_topic, ())):
            with Rig() as rig:
                Base(rig, pose=(*grid.cell_to_world(*start), 0.0)).frozen = True
                commands = arrivals(rig, Twist, "cmd_vel")
                maps = rig.node.create_publisher(OccupancyGrid, "map", LATCHED)
                goals = rig.node.create_publisher(PoseStamped, "goal_pose", 1)
                start_run(rig, *words)
                if not words:
                    maps.publish(message)
                began = time.monotonic()
                goals.publish(pose_at(*grid.cell_to_world(*goal)))
                seconds.append(first(commands, moves) - began)
    theirs = 1e3 * statistics.geometric_mean(peers)
    for case, seconds in (("loaded at the start", from_file), ("sent just before it", from_topic)):
        mine = 1e3 * statistics.geometric_mean(seconds)
        measured = f"{mine:.1f} ms; nano-astar's search alone {theirs:.1f} ms: {theirs / mine:.1f}x"
        row(f"A first goal to `cmd_vel`, on a 2000 x 2000 map {case}", measured, "2x")


def wait_for_actions(rig):
    """A client of `navigate_to_pose` once that is served, or None if there is no nav2_msgs."""
    if not importlib.util.find_spec("nav2_msgs"):
        return None
    from nav2_msgs.action import NavigateToPose

    client = ActionClient(rig.node, NavigateToPose, "navigate_to_pose")
    until(client.server_is_ready)
    time.sleep(1)
    return lambda pose: client.send_goal_async(NavigateToPose.Goal(pose=pose))


def goal_to_command_in_a_house(data):
    """Each goal finds the robot at rest; the driver lets a braking robot stop before it sets off.

    Each is driven for a moment, since a base that has never been seen to move counts as a late one.
    """
    grid, rng = gridpilot.load_map(data / HOUSE), np.random.default_rng(0)
    roomy = grid.cells_to_world(np.argwhere(~inflate(grid.blocked(), 0.4 / grid.resolution)))
    with Rig() as rig:
        commands = arrivals(rig, Twist, "cmd_vel")
        rig.start("simulator_node", map=data / HOUSE, start="-2,0", realistic=True, odom_rate=30)
        start_run(rig, "--map", data / HOUSE, "--start", "-2,0")
        senders = {"goal_pose": lambda pose: rig.send("goal_pose", pose)}
        senders["navigate_to_pose"] = wait_for_actions(rig)
        seconds = {name: [] for name, send in senders.items() if send}
        for x, y in rng.choice(roomy, 40):
            for name in seconds:
                pose = pose_at(x, y, 0.0, "map")
                commands.clear()
                began = time.monotonic()
                senders[name](pose)
                seconds[name].append(first(commands, moves) - began)
                time.sleep(0.5)
                rig.call(Trigger, "cancel")
                time.sleep(1.2)
    for name, each in seconds.items():
        row(f"`{name}` to first `cmd_vel`, in a house", spread(each), "5 ms")


def weight(data):
    """An ordinary Burger with a lidar. Each stack has a simulator, and all drive at once."""
    commands = [[*shlex.split(OTHER), "run"], command_for("run")] if OTHER else ["run"]
    with ExitStack() as stack:
        rigs, programs = [], []
        for domain, command in enumerate(commands, DOMAIN + 1 - len(commands)):
            os.environ["ROS_DOMAIN_ID"] = str(domain)  # so that neither learns the other's topics
            rigs.insert(0, rig := stack.enter_context(Rig()))
            rig.start("simulator_node", map=data / HOUSE, start="-2,0", **ORDINARY)
            programs.insert(
                0, start_run(rig, "--map", data / HOUSE, "--start", "-2,0", run=command)
            )
            rig.place(-2, 0)
        rigs[0].record(Twist, "bare_cmd_vel")
        programs.append(bare := rigs[0].start([sys.executable, "-c", BARE_NODE]))
        stack.callback(bare.process.kill)  # rclpy's own signal handling can leave it hanging
        wait_for_actions(rigs[0])
        time.sleep(3)
        before, began = [cpu_seconds(each) for each in programs], time.monotonic()
        for rig in rigs:
            rig.goal(8.5, -3.5)
        time.sleep(30)
        assert all(rig.statuses[-1].message == "driving" for rig in rigs)
        spent = np.subtract([cpu_seconds(each) for each in programs], before)
        loads, sizes = spent / (time.monotonic() - began), [megabytes(each) for each in programs]
    case = "driving in a house with a lidar"
    measured = f"{sizes[0]:.1f} MB: {sizes[0] / NAV2_MEGABYTES:.2f} of Nav2's"
    row(f"Peak memory, {case}", f"{measured}; a bare node {sizes[-1]:.1f} MB", "83 MB")
    measured = f"{loads[0]:.1%} of a core; a bare node {loads[-1]:.1%}"
    row(f"CPU, {case}", f"{measured}: {loads[0] / loads[-1]:.2f}x")
    if OTHER:
        measured = f"{sizes[1]:.1f} MB, {loads[1]:.1%} of a core"
        row(
            "The other gridpilot",
            f"{measured}; ours takes {loads[0] / loads[1]:.2f}x its CPU",
            "1x",
        )


def start_up(data):
    """The peer has Fast DDS's defaults, and is at any point between two of its announcements."""
    seconds, answers = [], {"pose": [], "pause": []}
    for wait in np.linspace(1, 4, 8):
        with Rig() as rig:
            Base(rig)
            commands = arrivals(rig, Twist, "cmd_vel")
            goals = rig.node.create_publisher(PoseStamped, "goal_pose", 1)
            time.sleep(wait)
            began = time.monotonic()
            rig.start("run", "--map", data / HOUSE)
            while not commands:
                goals.publish(pose_at(1, 0))
                time.sleep(0.05)
            seconds.append(commands[0][0] - began)
            for command, each in answers.items():
                began = time.monotonic()
                assert rig.start_as_typed(command).process.wait() == 0
                each.append(time.monotonic() - began)
    row("Starting `run` to its first `cmd_vel`", spread(seconds), "1500 ms")
    for command, each in answers.items():
        row(f"`gridpilot {command}`, from start to end", spread(each))


def toggling(data):
    grid, seconds = gridpilot.load_map(data / CLUTTER), []
    roomy = np.argwhere(~inflate(grid.blocked(), 10))
    start, goal = grid.cells_to_world(roomy[[len(roomy) // 20, -len(roomy) // 20]]).tolist()
    with Rig() as rig:
        Base(rig, pose=(*start, 0.0)).frozen = True
        paths = arrivals(rig, PathMessage, "cell_path")
        program = start_run(rig, "--map", data / CLUTTER)
        for share in np.linspace(0.2, 0.9, 10):
            paths.clear()
            rig.goal(*goal)
            corners = points_of(until(lambda: paths)[-1][1])
            x, y = corners[int(share * len(corners))]
            time.sleep(0.3)
            paths.clear()
            began = time.monotonic()
            rig.send("clicked_point", PointStamped(point=Point(x=x, y=y)))
            seconds.append(first(paths, lambda path: path.poses) - began)
            rig.call(Trigger, "cancel")
            time.sleep(0.2)
        row("A click on the route to a new `cell_path`, 2000 x 2000", spread(seconds), "50 ms")
        same = map_of(np.ascontiguousarray(grid.occupancy[::-1]), origin=(0.0, 0.0))
        spent = []
        for resend in (True, False, True):
            before = cpu_seconds(program)
            for _ in range(5):
                if resend:
                    rig.send("map", same, LATCHED)
                time.sleep(0.3)
            spent.append((cpu_seconds(program) - before) / 5)
        row("CPU for an unchanged 2000 x 2000 map", f"{1e3 * (spent[2] - spent[1]):.0f} ms")


FLOOD = """
import numpy as np, sys, time
from rig import LATCHED, Rig, map_of
rng = np.random.default_rng(0)
with Rig(sys.argv[1], "mapper") as rig:
    while True:
        began, cells = time.monotonic(), np.zeros((4000, 4000), np.int8)
        cells[rng.integers(4000, size=2000), rng.integers(4000, size=2000)] = 100
        cells[1980:2020] = 0
        rig.send("map", map_of(cells, origin=(-100.0, -100.0)), LATCHED, listeners=0)
        time.sleep(max(0, began + 1 - time.monotonic()))
"""


def flood(data):
    with Rig() as rig:
        base, commands = Base(rig), arrivals(rig, Twist, "cmd_vel")
        rig.start([sys.executable, "-c", FLOOD], rig.namespace, cwd=sys.path[0])
        start_run(rig)
        time.sleep(2)
        gaps, cancels = [], []
        for _ in range(4):
            rig.goal(50, 0)
            until(lambda: base.velocity[0] > 0.1)
            commands.clear()
            time.sleep(3.3)
            gaps += np.diff([t for t, _ in commands]).tolist()
            commands.clear()
            began = time.monotonic()
            rig.call(Trigger, "cancel")
            cancels.append(first(commands, lambda twist: not moves(twist)) - began)
            time.sleep(0.3)
    what = "a new 4000 x 4000 map every second"
    row(f"Between commands, with {what}", spread(gaps), "100 ms")
    row(f"`cancel` to zero, with {what}", spread(cancels))


def braking(data):
    clear = LaserScan(angle_increment=math.tau / 360, range_max=3.5, ranges=[math.inf] * 360)
    ranges = [0.16 if min(beam, 360 - beam) < 15 else math.inf for beam in range(360)]
    ahead = LaserScan(angle_increment=math.tau / 360, range_max=3.5, ranges=ranges)
    seconds = []
    with Rig() as rig:
        base, commands = Base(rig), arrivals(rig, Twist, "cmd_vel")
        rig.send_map(room())
        start_run(rig)
        timer = rig.node.create_timer(0.1, lambda: rig.send("scan", clear, listeners=0))
        for _ in range(10):
            base.pose = STILL
            time.sleep(0.6)
            rig.goal(1.5, 0)
            until(lambda: base.velocity[0] > 0.21)
            timer.reset()
            commands.clear()
            began = time.monotonic()
            rig.send("scan", ahead)
            seconds.append(first(commands, lambda twist: twist.linear.x < 0.21) - began)
            rig.call(Trigger, "cancel")
    row("A scan of an obstacle to the braking command", spread(seconds), "15 ms")


def many_goals(data):
    with Rig() as rig, gridpilot.Client(rig.namespace) as client:
        common = {"map": data / HOUSE, "robot": "micromouse", "use_sim_time": True}
        rig.start("simulator_node", speed=100, odom_rate=30, **common)
        program, sizes = rig.start("run", **common), []
        for number in range(500):
            outcome = client.go(0.05 * (number % 2), 0.0001 * number)
            assert outcome.arrived, outcome
            sizes.append(megabytes(program, "VmRSS"))
    row("Memory after goals 50 and 500", f"{sizes[49]:.1f} and {sizes[-1]:.1f} MB", "flat")


def long_drives(data):
    for file, start, goal in ((HOUSE, "-2,0", "8.5,-3.5"), (WILLOW, "29.45,20.25", "34.65,32.25")):
        for algorithm in ("bfs", "dfs"):
            options = ["--start", start, "--goal", goal, "--algorithm", algorithm]
            options += ["--speed", "100", "--odom-rate", "30", "--json"]
            run = Program([*command_for("demo"), str(data / file), *options]).json()
            outcome = "arrived" if run["arrived"] else run["reason"]
            measured = f"{outcome}: {run['distance_m']:.1f} m, {run['contacts']} contacts, "
            measured += f"{100 * run['goal_error_m']:.1f} cm off"
            row(f"Burger in {Path(file).parent.name} by {algorithm}", measured, "5 cm")


def realistic_trips(data):
    """The ordinary robot with two people about. The last two trips begin with no known pose."""
    rooms, runs = list(ROOMS.values()), []
    for number, world in enumerate(2 * WORLDS):
        start, goal = rooms[number % 5], rooms[(number + 2 + number // 5) % 5]
        options = ["--robot", HOMES / "robot.yaml", "--world", HOMES / f"{world}.yaml"]
        options += ["--start", "{},{},{}".format(*start, number), "--goal", "{},{}".format(*goal)]
        options += ["--realistic", "--people", 2, "--seed", number, "--speed", 3, "--json"]
        options += ["--initial-pose", "none"] if number >= 8 else []
        demo = Program([*command_for("demo"), *map(str, (HOMES / "map.yaml", *options))])
        demo.process.wait()
        runs.append(run := demo.json())
        if not run["arrived"] or run["contacts"]:
            row(f"Trip {number} in {world}", f"{run['reason']}; {run['contacts']} contacts")
    errors = [100 * run["goal_error_m"] for run in runs if run["arrived"]] or [math.nan]
    measured = f"{sum(run['arrived'] for run in runs)} of {len(runs)} arrived, "
    measured += f"{sum(run['contacts'] for run in runs)} contacts, "
    measured += f"median {statistics.median(errors):.1f} cm off, worst {max(errors):.1f} cm"
    row("Realistic trips in the flat, with people", measured, "all, 0 contacts, 15 cm")


def mapping(data):
    """An ordinary Jackal explores a 70 m maze in real time, until it has seen ten times as much."""
    with Rig() as rig, tempfile.TemporaryDirectory() as folder:
        maze = Path(folder, "maze.txt")
        gridpilot.save_map(gridpilot.generate_maze(35, 35, seed=5, loops=0.3), maze)
        world = {"map": maze, "cell_size": 2.0, "unknown": True}
        rig.start("simulator_node", **world, robot="jackal", realistic=True)
        run = start_run(rig, "--robot", "jackal", "--unknown")
        commands, areas = arrivals(rig, Twist, "cmd_vel"), [floor_area(rig)]
        rig.goal(64, 64)
        first(commands, moves)
        cpu, began = cpu_seconds(run), time.monotonic()
        while areas[-1] < 10 * areas[0] and time.monotonic() - began < 120:
            time.sleep(10)
            areas.append(floor_area(rig))
        load = (cpu_seconds(run) - cpu) / (time.monotonic() - began)
        gaps, weight = np.diff([t for t, _ in commands]), megabytes(run)
        what = f"while SLAM maps from {areas[0]:.0f} to {areas[-1]:.0f} m2"
        row(f"Between commands, {what}", spread(gaps.tolist()), "100 ms")
        row(f"`run --unknown`, {what}", f"{load:.0%} of a core, {weight:.0f} MB")


def floor_area(rig):
    """Of the latest map. The peer listens only for that one, so as not to be slowed itself."""
    maps = []
    listener = rig.node.create_subscription(OccupancyGrid, "map", lambda m: maps.append(m), LATCHED)
    latest = until(lambda: maps)[-1]
    rig.node.destroy_subscription(listener)
    return np.count_nonzero(np.frombuffer(latest.data, np.int8) == 0) * latest.info.resolution**2


PARTS = (
    first_goal,
    goal_to_command_in_a_house,
    weight,
    start_up,
    toggling,
    flood,
    braking,
    many_goals,
    long_drives,
    realistic_trips,
    mapping,
)

if __name__ == "__main__":
    os.environ.update(loopback_environment(), ROS_DOMAIN_ID=str(DOMAIN))
    print("| What | Measured | Target |\n|---|---|---|")
    for part in PARTS:
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(Path(sys.argv[1]).resolve())
