"""`gridpilot generate`: a seeded maze."""

from __future__ import annotations

import click

from gridpilot.cli.convert import checked_output, output_options, write
from gridpilot.errors import BadInput
from gridpilot.formats.any_text import text_of
from gridpilot.grid.generate import generate_maze
from gridpilot.input_files import input_files


@click.command("generate")
@click.argument("output", required=False)
@click.option("--rows", default=21, show_default=True, help="Rows of cells, walls included.")
@click.option("--cols", default=41, show_default=True, help="Columns of cells, walls included.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same maze.")
@click.option(
    "--loops",
    default=0.0,
    show_default=True,
    help="The share of inner walls to open, from 0 (a perfect maze) to 1.",
)
@output_options
def command(
    output: str | None,
    rows: int,
    cols: int,
    seed: int,
    loops: float,
    cell_size: float | None,
    robot: str,
    force: bool,
) -> None:
    """Make a maze, and print it or save it.

    OUTPUT ends in .txt, .png, .yaml, .num or .sdf, as for convert.
    """
    if output is None and cell_size is not None:
        raise BadInput("--cell-size needs a file to write")
    path = None if output is None else checked_output(output, input_files(robot), force)
    maze = generate_maze(rows, cols, seed, loops)
    if path is None:
        click.echo(text_of(maze), nl=False)
    else:
        write(maze, path, cell_size, robot, force)
