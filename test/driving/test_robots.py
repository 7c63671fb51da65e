import pytest

from gridpilot import BadInput
from gridpilot.robot.model import Robot, load_robot, presets

CLEAN = "radius: 0.1\nmax_speed: 1\nmax_turn_rate: 2\nmax_accel: 0.5\nholonomic: true\n"


def load(tmp_path, text):
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    return load_robot(tmp_path / "mine.yaml")


def test_every_promised_preset_loads():
    assert set(presets()) == {
        *("burger", "waffle", "turtlebot4", "jackal", "omni", "micromouse", "half-size")
    }
    assert [name for name in presets() if load_robot(name).holonomic] == ["omni"]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper().replace(": ", ":\t"),
        CLEAN.replace("0.1", "1e-1").replace("0.5", '"0.5"').replace("true", "Yes"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_robot(tmp_path, text):
    expected = Robot(radius=0.1, max_speed=1, max_turn_rate=2, max_accel=0.5, holonomic=True)
    assert load(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "trak: 0.2", "did you mean track"),
        (CLEAN + "radius: 0.2", "line 6: radius is given twice"),
        (CLEAN.replace("0.1", "-0.1"), "radius must be from"),
        (CLEAN.replace("0.1", "nan"), "radius must be from"),
        (CLEAN.replace("0.1", "0,1"), "line 1: radius must be a number"),
        (CLEAN.replace("radius: 0.1", ""), "radius must be given"),
        (CLEAN + "#" * 70_000, "over the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, cause):
    with pytest.raises(BadInput, match=f"mine.yaml: .*{cause}"):
        load(tmp_path, text)


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(BadInput, match="burger"):
        load_robot("buger")
