"""`solve` in a real pseudo-terminal of 80 x 24."""

import contextlib
import os
import subprocess
import sys

import pytest
from PIL import Image
from rich.text import Text

from gridpilot import generate_maze, save_map

termios = pytest.importorskip("termios")


def screen_after(*args, colour):
    """The rows that stay in view above the prompt."""
    import fcntl
    import struct

    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
    environment |= {"TERM": "xterm-256color", "NO_COLOR": "" if colour else "1", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "gridpilot", "solve", *map(str, args)]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    output = b""
    with subprocess.Popen(command, env=environment, **streams), open(ours, "rb", 0) as terminal:
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := terminal.read(65536):
                output += chunk
    after_replay = output.decode().replace("\r\n", "\n").rpartition("\x1b[2K")[2]
    lines = Text.from_ansi(after_replay).plain.splitlines()
    rows = [line[at : at + 80] for line in lines for at in range(0, len(line) or 1, 80)]
    return rows[:-23], rows[-23:]


def contest_maze(side):
    """A perfect maze in the notation of contests."""
    maze = generate_maze(2 * side + 1, 2 * side + 1)
    looks = {(0, 0): ("o", "o"), (0, 1): ("   ", "---"), (1, 0): (" ", "|"), (1, 1): ("   ",) * 2}
    marks = {maze.start: " S ", maze.goals[0]: " G "}
    return "\n".join(
        "".join(marks.get((r, c), looks[r % 2, c % 2][wall]) for c, wall in enumerate(row))
        for r, row in enumerate(maze.blocked().tolist())
    )


@pytest.mark.parametrize("colour", [True, False])
@pytest.mark.parametrize("kind", ["21 rows", "large", "contest", "picture", "animated"])
def test_the_solved_maze_and_the_answer_stay_in_view(kind, colour, tmp_path):
    file = tmp_path / ("m.png" if kind == "picture" else "m.txt")
    if kind == "contest":
        file.write_text(contest_maze(16), encoding="utf-8")
    elif kind == "picture":
        walls = generate_maze(15, 15).blocked()
        walls[0, 1] = walls[-1, -2] = False
        Image.fromarray(~walls).resize((300, 300)).convert("L").save(file)
    else:
        save_map(generate_maze(*((301, 301) if kind == "large" else (21, 39))), file)
    replay = ["--animate", "--speed", 2000] * (kind == "animated")
    gone, shown = screen_after(file, "--algorithm", "dfs", *replay, colour=colour)

    def is_drawing(row):
        return bool(row) and set(row) <= set(" #+.*:ox_|SG\u2580")

    assert not any(map(is_drawing, gone)) and sum(map(is_drawing, shown)) >= 11
    assert any(row.startswith("dfs: ") for row in shown)
    if kind != "large":
        assert kind == "picture" or not any("stands for" in row for row in shown)
