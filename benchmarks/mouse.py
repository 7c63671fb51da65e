"""Times the mms protocol through real pipes, and flood fill.

    python benchmarks/mouse.py [DATA]

DATA, a folder of maps, adds flood fill in the contest mazes under DATA/micromouse.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from gridpilot.mouse import run_mouse

COUNT, RUNS = 20_000, 5
# Sends its lines in turn, waiting for each reply if told to, and prints the seconds for one.
CLIENT = f"""
import itertools, os, sys, time
waits, *lines = [word.encode() + b"\\n" for word in sys.argv[1:]]
os.write(1, b"mazeWidth\\n"); os.read(0, 99)
began = time.perf_counter()
for line in itertools.islice(itertools.cycle(lines), {COUNT}):
    os.write(1, line)
    if waits == b"waits\\n": os.read(0, 99)
os.write(1, b"mazeWidth\\n"); os.read(0, 99)
print((time.perf_counter() - began) / {COUNT}, file=sys.stderr)
"""
WALK = "waits", "moveForward", "turnLeft", "turnLeft"
DRAW = "hurries", *(f"setText {n % 16} {n // 16 % 16} {n}" for n in range(512))


def client(*words: str) -> list[str]:
    return [sys.executable, "-S", "-c", CLIENT, *words]


def through_gridpilot(*words: str) -> float:
    return float(run_mouse("contest", client(*words), max_moves=COUNT).stderr)


def through_bare_pipes() -> float:
    """The floor: a loop that answers every line with `true`."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        client("waits", "wallFront"), bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe
    ) as process:
        while process.stdout.read(4096):
            process.stdin.write(b"true\n")
        return float(process.stderr.read())


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def whole_command(*words: str) -> float:
    command = [sys.executable, "-m", "gridpilot", "mouse", "contest", *words]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    data = parser.parse_args().data
    example = "--", sys.executable, "-m", "gridpilot.mouse.example"
    cases = {
        "a round trip through bare pipes": through_bare_pipes,
        "a wall query and its answer": lambda: through_gridpilot("waits", "wallFront"),
        "a move or turn and its answer": lambda: through_gridpilot(*WALK),
        "a setText": lambda: through_gridpilot(*DRAW),
        "flood fill in contest": lambda: seconds(lambda: run_mouse("contest")),
        "the whole command, with flood fill": whole_command,
        "the whole command, with the example": lambda: whole_command(*example),
    }
    rounds = [[job() for job in cases.values()] for _ in range(RUNS)]
    for name, times in zip(cases, zip(*rounds, strict=True), strict=True):
        median = statistics.median(times)
        print(f"{name}:", f"{median * 1e6:.1f} us" if median < 1e-3 else f"{median * 1e3:.0f} ms")
    for kind in ("classic", "halfsize") if data else ():
        files = sorted((data / "micromouse" / kind).iterdir())
        began = time.perf_counter()
        runs = [run_mouse(file) for file in files]
        each = (time.perf_counter() - began) / len(files)
        reached, score = sum(run.reached for run in runs), statistics.mean(r.score for r in runs)
        print(
            f"{kind}: {reached} of {len(files)}, mean score {score:.1f}, {each * 1e3:.0f} ms each"
        )


if __name__ == "__main__":
    main()
