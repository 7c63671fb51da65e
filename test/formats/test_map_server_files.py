import math
import subprocess
import sys

import numpy as np
import pytest
import yaml
from PIL import Image

from gridpilot import BadInput, load_map

USUAL = {"image": "m.png", "resolution": 0.5, "origin": [-1, -1, 0], "negate": 0}
USUAL |= {"occupied_thresh": 0.65, "free_thresh": 0.196}


@pytest.fixture
def load(tmp_path):
    def load(pixels=((0, 205, 254),), dtype=np.uint8, **keys):
        Image.fromarray(np.array(pixels, dtype)).save(tmp_path / "m.png")
        values = {key: value for key, value in (USUAL | keys).items() if value is not None}
        (tmp_path / "m.yaml").write_text(yaml.safe_dump(values, sort_keys=False))
        return load_map(tmp_path / "m.yaml")

    return load


def test_origin_is_the_outer_corner_of_the_bottom_left_cell(load):
    assert load([[0, 0], [254, 0]]).cell_to_world(1, 0) == (-0.75, -0.75)


def test_origin_s_yaw_turns_the_map(load):
    grid = load(resolution=1, origin=[0, 0, math.pi / 2])
    assert grid.cell_to_world(0, 2) == pytest.approx((-0.5, 2.5))


@pytest.mark.parametrize(
    ("pixels", "keys", "expected"),
    [
        ([0, 205, 254], {}, [100, -1, 0]),
        ([0, 205, 254], {"free_thresh": 0.25}, [100, -1, 0]),
        ([0, 205, 230], {"free_thresh": 0.25}, [100, 0, 0]),
        ([0, 128, 255], {"negate": True}, [0, -1, 100]),
        ([102, 103, 203, 204], {"free_thresh": 0.2, "occupied_thresh": 0.6}, [100, -1, -1, 0]),
        (
            [0, 153, 255],
            {"mode": "Scale", "free_thresh": 0.2, "occupied_thresh": 0.6},
            [100, 50, 0],
        ),
        ([0, 70, 100, 101, 255], {"mode": "RAW", "negate": 1}, [0, 70, 100, -1, -1]),
        ([(0, 0, 0, 255), (255, 255, 255, 254), (255, 255, 200, 255)], {}, [100, -1, 0]),
        ([(7, 7, 7, 0)], {"mode": "raw"}, [7]),
        ([0, 32000, 65535], {"dtype": np.uint16}, [100, -1, 0]),
    ],
)
def test_shades_become_occupancy_by_map_server_s_rules(load, pixels, keys, expected):
    assert load([pixels], **keys).occupancy.tolist() == [expected]


@pytest.mark.parametrize("image", ["/somewhere/else/m.png", "C:\\maps\\m.png"])
def test_image_from_another_computer_is_found_beside_the_yaml(load, image):
    assert "beside" in load(image=image).notes[0]


@pytest.mark.parametrize("yaw", ["-nan", math.nan])
def test_yaw_that_is_no_number_is_zero_and_noted(load, yaw):
    grid = load(origin=[1, 2, yaw])
    assert grid.origin == (1, 2, 0) and "yaw" in grid.notes[0]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"image": "gone.png"}, "line 1: image .*gone.png"),
        ({"image": "m.yaml"}, "not an image"),
        ({"resolution": 0}, "line 2: resolution"),
        ({"resolution": "nan"}, "line 2: resolution"),
        ({"resolution": "0,05"}, "line 2: resolution .*0,05"),
        ({"resolution": None}, "resolution must be given"),
        ({"origin": [0, 0]}, "origin must be three numbers"),
        ({"origin": "123"}, "origin must be three numbers"),
        ({"origin": ["nan", 0, 0]}, "origin must be finite"),
        ({"mode": "fancy"}, "mode must be one of"),
        ({"negate": 2}, "negate"),
        ({"free_thresh": 0.9}, "above occupied_thresh"),
        ({"gridpilot": '{"start": [9, 9]}'}, "off the map"),
    ],
)
def test_faults_name_the_key(load, keys, cause):
    with pytest.raises(BadInput, match=f"m.yaml: .*{cause}"):
        load(**keys)


@pytest.mark.parametrize(
    ("data", "cause"), [(b"P5 99999 99999 255\n", "over the limit"), (b"P5 9 9 255\nab", "")]
)
def test_huge_or_cut_off_image_is_refused(tmp_path, data, cause):
    (tmp_path / "m.pgm").write_bytes(data)
    with pytest.raises(BadInput, match=f"m.pgm: .*{cause}"):
        load_map(tmp_path / "m.pgm")


def test_bare_image_is_a_map_without_a_scale(load, tmp_path):
    load()
    grid = load_map(tmp_path / "m.png")
    assert (grid.occupancy.tolist(), grid.scaled) == ([[100, -1, 0]], False)


@pytest.mark.parametrize(
    "header",
    [
        b"P5\n3 2\n255\n",
        b"P5\n# CREATOR: map_saver.cpp 0.050 m/pix\n# 9 9\n3 2\n255\n",
        b"P5 3 2 255 ",
        b"P5\n3 # wide\n2\n255\n",
        b"P5\n3 2\n254\n",
    ],
)
def test_a_pgm_file_reads_as_pillow_reads_it(tmp_path, header):
    (tmp_path / "m.pgm").write_bytes(header + bytes([10, 32, 35, 0, 99, 100]) + b"\n")
    (tmp_path / "m.yaml").write_text(yaml.safe_dump(USUAL | {"image": "m.pgm", "mode": "raw"}))
    with Image.open(tmp_path / "m.pgm") as image:
        assert load_map(tmp_path / "m.yaml").occupancy.tolist() == np.asarray(image).tolist()


def test_a_saved_map_is_written_and_read_without_pillow(tmp_path):
    code = "import sys, gridpilot as g; g.save_map(g.load_map('demo'), 'm.yaml'); "
    code += "g.load_map('m.yaml'); print('PIL' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"False"
