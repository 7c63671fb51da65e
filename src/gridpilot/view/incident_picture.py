"""The picture of a failed drive."""

from __future__ import annotations

import textwrap

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from gridpilot.geometry import Pose
from gridpilot.grid.grid import Grid
from gridpilot.view.canvas import Canvas, exact_cells, whole_box
from gridpilot.view.incident import Incident
from gridpilot.view.marks import draw_disc, draw_keys, draw_scale, image_points
from gridpilot.view.palette import COLOURS, Ink
from gridpilot.view.pictures import LINE_HEIGHT, TEXT, coloured, font, with_footer
from gridpilot.view.run_picture import KEEP_OUT, PNG_SIDE, SLOW, SUPERSAMPLING, tint_zones

TRACK, PATH, GOAL, ROBOT, SCAN, OBSTACLE = (
    COLOURS[ink] for ink in (Ink.TRAIL, Ink.PATH, Ink.GOAL, Ink.ROBOT, Ink.START, Ink.PERSON)
)
KEYS = (
    {ROBOT: "robot", GOAL: "goal"},
    {TRACK: "last minute", PATH: "path"},
    {SCAN: "last scan", OBSTACLE: "obstacle"},
)
ZONE_KEYS = {KEEP_OUT: "keep out", SLOW: "slow"}
LEAST_WIDTH, KEY_WIDTH, LETTER_WIDTH = 680, 115, 7.2  # pixels
MOST_LINES = 5  # of the reason
FAR_OUTSIDE = 1e4  # pixels; Pillow would walk all the way along a longer line


def draw_incident(incident: Incident, title: str) -> Image.Image:
    """The whole of the incident's map, above a legend and the cause in words."""
    assert incident.grid, "the incident has not been cropped"
    sketch = _Sketch(incident.grid)
    tint_zones(sketch.image, incident.masks, sketch.grid, sketch.canvas)
    for point in sketch.points(incident.obstacles):
        half = max(incident.obstacle_size / 2 * sketch.per_metre, 2 * SUPERSAMPLING)
        sketch.draw.rectangle([*np.subtract(point, half), *np.add(point, half)], OBSTACLE)
    sketch.line(incident.track, TRACK, 6)
    sketch.line(incident.path, PATH, 2)
    for point in sketch.points(incident.scan):
        draw_disc(sketch.draw, point, 1.6 * SUPERSAMPLING, SCAN)
    notes = [incident.summary, title]
    if (goal := incident.goal) and goal.is_finite:
        sketch.body(Pose(goal.x, goal.y, goal.yaw or 0), 0.0, GOAL, goal.yaw is not None)
        if not incident.grid.contains(*incident.grid.world_to_cell(goal.x, goal.y)):
            notes[0] += "; the goal is out of view"
    if incident.pose:
        sketch.body(incident.pose, incident.radius, ROBOT, True)
    image = sketch.image.reduce(SUPERSAMPLING)
    ImageDraw.Draw(image).rectangle((0, 0, image.width - 1, image.height - 1), None, TEXT)
    columns = int((max(image.width, LEAST_WIDTH) - 24) / LETTER_WIDTH)
    # Pillow's built-in font has few other letters.
    cause = f"{incident.code}: {incident.reason}".encode("ascii", "replace").decode()
    lines = textwrap.wrap(cause, columns, max_lines=MOST_LINES) + notes
    sheet = with_footer(image, 2 + len(lines), LEAST_WIDTH)
    draw, y = ImageDraw.Draw(sheet), image.height + 10
    for row, line in enumerate(lines):
        draw.text((12, y + row * LINE_HEIGHT), line, TEXT, font())
    y += len(lines) * LINE_HEIGHT
    for column, keys in enumerate([*KEYS, ZONE_KEYS] if any(incident.masks) else KEYS):
        draw_keys(draw, 18 + column * KEY_WIDTH, y, keys)
    draw_scale(draw, y, sketch.per_metre / SUPERSAMPLING, sheet.width - 190)
    return sheet


class _Sketch:
    """A map to draw on, in metres."""

    def __init__(self, grid: Grid) -> None:
        side = PNG_SIDE * SUPERSAMPLING
        self.grid, self.canvas = grid, Canvas.fitting(whole_box(grid), side, side, side)
        self.per_metre = self.canvas.zoom / self.canvas.step / grid.resolution
        self.image = coloured(self.canvas.terrain(grid))
        self.draw = ImageDraw.Draw(self.image)

    def points(self, positions: ArrayLike) -> list[tuple[float, float]]:
        reach = FAR_OUTSIDE / self.canvas.zoom
        return image_points(self.canvas, exact_cells(self.grid, positions).clip(-reach, reach))

    def line(self, positions: ArrayLike, colour: str, width: int) -> None:
        if points := self.points(positions):
            self.draw.line(points, colour, width * SUPERSAMPLING, "curve")

    def body(self, pose: Pose, radius: float, colour: str, has_heading: bool) -> None:
        """A circle that is never too small to see, with a line for its heading."""
        radius = max(radius, 7 * SUPERSAMPLING / self.per_metre)
        ((x, y),), size = self.points(pose[:2]), radius * self.per_metre
        self.draw.ellipse((x - size, y - size, x + size, y + size), None, colour, 3 * SUPERSAMPLING)
        draw_disc(self.draw, (x, y), 3 * SUPERSAMPLING, colour)
        if has_heading:
            self.line([pose[:2], pose.compose(Pose(1.6 * radius))[:2]], colour, 3)
