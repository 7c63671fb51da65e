import numpy as np
import pytest
from closed_loop import HOMES
from rig import BEST_EFFORT, LATCHED, OccupancyGrid, Rig, map_of, set_pose

import gridpilot
from gridpilot.ros.adapters.messages import diagnostic_message


def slams_map():
    """Cells of 2.5 cm with probabilities: a room of 2 x 1 m in a turned frame, and much unknown."""
    cells = np.full((400, 400), -1, np.int8)
    cells[98:142, 198:282] = 90
    cells[100:140, 200:280] = 10
    message = map_of(cells, 0.025)
    set_pose(message.info.origin, 1, 2, np.pi / 2)
    return message


@pytest.mark.parametrize("qos", [LATCHED, 1, BEST_EFFORT], ids=["latched", "volatile", "lossy"])
def test_an_outside_slams_map_is_saved_cropped_at_5_cm(rig, tmp_path, qos):
    publisher, message = rig.node.create_publisher(OccupancyGrid, "map", qos), slams_map()
    publisher.publish(message)
    if qos is not LATCHED:
        rig.node.create_timer(0.1, lambda: publisher.publish(message))
    facts = rig.start("save", tmp_path / "out.yaml", "--json").json()
    assert (facts["saved"], facts["resolution"], facts["floor_m2"]) == (True, 0.05, 2.0)
    grid = gridpilot.load_map(tmp_path / "out.yaml")
    assert grid.shape == (22, 42)
    places = (-2, 8), (-1.53, 7.03), (-1.48, 8), (-2, 9.02)
    assert grid.occupancy[tuple(grid.world_to_cells(places).T)].tolist() == [0, 0, 100, 100]


def test_a_running_robots_own_map_is_saved(rig, tmp_path):
    robot = {"robot": HOMES / "robot.yaml", "unknown": True}
    rig.start("simulator_node", map=HOMES / "map.yaml", start="2.6,1.7", **robot)
    rig.start("driver_node", **robot)
    assert rig.start("save", tmp_path / "out.yaml", "--timeout", 60).wait() == 0
    grid, truth = (gridpilot.load_map(f) for f in (tmp_path / "out.yaml", HOMES / "map.yaml"))
    floor = grid.cells_to_world(np.argwhere(grid.occupancy == 0))
    assert grid.resolution == 0.05
    assert len(floor) > 4000
    assert (truth.occupancy[tuple(truth.world_to_cells(floor).T)] == 0).mean() > 0.99


def test_with_no_map_it_says_why_and_writes_nothing(rig, tmp_path):
    rig.send_map(np.full((9, 9), -1, np.int8))
    with Rig() as elsewhere:
        words = tmp_path / "out.yaml", "--timeout", 3
        empty, lost = rig.start("save", *words), elsewhere.start("save", *words)
        assert (empty.wait(), lost.wait()) == (1, 1)
    assert f"no map came on {rig.namespace}/map in 3 s" in empty.output
    assert "still all unknown" in empty.output
    assert "try --namespace /" in lost.output
    assert not any(tmp_path.iterdir())


def test_a_map_is_replaced_only_if_that_is_asked_for(rig, tmp_path):
    rig.send("map", slams_map(), LATCHED, listeners=0)
    (file := tmp_path / "out.yaml").write_text("kept")
    assert (rig.start("save", file).wait(), file.read_text()) == (2, "kept")
    assert rig.start("save", file, "--force", "--resolution", 0.01).wait() == 0
    assert gridpilot.load_map(file).shape == (110, 210)


def test_a_map_that_slam_distrusts_is_written_but_not_called_a_success(rig, tmp_path):
    rig.send("map", slams_map(), LATCHED, listeners=0)
    doubt = diagnostic_message(
        "driver", "unsure", b"\1", reason="two visits", code="map_unreliable"
    )
    rig.send("pose_status", doubt, LATCHED, listeners=0)
    saving = rig.start("save", tmp_path / "out.yaml")
    assert saving.wait() == 1
    assert "do not trust" in saving.output
    assert "two visits" in saving.output
    assert (tmp_path / "out.pgm").exists()
