import os
import subprocess
from pathlib import Path

import pytest
import yaml
from output_support import GRIDPILOT
from systems import WINDOWS, linux_only, posix_only

from gridpilot import load_map, save_map
from gridpilot.formats.windows import FORBIDDEN

pytestmark = pytest.mark.usefixtures("folder")
ODD = [
    *"\xa0 \t\n\r\x85\u2028\ufeff\x1b\x7f'\"#:\\*&!%@`[{|>?,-é地\U0001f916",
    ": ",
    " #",
    pytest.param("\udce9", marks=linux_only("names that are not UTF-8")),
]


@pytest.mark.parametrize("odd", ODD, ids=ascii)
def test_a_map_reads_back_whatever_its_name(odd):
    if WINDOWS and (FORBIDDEN.search(odd) or odd == "\\"):
        pytest.skip("Windows allows no such name")
    maze = load_map("demo")
    for stem in (f"{odd}a", f"a{odd}b", f"a{odd}", f"a{odd}#'{odd}"):
        save_map(maze, f"{stem}.yaml")
        read = load_map(f"{stem}.yaml")
        assert (read.occupancy.tolist(), read.notes) == (maze.occupancy.tolist(), ())
        assert yaml.safe_load(Path(f"{stem}.yaml").read_bytes())["image"] == f"{stem}.pgm"


@posix_only("pathconf")
def test_the_longest_name_can_be_written():
    name = "x" * (os.pathconf(".", "PC_NAME_MAX") - 5) + ".yaml"
    save_map(load_map("demo"), name)
    assert load_map(name).start == (11, 1)


@pytest.mark.parametrize("image", ["a\xa0b.pgm", "a b.pgm"])
def test_a_non_breaking_space_may_be_in_the_name_or_stand_for_a_space(image):
    os.rename("m.pgm", image)
    text = Path("m.yaml").read_text().replace("m.pgm", "a b.pgm").replace(" ", "\xa0")
    Path("m.yaml").write_text(text, encoding="utf-8")
    assert load_map("m.yaml").shape == (5, 5)


@pytest.mark.parametrize("line", ["generate", "drive m.yaml --unknown --save-map"])
@linux_only("names that are not UTF-8")
def test_a_name_that_is_not_utf_8_can_be_reported(line):
    strict = {**os.environ, "PYTHONIOENCODING": "utf-8:strict"}
    done = subprocess.run([*GRIDPILOT, *line.split(), b"caf\xe9.yaml"], env=strict)
    assert done.returncode == 0
