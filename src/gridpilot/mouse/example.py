"""A small mms program: a depth-first search for the centre. Copy it to start one of your own.

    gridpilot mouse contest -- python -m gridpilot.mouse.example

It needs nothing but Python, and runs in mms too.
"""

import sys

STEPS = (0, 1), (1, 0), (0, -1), (-1, 0)  # north, east, south, west
SENSORS = {"wallFront": 0, "wallRight": 1, "wallLeft": -1}
TURNS = (), ("turnRight",), ("turnRight", "turnRight"), ("turnLeft",)


def tell(*words: object) -> None:
    """Send a command that has no reply."""
    print(*words, flush=True)


def ask(*words: object) -> str:
    tell(*words)
    return input()


def main() -> None:
    width, height = int(ask("mazeWidth")), int(ask("mazeHeight"))

    def off_centre(cell: tuple[int, int]) -> int:
        """Moves to the nearest centre cell, if there were no walls."""
        return abs(2 * cell[0] + 1 - width) // 2 + abs(2 * cell[1] + 1 - height) // 2

    path, visited, heading = [(0, 0)], {(0, 0)}, 0
    doors: dict[tuple[int, int], list[tuple[int, int]]] = {}
    while off_centre(path[-1]):
        x, y = here = path[-1]
        if here not in doors:
            doors[here] = []
            for sensor, turn in SENSORS.items():
                side = (heading + turn) % 4
                if ask(sensor) == "true":
                    tell("setWall", x, y, "nesw"[side])
                else:
                    doors[here].append((x + STEPS[side][0], y + STEPS[side][1]))
        if unvisited := [cell for cell in doors[here] if cell not in visited]:
            tell("setColor", x, y, "G")
            tell("setText", x, y, len(path) - 1)
            path.append(min(unvisited, key=off_centre))
            visited.add(path[-1])
        else:
            tell("setColor", x, y, "R")
            tell("clearText", x, y)
            path.pop()
            if not path:
                sys.exit("no route leads to the centre")
        side = STEPS.index((path[-1][0] - x, path[-1][1] - y))
        for command in (*TURNS[(side - heading) % 4], "moveForward"):
            ask(command)
        heading = side
    print(f"found a route of {len(path) - 1} cells", file=sys.stderr)


if __name__ == "__main__":
    main()
