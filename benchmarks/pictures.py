"""Solves seeded pictures of mazes with no options, and judges each route by the true walls.

python benchmarks/pictures.py [--count 20] [--first-seed 0] [--keep FOLDER] [KIND...]
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test" / "pictures"))

from maze_pictures import KINDS, make_picture


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--count", type=int, default=20, help="pictures of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", help="a folder for the pictures that are not solved")
    options = parser.parse_args()
    print("| Kind | Solved | Asked | Wrong | Median CPU time, ms |\n|---|--:|--:|--:|--:|")
    total, misses = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        for kind in options.kinds or KINDS:
            counts, times = Counter(), []
            for seed in range(options.first_seed, options.first_seed + options.count):
                sample = make_picture(options.keep or folder, kind, seed)
                began = time.process_time()
                verdict = sample.verdict()
                times.append(time.process_time() - began)
                counts[verdict if verdict in ("solved", "asked") else "wrong"] += 1
                if verdict == "solved":
                    sample.path.unlink()
                else:
                    misses.append(f"{kind} {seed}: {verdict}")
            total += counts
            print_row(kind, counts, f"{1000 * statistics.median(times):.0f}")
    print_row("All", total, "")
    print(*misses, sep="\n")
    return int(total["wrong"] > 0)


def print_row(name, counts, time):
    cells = name, counts["solved"], counts["asked"], counts["wrong"], time
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    sys.exit(main())
