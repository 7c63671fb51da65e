"""`gridpilot convert`: a map in another format."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import click

from gridpilot.cli.printing import print_notes
from gridpilot.cli.problem import costs_option, legend_option
from gridpilot.errors import BadInput
from gridpilot.formats.files import check_outputs, naming, whole_file
from gridpilot.formats.maps import YAML, check_holds_costs, files_written, load_map, save_map
from gridpilot.formats.micromouse import contest_maze
from gridpilot.grid.grid import Grid
from gridpilot.grid.scale import at_scale
from gridpilot.input_files import input_files
from gridpilot.robot.model import load_robot
from gridpilot.view.scene import maze_cell

SUFFIXES = (*YAML, ".png", ".txt", ".num", ".sdf")


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--force", "--overwrite", is_flag=True, help="Replace a file that exists."),
        click.option(
            "--robot",
            default="burger",
            show_default=True,
            help="The preset or robot file that the default cell size fits.",
        ),
        click.option(
            "--cell-size",
            type=float,
            help="Metres across a maze's cell. For .yaml and .sdf, by default what --robot fits.",
        ),
    ):
        command = option(command)
    return command


@click.command("convert")
@click.argument("file", metavar="MAP")
@click.argument("output")
@legend_option
@costs_option
@output_options
def command(
    file: str,
    output: str,
    legend: str | None,
    costs: bool,
    cell_size: float | None,
    robot: str,
    force: bool,
) -> None:
    """Write a map in another format.

    The name OUTPUT sets the format: .yaml (map_server, with a .pgm beside it), .png, .txt, .num
    (a maze for mms) or .sdf (a Gazebo world).
    """
    path = checked_output(output, input_files(robot, file), force)
    grid = load_map(file, legend, costs=costs)
    print_notes(file, grid)
    if grid.scaled and cell_size not in (None, grid.pitch or grid.resolution):
        raise BadInput(f"{file} has its own scale, so --cell-size does not apply")
    write(grid, path, cell_size, robot, force)


def checked_output(output: str, inputs: list[Path], force: bool) -> Path:
    """The path for OUTPUT. Raises BadInput unless a map can be written there."""
    path = Path(os.path.expanduser(output))
    if path.suffix.lower() not in SUFFIXES:
        raise BadInput(
            f"{output}: the name must end in .yaml, .png, .txt or .sdf, or in .num for mms"
        )
    check_outputs(files_written(path), inputs, force)
    return path


def write(grid: Grid, path: Path, cell_size: float | None, robot: str, force: bool) -> None:
    """Save a map, in metres if the format or the user asks for that, and print what was saved."""
    check_holds_costs(grid, path)
    suffix = path.suffix.lower()
    if suffix == ".num":
        grid = _for_mms(grid, path, cell_size)
    if cell_size is not None or suffix in (*YAML, ".sdf"):
        grid = at_scale(grid, load_robot(robot).radius, cell_size)
    if suffix == ".sdf":
        from gridpilot.sim.gazebo.world import world_sdf

        with whole_file(path, force) as draft:
            draft.write_text(world_sdf(grid), encoding="utf-8")
    else:
        save_map(grid, path, force)
    names = " and ".join(map(click.format_filename, files_written(path)))
    scale = f" of {grid.resolution:g} m" if grid.scaled else ""
    rows, cols = maze_cell(grid, grid.shape)
    click.echo(f"wrote {names}: {rows} x {cols} cells{scale}")


def _for_mms(grid: Grid, path: Path, cell_size: float | None) -> Grid:
    """The maze as a .num file will hold it. Says so if that moves its start or its goals."""
    if cell_size is not None:
        raise BadInput("a .num file has no scale, so --cell-size does not apply")
    with naming(path):
        maze = contest_maze(grid)
    if (maze.start, maze.goals) != (grid.start, grid.goals):
        rule = "the outer wall is closed, the start is the bottom-left cell and the goal the centre"
        click.echo(f"{click.format_filename(path)}: in this format {rule}", err=True)
    return maze
