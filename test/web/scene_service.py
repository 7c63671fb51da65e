"""A server with one scene, which any client may change."""

import numpy as np

from gridpilot.cli import web
from gridpilot.cli.main import main
from gridpilot.geometry import Goal, Pose
from gridpilot.grid.grid import Grid
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.web.scene import Scene


def grid(cells, cols, resolution, origin):
    return Grid(cells.reshape(-1, cols), resolution, Pose(*origin))


KINDS = {
    **dict.fromkeys(("map", "world", "keepout", "speed"), lambda fields: grid(**fields)),
    **dict.fromkeys(("robot", "belief"), lambda values: Pose(*values)),
    "goal": lambda values: Goal(*values),
    "status": lambda values: Snapshot(State(values[0]), *values[1:]),
    "covariance": np.array,
}


class SceneService:
    mode = "workbench"

    def __init__(self):
        self.scene = Scene()

    def join(self, viewer):
        self.scene.watch(viewer)
        viewer.on("update", self.update)
        viewer.on("trail", self.trail)

    def update(self, request):
        parts = request._fields
        self.scene.update(
            **{
                name: KINDS[name](value) if name in KINDS and value is not None else value
                for name, value in parts.items()
            }
        )

    def trail(self, request):
        for x, y in request.array("xy", np.float64, 10**6).reshape(-1, 2).tolist():
            self.scene.extend_trail(Pose(x, y))

    def close(self):
        pass


if __name__ == "__main__":
    web._service = lambda ros_args, options: SceneService()
    main()
