"""Times the maze commands, and how loading, drawing and generating grow with the map.

    python benchmarks/workbench.py [DATA]

DATA, a folder of maps, adds the time to load each kind of file in it.
"""

from __future__ import annotations

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path

import gridpilot
from gridpilot.view.plain import plain_drawing
from gridpilot.view.scene import Scene
from gridpilot.view.search_picture import save_search_picture

SIDES = (2001, 6327)  # the second has ten times the cells
# Run from a small process, since a child's peak memory starts at its parent's.
PEAK_KILOBYTES = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
HUGE_FILES = {
    "one line": b"#.",
    "short lines": b"#\n",
    "NUL bytes": b"\0",
    "blank rows": b" " * 999 + b"\n",
    "maze rows": b"#." * 40 + b"\n",
    "CSV rows": b"0,1," * 1000 + b"0\n",
}
Job = Callable[[], object]


def timed(job: Job, runs: int) -> tuple[float, float]:
    """The median seconds on the clock, and of processor time, child processes included."""

    def clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(runs):
        began = clocks()
        job()
        times.append([end - start for start, end in zip(began, clocks(), strict=True)])
    clock, processor = map(statistics.median, zip(*times, strict=True))
    return clock, processor


def seconds(job: Job, runs: int) -> float:
    return timed(job, runs)[1]


def peak_megabytes(job: Job) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def process(*args: object) -> Callable[[], subprocess.CompletedProcess[bytes]]:
    command = [sys.executable, *map(str, args)]
    return lambda: subprocess.run(command, check=True, capture_output=True)


def measured(args: Sequence[object], statuses: Sequence[int]) -> tuple[float, float, float]:
    """A Python process's seconds, CPU seconds and peak MB. It must end with one of `statuses`."""
    command = [sys.executable, *map(str, args)]
    status, peak = map(int, process("-c", PEAK_KILOBYTES, *command)().stdout.split())
    if status not in statuses:
        sys.exit(f"{' '.join(command)} ended with status {status}")
    return *timed(lambda: subprocess.run(command, check=False, capture_output=True), 3), peak / 1000


def commands(folder: Path) -> None:
    big = folder / "big.txt"
    gridpilot.save_map(gridpilot.generate_maze(2001, 2001), big)
    print("| Whole process, median of 7 | Seconds | CPU seconds | Target |\n|---|---|---|---|")
    clock, processor = timed(process("-c", "import numpy"), 7)
    print(f"| Python importing NumPy | {clock:.2f} | {processor:.2f} | |")
    for name, args, target in (
        ("`solve demo`", ["solve", "demo"], 0.3),
        ("`solve` on a 2001 x 2001 text maze", ["solve", big], 1),
        ("The same with `--json`", ["solve", big, "--json"], 1),
        ("The same by DFS", ["solve", big, "--json", "--algorithm", "dfs"], 1),
        ("`compare` on the same", ["compare", big], 2),
        ("`routes open_6x6`: 1,262,816 routes", ["routes", "open_6x6"], 2),
    ):
        clock, processor = timed(process("-m", "gridpilot", *args), 7)
        print(f"| {name} | {clock:.2f} | {processor:.2f} | {target} |")


def pictures(folder: Path) -> None:
    """Needs the large maze that `commands` saves."""
    print("\n| Whole process, median of 3 | Seconds | CPU seconds | Peak MB | File, kB |")
    print("|---|---|---|---|---|")
    big, sealed = folder / "big.txt", folder / "sealed.txt"
    maze = gridpilot.load_map(big)
    row, col = maze.goals[0]
    maze.occupancy[[row - 1, row + 1], col] = maze.occupancy[row, [col - 1, col + 1]] = 100
    gridpilot.save_map(maze, sealed)
    for name, suffix, args in (
        ("`solve demo`", "png", ["solve", "demo"]),
        ("`solve demo` by DFS", "gif", ["solve", "demo", "--algorithm", "dfs"]),
        ("`compare demo`", "png", ["compare", "demo"]),
        ("`compare demo`", "gif", ["compare", "demo"]),
        *(("2001 x 2001 maze", kind, ["solve", big]) for kind in ("png", "svg", "html", "gif")),
        ("The same by DFS", "gif", ["solve", big, "--algorithm", "dfs"]),
        *(
            (f"With no route, {name} floods it", "gif", ["solve", sealed, "--algorithm", name])
            for name in ("bfs", "dfs", "astar", "ucs")
        ),
        ("`mouse contest`", "gif", ["mouse", "contest"]),
    ):
        file = folder / f"picture.{suffix}"
        command = "-m", "gridpilot", *args, "--picture", file
        clock, processor, peak = measured(command, (0, 1))
        size = file.stat().st_size / 1000
        print(f"| {name}, .{suffix} | {clock:.2f} | {processor:.2f} | {peak:.0f} | {size:.0f} |")
    print("\nThe target for a GIF of the large maze is 3 s and 150 MB.")


