"""Files of named places. PyYAML's own loader is the judge of what was written."""

import os
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from systems import posix_only

from gridpilot.errors import BadInput
from gridpilot.formats.places import find_place
from gridpilot.formats.places_file import PlacesFile
from gridpilot.geometry import Goal

TWO = {"kitchen": (2, 1.5, 0.5), "hall": (-1, 0, None)}
LAYOUTS = {
    "lists": "kitchen: [2, 1.5, 0.5]\nhall: [-1, 0]\n",
    "no last newline": "kitchen: [2, 1.5, 0.5]\nhall: [-1, 0]",
    "keys": "kitchen: {y: 1.5, X: 2, yaw: .5}\nhall: {x: -1, y: 0}\n",
    "as for goto": "kitchen: 2,1.5,0.5\nhall: (-1, 0)\n",
    "blocks": "kitchen:\n  x: 2\n  y: 1.5\n  yaw: 0.5\nhall:\n- -1\n- 0\n",
    "heading": "map: a.yaml\nplaces:\n    kitchen: [2, 1.5, 0.5]\n    hall: [-1, 0]\nby: me\n",
    "beside the heading": "places:\n  kitchen: [2, 1.5, 0.5]\nhall: [-1, 0]\n",
    "json": '{\n "kitchen": [2, 1.5, 0.5],\n "hall": [-1, 0]\n}\n',
    "one line": "places: {kitchen: [2, 1.5, 0.5], hall: [-1, 0]}\n",
    "windows": "\ufeff---\r\nplaces:\r\n\tkitchen: [2, 1.5, 0.5]\r\n\thall:\xa0[-1, 0]\r\n...\r\n",
}
NAMES = ["no", "12", "on", "null", "~", "1.0", "Küche", "living room", "a: b", "#1", "it's"]
NAMES += ['"', "a, b", "[x]", "*a", "- a", "<<", "places", "x", "厨房", "🛋", "$(ls)", "a\\b"]


@pytest.fixture
def file_with(tmp_path):
    def make(text):
        (tmp_path / "places.yaml").write_bytes(text.encode())
        return PlacesFile(tmp_path / "places.yaml")

    return make


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_is_read_and_can_be_changed(file_with, text):
    assert list(file_with(text).read().items()) == list(TWO.items())
    for name in (*TWO, "new"):
        file = file_with(text)
        file.save(name, Goal(3, -4.00001, 1))
        assert file.read() == {**TWO, name: (3, -4, 1)}
        data = file.path.read_bytes()
        assert data.count(b"\r\n") == (data.count(b"\n") if "\r" in text else 0)
    for order in (list(TWO), list(TWO)[::-1]):
        file = file_with(text)
        file.remove(order[0])
        assert file.read() == {order[1]: TWO[order[1]]}
        file.remove(order[1])
        file.save("new", Goal(0, 0))
        assert file.read() == {"new": (0, 0, None)}


def test_a_change_leaves_all_other_text_as_it_was(file_with):
    file = file_with(
        "# my flat\nplaces:\n  sofa:   [1, 1]   # mind the cat\n\n  # upstairs\n"
        "  bed:  # the big one\n    x: 5  # measured\n    y: 6\n  old: [0, 0]  # gone\n"
        "# the end\nmap: flat.yaml\n"
    )
    file.save("sofa", Goal(2, 2))
    file.save("bed", Goal(7, 8, -1))
    file.remove("old")
    file.save("door", Goal(0.25, 0))
    assert file.path.read_text() == (
        "# my flat\nplaces:\n  sofa:   [2.0, 2.0]   # mind the cat\n\n  # upstairs\n"
        "  # the big one\n  # measured\n  bed: [7.0, 8.0, -1.0]\n  door: [0.25, 0.0]\n"
        "# the end\nmap: flat.yaml\n"
    )


def test_the_first_save_creates_the_file_and_names_stay_text(tmp_path):
    file = PlacesFile(tmp_path / "new.yaml")
    with pytest.raises(
        BadInput, match=r"new\.yaml: (No such file|File not found|The system cannot find)"
    ):
        file.read()
    for index, name in enumerate(NAMES):
        file.save(name, Goal(index, 0))
    expected = [(name, [index, 0]) for index, name in enumerate(NAMES)]
    assert list(yaml.safe_load(file.path.read_bytes()).items()) == expected
    assert list(file.read()) == NAMES


