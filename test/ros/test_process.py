import sys
import time

from rig import until

# Like the simulator while the middleware blocks its sends: it takes the lock again at once.
BUSY_NODE = """
import time
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.ros.adapters.process import run_alone

def build(process):
    node = HostedNode(process, "simulator_node")

    def step():
        print("step", flush=True)
        time.sleep(0.2)

    def steps_in_a_row():
        with node.lock:
            for _ in range(1000):
                node.locked(step)()

    process.loops.append(steps_in_a_row)
    node.start()

run_alone(build)
"""


def test_a_signal_ends_a_node_whose_lock_is_never_free(rig):
    node = rig.start([sys.executable, "-c", BUSY_NODE])
    until(lambda: node.output.count("step") > 3)
    start = time.monotonic()
    assert node.stop() == 0
    assert time.monotonic() - start < 10


def test_a_huge_parameter_file_is_refused_unread(rig, tmp_path):
    with (file := tmp_path / "huge.yaml").open("wb") as huge:
        huge.truncate(2**30)
    node = rig.start("driver_node", ros=("--params-file", file))
    assert node.wait() == 2
    assert "huge.yaml" in node.output and "limit" in node.output