def refusals(folder: Path) -> None:
    print("\n| Refusing 1 GB of | Seconds | CPU seconds | Peak MB | Of 1 s | Of 200 MB |")
    print("|---|---|---|---|---|---|")
    file = folder / "huge.txt"
    for name, unit in HUGE_FILES.items():
        with file.open("wb") as stream:
            stream.writelines([unit * (10**6 // len(unit))] * 1000)
        clock, processor, peak = measured(("-m", "gridpilot", "solve", file), (2,))
        row = f"{clock:.2f} | {processor:.2f} | {peak:.0f} | {clock:.2f} | {peak / 200:.2f}"
        print(f"| {name} | {row} |")
    file.unlink()


def jobs(folder: Path, side: int) -> dict[str, Job]:
    maze = gridpilot.generate_maze(side, side, loops=0.01)
    files = {kind: folder / f"{side}.{kind}" for kind in ("txt", "csv", "yaml", "png")}
    for kind in ("txt", "yaml", "png"):
        gridpilot.save_map(maze, files[kind])
    digits = files["txt"].read_text().translate(str.maketrans("#.", "10"))
    files["csv"].write_text("\n".join(map(",".join, digits.split())))
    route = gridpilot.Planner(maze).plan(maze.start, maze.goals)
    return {
        "Generate": lambda: gridpilot.generate_maze(side, side, loops=0.01),
        **{f"Load .{kind}": lambda f=file: gridpilot.load_map(f) for kind, file in files.items()},
        "Save .txt": lambda: gridpilot.save_map(maze, files["txt"], overwrite=True),
        "Draw as text": lambda: plain_drawing(scene := Scene.of(route), scene.result()),
        "Draw as PNG": lambda: save_search_picture(folder / "picture.png", route),
    }


def growth(folder: Path) -> None:
    small, large = (jobs(folder, side) for side in SIDES)
    print("\n| Job | CPU ms, 4 M cells | CPU ms, 40 M | Ratio | MB, 4 M | MB, 40 M | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for name in small:
        row = [name]
        for measure in (lambda job: 1000 * seconds(job, 3), peak_megabytes):
            first, second = measure(small[name]), measure(large[name])
            row += [f"{first:.0f}", f"{second:.0f}", f"{second / first:.1f}"]
        print(f"| {' | '.join(row)} |")


def tracing() -> None:
    maze = gridpilot.generate_maze(2001, 2001)
    planner = gridpilot.Planner(maze)
    print("\n| BFS on 2001 x 2001 | CPU ms |\n|---|---|")
    for name, trace in (("Not traced", False), ("Traced", True), ("Not traced, afterwards", False)):
        taken = seconds(lambda trace=trace: planner.plan(maze.start, maze.goals, trace), 9)
        print(f"| {name} | {1000 * taken:.1f} |")


def public_maps(data: Path) -> None:
    print("\n| Folder | Maps loaded | Refused | Slowest, CPU ms |\n|---|---|---|---|")
    for folder in sorted(path for path in data.iterdir() if path.is_dir()):
        times, refused = [], []
        for file in sorted(folder.rglob("*")):
            if file.suffix in (".txt", ".csv", ".map", ".num", ".yaml") and folder.name != "barn":
                try:
                    times.append(seconds(lambda file=file: gridpilot.load_map(file), 1))
                except gridpilot.BadInput:
                    refused.append(file.name)
        if times:
            print(
                f"| {folder.name} | {len(times)} | {', '.join(refused)} | {1000 * max(times):.0f} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder))
        pictures(Path(folder))
        refusals(Path(folder))
        growth(Path(folder))
    tracing()
    if data:
        public_maps(data)


if __name__ == "__main__":
    main()