def test_names_typed_without_quotes_stay_text_in_either_spelling_of_an_accent(file_with):
    places = file_with("no: [1, 0]\n012: [2, 0]\nKüche: [3, 0]\nplaces: {x: 4, y: 0}\n").read()
    assert list(places) == ["no", "012", "Küche", "places"]
    assert find_place(places, unicodedata.normalize("NFD", "Küche")).x == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a: [1, 2]\nb: [1, 2]\n'a': [3, 4]\n", "line 3: 'a' is given twice, first on line 1"),
        ("places:\n  a: [1, 2]\nplaces:\n  a: [1, 2]\n", "'a' is given twice"),
        ("a: [1]\n", "line 1: 'a' must be"),
        ("a: [1, 2, 3, 4]\n", "must be"),
        ("a:\n", "must be"),
        ("a: {x: 1, yaw: 2}\n", "must be"),
        ("a: {x: 1, y: 2, y: 3}\n", "must be"),
        ("a: {x: 1, y: 2, yaww: 3}\n", "cannot have 'yaww'"),
        ("a: [1, nan]\n", "finite"),
        ("a: [1, 2, 90]\n", "90 degrees are 1.57"),
        ("a: [2,5, 1]\n", "decimal comma"),
        ("1,2: [1, 2]\n", "reads as coordinates"),
        ("- name: a\n", "needs lines such as"),
        ("a: [1, 2\n", "not valid YAML"),
        ("image: map.pgm\nresolution: 0.05\n", "'image' must be"),
        ("a: " + "[" * 5000, "not valid YAML"),
        ("a" * 101 + ": [1, 2]\n", "1 to 100 characters"),
        ("".join(f"p{n}: 0,0\n" for n in range(1001)), "may hold 1,000 places"),
        ("#" * 250_001, "over the limit"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_file_is_refused_by_name_and_never_written(file_with, text, complaint):
    file = file_with(text)
    for action in (file.read, lambda: file.save("b", Goal(0, 0)), lambda: file.remove("a")):
        with pytest.raises(BadInput, match=rf"places\.yaml: .*{complaint}"):
            action()
    assert file.path.read_text() == text


def test_a_change_that_would_move_another_place_is_refused(file_with):
    text = "dock: &d [1, 2]\nhome: *d\n"
    file = file_with(text)
    assert file.read()["home"] == (1, 2, None)
    with pytest.raises(BadInput, match="by hand"):
        file.save("dock", Goal(0, 0))
    assert file.path.read_text() == text


@posix_only("FIFOs")
def test_what_is_no_file_is_refused_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    began = time.monotonic()
    for path in (tmp_path, tmp_path / "pipe", tmp_path / "no" / "places.yaml"):
        with pytest.raises(BadInput):
            PlacesFile(path, must_exist=False).save("a", Goal(0, 0))
    assert time.monotonic() - began < 5


def test_an_unknown_name_lists_the_near_ones():
    places = dict.fromkeys(["Kitchen", "hall", "living room", "bath room"], Goal(0, 0))
    for text, hint in (
        ("kitchn", "did you mean 'Kitchen'"),
        ("room", "did you mean 'living room', 'bath room'"),
        ("zzz", "the places are 'Kitchen', 'hall', "),
    ):
        with pytest.raises(BadInput, match=hint):
            find_place(places, text)


def test_saves_at_the_same_time_are_all_kept(file_with):
    path = file_with("").path
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: PlacesFile(path).save(f"p{n}", Goal(n, 0)), range(20)))
    assert len(yaml.safe_load(path.read_bytes())) == 20


def test_a_place_is_renamed_where_it_stands_and_never_over_another(file_with):
    file = file_with("# mine\na: [1, 2]  # by the door\n'b': {x: 3, y: 4}\n")
    file.rename("a", "no")
    file.rename("b", "c: d")
    with pytest.raises(BadInput, match="already a place called 'no'"):
        file.rename("c: d", "no")
    assert file.path.read_text() == "# mine\n'no': [1, 2]  # by the door\n'c: d': {x: 3, y: 4}\n"
