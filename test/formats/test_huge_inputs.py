"""Input past a limit is refused before it is held in memory. An endless pipe shows that best."""

import os
import struct
import threading
import tracemalloc
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from PIL import Image

from gridpilot import BadInput, load_map
from gridpilot.formats import files, map_size
from gridpilot.formats.masks import load_masks
from gridpilot.search.graph import read_edges

needs_fifo = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no FIFOs")


@contextmanager
def fifo(path, data, endless=True):
    def feed():
        with suppress(BrokenPipeError), path.open("wb", 0) as pipe:
            while pipe.write(data) and endless:
                pass

    os.mkfifo(path)
    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    yield path
    feeder.join()


@needs_fifo
@pytest.mark.parametrize(
    ("unit", "cause"),
    [
        (b"#.", "line 1: over the limit of 67,108,864 bytes"),
        (b" ", "line 1: over the limit of 67,108,864 bytes"),
        (b"#\n", "over the limit of 16,777,216 lines"),
        (b"\r", "over the limit of 16,777,216 lines"),
        (b"S.\n.\0", "line 2: not UTF-8"),
        (b"20000 20000\n", "20000 x 20000 cells is over the limit"),
    ],
)
def test_an_endless_text_is_refused_in_little_memory(tmp_path, unit, cause):
    with fifo(tmp_path / "maze.txt", unit * 2**16) as path:
        tracemalloc.start()
        with pytest.raises(BadInput, match=f"maze.txt: .*{cause}"):
            load_map(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 50e6


@needs_fifo
@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("map.yaml", load_map),
        ("map.png", load_map),
        ("graph.edges", read_edges),
        ("mask.yaml", lambda path: load_masks(str(path), "")),
    ],
)
def test_a_pipe_has_the_limit_of_a_file(tmp_path, name, read):
    with fifo(tmp_path / name, b"a" * 2**16) as path, pytest.raises(BadInput, match="the limit"):
        read(path)


@needs_fifo
def test_a_pipe_that_outgrows_memory_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PIPED_IN_MEMORY", 1000)
    walls = np.random.default_rng(0).random((40, 50)) < 0.3
    text = "\r\n".join("".join(np.where(row, "\u2588", ".")) for row in walls)
    with fifo(tmp_path / "maze.txt", text.encode("utf-8-sig"), endless=False) as path:
        assert (load_map(path).blocked() == walls).all()


@pytest.mark.parametrize(
    ("symbols", "row"),
    [
        ("#.", "".join),
        ("\u2588\u00b7", "".join),
        ("#.", lambda cells: f"    {''.join(cells)}  \r"),
        ("#.", " ".join),
        ("10", ",".join),
        ("10", "\t".join),
        (("100", "0"), lambda cells: "".join(cell.rjust(5) for cell in cells)),
    ],
)
def test_cells_are_counted_however_they_are_written(monkeypatch, symbols, row):
    monkeypatch.setattr(map_size, "MAX_SIDE", 600)
    monkeypatch.setattr(map_size, "SPARE_CELLS", 1200)
    cells = np.random.default_rng(0).choice(list(symbols), (610, 600))
    rows = [row(each) for each in cells.tolist()]
    assert load_map("\n".join(rows[:600]), {"wall": symbols[0]}).shape == (600, 600)
    with pytest.raises(BadInput, match="over the limit of 600 x 600"):
        load_map("\n".join(rows))


def test_a_string_has_the_limits_of_a_file():
    line = "#" * (files.MAX_LINE_BYTES + 1)
    for maze in (line, [line]):
        with pytest.raises(BadInput, match=r"^line 1: over the limit"):
            load_map(maze)


@pytest.mark.parametrize(
    "head",
    [
        b"P5\n#",
        b"\xff\xd8\xff\xe0\0\2",
        b"RIFF\0\0\0\x3bWEBPVP8 ",
        b"\x89PNG\r\n\x1a\n" + struct.pack(">I", 99_000_000) + b"abCd",
    ],
)
def test_an_image_with_an_endless_header_is_refused(tmp_path, head):
    with (tmp_path / "map.png").open("wb") as file:
        file.write(head)
        file.truncate(100_000_000)
    with pytest.raises(BadInput, match="over the limit"):
        load_map(tmp_path / "map.png")


def test_what_follows_an_image_is_not_read(tmp_path):
    Image.new("L", (5, 4), 254).save(tmp_path / "map.pgm")
    os.truncate(tmp_path / "map.pgm", 100_000_000)
    assert load_map(tmp_path / "map.pgm").shape == (4, 5)
