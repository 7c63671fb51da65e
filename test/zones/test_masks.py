"""What a mask file means, and how a mask is laid over a map."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from cli_runner import cli_runner
from closed_loop import room
from PIL import Image
from zone_shapes import PLAIN, Sheet, random_zones

from gridpilot import load_map, save_map
from gridpilot.cli.main import group
from gridpilot.costmap.costmap import Costmap
from gridpilot.costmap.zones import Keepout, SpeedZones
from gridpilot.errors import BadInput
from gridpilot.formats.masks import Masks, load_masks
from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.robot.model import load_robot
from gridpilot.sim.zone_judge import ZoneJudge

DATA = Path(os.environ.get("GRIDPILOT_DATA", "no data")) / "ros"
SCALE = {"mode": "scale", "free_thresh": 0, "occupied_thresh": 1}
BURGER = load_robot("burger")


def mask_file(folder, shades, **keys):
    Image.fromarray(np.array([shades], np.uint8)).save(folder / "mask.png")
    keys = {
        "resolution": 1,
        "origin": [0, 0, 0],
        "free_thresh": 0.25,
        "occupied_thresh": 0.65,
    } | keys
    lines = [f"{key}: {value}\n" for key, value in keys.items()]
    (folder / "mask.yaml").write_text("".join(["image: mask.png\n", *lines]))
    return str(folder / "mask.yaml")


@pytest.mark.parametrize(
    ("shades", "keys", "expected"),
    [
        ([0, 205, 254], {}, [100, 0, 0]),
        ([0, 205, 254], {"free_thresh": 0.05, "occupied_thresh": 0.1}, [100, 100, 0]),
        ([0, 128, 255], {"negate": 1}, [0, -1, 100]),
        ([127, 191, 254], SCALE, [50, 25, 0]),
        ([0, 191, 254], {**SCALE, "negate": 1}, [0, 75, 100]),
        ([(3, 3, 3, 255), (84, 84, 84, 0), (255,) * 4], {"mode": "raw"}, [3, 84, -1]),
        ([(0, 0, 0, 255), (0, 0, 0, 0)], {}, [100, -1]),
    ],
)
def test_a_file_has_the_values_that_map_server_would_publish(tmp_path, shades, keys, expected):
    assert load_masks(mask_file(tmp_path, shades, **keys), "").keepout.occupancy.tolist() == [
        expected
    ]


def test_a_file_that_binds_nothing_gets_a_note(tmp_path):
    file = mask_file(tmp_path, [128, 255])
    keepout, speed = load_masks(file, file).notes
    assert "no cell is dark enough" in keepout and "mode: scale" in speed


@pytest.mark.parametrize("name", ["mask.png", "absent.yaml", "."])
def test_what_is_no_mask_is_refused_by_name(tmp_path, name):
    mask_file(tmp_path, [0])
    with pytest.raises(BadInput, match=tmp_path.name):
        load_masks(str(tmp_path / name), "")


def test_only_1_to_99_limit_the_speed_and_only_walls_keep_out():
    grid = Grid(np.array([[-1, 0, 1, 49, 50, 99, 100, -100]], np.int8))
    centres = grid.cells_to_world([(0, col) for col in range(-1, 9)])
    shares = SpeedZones(grid).shares(centres, 0.1)
    assert shares.tolist() == [np.inf] * 3 + [0.01, 0.49, 0.5, 0.99] + [np.inf] * 3
    assert np.flatnonzero(Keepout(grid).distances(centres, 0.1) == 0).tolist() == [5, 6, 7]


@pytest.mark.parametrize("seed", range(12))
def test_every_cell_that_holds_any_of_a_zone_is_blocked_and_no_other(seed):
    rng = np.random.default_rng(seed)
    sheet, boxes = random_zones(rng, 8, 6, 5)
    size, origin = rng.choice([0.05, 0.3]), (1, 0.5, rng.choice([0, 0.4]))
    grid = Grid.from_array(np.zeros((round(3 / size), round(4 / size))), size, origin)
    keepout, cells = Keepout(sheet.mask(*boxes)), np.argwhere(grid.occupancy == 0)
    shifts = (np.indices((9, 9)).reshape(2, -1).T - 4) * 0.123
    nearest = np.min(
        [sheet.distances(grid.cells_to_world(cells + s), *boxes) for s in shifts], axis=0
    )
    blocked = keepout.cells_on(grid).ravel()
    assert blocked.any() and blocked[nearest == 0].all() and nearest[blocked].max() < 0.1 * size
    points = rng.uniform(-1, 7, (500, 2))
    assert np.allclose(
        keepout.distances(points, 0.4), sheet.distances(points, *boxes).clip(max=0.4)
    )


def test_a_mask_that_lies_on_the_map_is_not_thickened():
    cells = np.random.default_rng(0).random((900, 700)) < 0.3
    grid = Grid.from_array(cells, 0.03, (-15.1, -25, 0))
    assert (Keepout(grid).cells_on(grid) == cells).all()


@pytest.mark.parametrize("size", [0.05, 0.5])
def test_zones_last_through_every_change_of_map_and_obstacles_and_leave_the_map_alone(size):
    grid, box = room(4, 4, size=size), (1, 1, 2, 1.05)
    costmap = Costmap(grid, BURGER, allow_unknown=True)
    costmap.prepare(keepout := Keepout(PLAIN.mask(box)))
    costmap.set_keepout(keepout)

    def build_a_wall():
        grid.occupancy[0] = 100
        costmap.set_map(grid, np.s_[0 : len(grid.occupancy), 0 : len(grid.occupancy)])

    for change in (
        build_a_wall,
        lambda: costmap.set_obstacles(np.array([[1.5, 1.02], [3.0, 3.0]])),
        build_a_wall,
        lambda: costmap.set_obstacles(np.empty((0, 2))),
        lambda: costmap.cover(np.array([[-3.0, 1.0]])),
        lambda: costmap.set_map(room(6, 4, (0, 3.5, 6, 4), size=size)),
    ):
        change()
        assert costmap.clearance.at(1.5, 1.02, 1) == costmap.clearance.at(2, 3.99, 1) == 0
        assert 0.3 < costmap.clearance.at(1.5, 1.45, 1) < 0.401
        assert costmap.overlaps_zone(Pose(1.2, 1.1)) and not costmap.overlaps_zone(Pose(2, 3.99))
    assert not grid.occupancy[1:].any()
    costmap.set_keepout(Keepout(PLAIN.mask()))
    assert costmap.clearance.at(1.5, 1.02, 0.5) == 0.5


def test_the_judge_counts_entries_but_not_the_start():
    sheet = Sheet(2, 2, 0.1, (1, 0, np.pi / 2))  # its square covers x 0 to 1, and y 0 to 1
    judge = ZoneJudge(Masks(sheet.mask((0, 0, 1, 1)), sheet.mask((0, 0, 1, 1), value=50)), BURGER)
    for x, speed in ((0.5, 0.13), (1.13, 0.2), (1.12, 0.2), (1.11, 0.2), (50, 0.2), (-0.1, 0.2)):
        judge.observe(x, 0.5, speed)
    assert judge.findings() == {"keepout_entries": 2, "overspeed_mps": 0.02}


def test_drive_obeys_draws_and_keeps_its_mask_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_map(room(4, 3), "map.yaml")
    save_map(PLAIN.mask((1.8, 0, 2.2, 2)), "keepout.yaml")
    save_map(PLAIN.mask((3, 0, 4, 3), value=40), "slow.yaml")
    line = "drive map.yaml --start 1,1 --goal 3.5,1 --keepout keepout.yaml --speed-zones slow.yaml"
    result = cli_runner().invoke(group, [*line.split(), "--json", "--picture", "run.png"])
    report = json.loads(result.stdout)
    assert result.exit_code == report["keepout_entries"] == report["overspeed_mps"] == 0
    assert report["distance_m"] > 3.4
    red, green, blue = np.asarray(Image.open("run.png").convert("RGB"), int).T
    assert ((red > green + 60) & (green > blue)).mean() > 0.03
    refused = cli_runner().invoke(group, [*line.split(), "--log", "slow.pgm"])
    assert isinstance(refused.exception, BadInput)


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the public maps: set GRIDPILOT_DATA")
@pytest.mark.parametrize(
    ("floor", "keepout", "speed", "limits"),
    [
        ("nav2_depot/depot", "depot_keepout", "depot_speed", {20, 25, 50}),
        ("nav2_warehouse/warehouse", "warehouse_keepout", "", None),
        ("fetch_office/3_1_16_localization", "3_1_16_keepout", "3_1_16_limit", {3, 84}),
        ("mir_maze/maze", "maze_virtual_walls", "", None),
    ],
)
def test_real_masks_block_their_dark_pixels(floor, keepout, speed, limits):
    folder, grid = (DATA / floor).parent, load_map(DATA / f"{floor}.yaml")
    masks = load_masks(*(name and str(folder / f"{name}.yaml") for name in (keepout, speed)))
    shades = np.asarray(Image.open(next(folder.glob(f"{keepout}.p*"))).convert("L"))
    assert (Keepout(masks.keepout).cells_on(grid) == (shades <= 0.35 * 255)).all()
    assert not masks.notes
    assert not speed or set(np.unique(masks.speed.occupancy)) - {-1, 0, 100} == limits
