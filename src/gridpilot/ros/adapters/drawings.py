"""What each of RViz's marker topics shows. Sizes follow the view, so they suit any map."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

from gridpilot.geometry import Goal, Points, Pose
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.planning.path import CellPath
from gridpilot.sim.scenario import Scenario
from gridpilot.view.framing import BANNER_HEIGHT, VIEW_WIDTH
from gridpilot.view.palette import COLOURS, Ink

if TYPE_CHECKING:
    from gridpilot.ros.adapters.pen import Pen

WHITE, BACKGROUND, RED = "#ffffff", "#303030", "#e0182d"
DARK_GREEN = "#004d38"
HEADLINE_COLOURS = {State.ARRIVED: "#5fe0a0", State.BLOCKED: "#ffc83c", State.FAILED: "#ff6b6b"}
GOAL_COLOURS = {State.ARRIVED: COLOURS[Ink.START], State.FAILED: RED, State.CANCELLED: "#808080"}
HEADLINE, LETTER = 24, 18  # pixels high
COLUMNS, LINES = 88, 3  # of the reason
SMALLEST_RADIUS = 7  # pixels


def draw_status(pen: Pen, snapshot: Snapshot) -> None:
    """The state over its reason, on a plate in case the map reaches under the banner."""
    (x, y), pixel = pen.framing.banner, pen.pixel
    headline = snapshot.state.capitalize()
    if snapshot.remaining_m:
        headline += f", {snapshot.remaining_m:.1f} m to go"
    lines = textwrap.wrap(snapshot.reason, COLUMNS, max_lines=LINES, placeholder=" ...")
    colour = HEADLINE_COLOURS.get(snapshot.state, WHITE)
    pen.rectangle((x, y), VIEW_WIDTH * pixel, (BANNER_HEIGHT - 6) * pixel, BACKGROUND)
    pen.text((x, y + len(lines) * LETTER / 2 * pixel), headline, HEADLINE * pixel, colour)
    for row, line in enumerate(lines):
        drop = HEADLINE / 2 + (row - (len(lines) - 1) / 2) * LETTER
        pen.text((x, y - drop * pixel), line, LETTER * pixel, WHITE)


def draw_goal(pen: Pen, goal: Goal | None, state: State, radius: float) -> None:
    """A ring that the robot fills when it arrives, with a stroke for the heading."""
    if goal is None or not goal.is_finite:
        return
    colour, width = GOAL_COLOURS.get(state, COLOURS[Ink.GOAL]), 3 * pen.pixel
    radius = max(radius, SMALLEST_RADIUS * pen.pixel) + width
    pen.ring(goal[:2], radius, width, colour)
    pen.disc(goal[:2], width, colour)
    if goal.yaw is not None:
        tip = Pose(goal.x, goal.y, goal.yaw).compose(Pose(radius + 3 * width))
        pen.line([goal[:2], tip[:2]], width, colour)


def draw_route(pen: Pen, path: CellPath | None) -> None:
    if path:
        pen.frame = path.frame or pen.frame
        pen.line(path.points, 4 * pen.pixel, COLOURS[Ink.PATH])


def draw_obstacles(pen: Pen, points: Points, size: float) -> None:
    pen.squares(points, max(size, 3 * pen.pixel), COLOURS[Ink.PERSON])


def draw_robot(pen: Pen, pose: Pose | None, radius: float) -> None:
    """Larger than life, if it would be a speck."""
    if pose:
        radius = max(radius, SMALLEST_RADIUS * pen.pixel)
        pen.disc(pose[:2], radius, COLOURS[Ink.ROBOT])
        pen.line([pose[:2], pose.compose(Pose(radius))[:2]], radius / 4, WHITE)


def draw_goal_mark(pen: Pen, scenario: Scenario) -> None:
    """Where a maze's file says that the goal is."""
    grid = scenario.grid
    side = max(0.8 * grid.pitch, 2 * SMALLEST_RADIUS * pen.pixel)
    pen.squares(grid.cells_to_world(grid.goals), side, "#8fe3c0")
    if scenario.goal:
        pen.text(scenario.goal[:2], "G", side, DARK_GREEN)


def draw_places(pen: Pen, places: Mapping[str, Goal]) -> None:
    """A dot under each name, with a stroke for the heading."""
    colour, pixel = COLOURS[Ink.START], pen.pixel
    for name, (x, y, yaw) in places.items():
        pen.disc((x, y), 5 * pixel, colour)
        if yaw is not None:
            pen.line([(x, y), Pose(x, y, yaw).compose(Pose(13 * pixel))[:2]], 3 * pixel, colour)
        pen.text((x, y + 1.3 * LETTER * pixel), name, LETTER * pixel, DARK_GREEN)
