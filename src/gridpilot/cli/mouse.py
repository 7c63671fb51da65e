"""`gridpilot mouse`: runs a program that was written for the mms simulator, or flood fill."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import click

from gridpilot.cli.mouse_output import Result, Table, print_result
from gridpilot.cli.options import options_of, typed_options
from gridpilot.errors import BadInput
from gridpilot.formats.files import check_outputs, naming
from gridpilot.formats.maps import find_map
from gridpilot.input_files import input_files
from gridpilot.mouse.maze import Maze
from gridpilot.mouse.record import Ending, Run
from gridpilot.mouse.runner import Interrupted, Viewer, load_maze, run_in
from gridpilot.mouse.settings import MouseSettings
from gridpilot.robot.model import load_robot
from gridpilot.sim.settings import ScenarioSettings, SimSettings
from gridpilot.view.picture_files import check_picture

FILE = click.Path(readable=False, path_type=Path)
MAZE_SUFFIXES = (".txt", ".num", ".map", ".maz", ".maze")  # of the files taken from a folder
PROGRAM_SUFFIXES = (".py", ".js", ".java", ".jar", ".c", ".cpp", ".exe", ".out", ".sh")
DRIVING = "robot", "cell_size", "realistic", "seed"


class ProgramCommand(click.Command):
    """Takes everything after the first `--` as `program`, which is None if there is no `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        ctx.params["program"] = args[split + 1 :] if "--" in args else None
        if ctx.params["program"] == []:
            raise click.UsageError("give the program's command after --", ctx)
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["MAZE... [OPTIONS] [-- COMMAND...]"]


@click.command(cls=ProgramCommand)
@click.argument("mazes", metavar="MAZE", nargs=-1, required=True)
@options_of(MouseSettings)
@click.option("--animate", is_flag=True, help="Show the run in the terminal. Enter presses reset.")
@click.option(
    "--speed",
    type=click.FloatRange(0.1),
    help="With --animate: moves a second; by default 20, and then ever faster.",
)
@click.option(
    "--picture",
    "pictures",
    type=FILE,
    multiple=True,
    help="Draw the run as a GIF, or its end as a PNG; with --drive, the robot's track.",
)
@click.option("--drive", is_flag=True, help="Let the simulated robot drive the moves.")
@click.option("--robot", default="micromouse", help="With --drive: a preset's name or a file.")
@options_of(ScenarioSettings, "cell_size")
@options_of(SimSettings, "realistic", "seed")
@click.option("--csv", "csv_file", type=FILE, help="Write a row for each maze.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(mazes: tuple[str, ...], program: list[str] | None, **options: Any) -> None:
    """Run COMMAND, a program for the mms simulator, in MAZE; without one, run flood fill.

    Several mazes, or a folder of them, give a table. Distances are in half steps, as in mms.

    Exit status: 0 if the mouse reached the goal, even if it then had to be stopped; 1 if it did
    not, or the program failed, or the robot touched a wall; 2 for bad input.
    """
    job = _Job(program, options)
    files = [file for name in mazes for file in _maze_files(name, program)]
    is_table = len(mazes) > 1 or os.path.isdir(os.path.expanduser(mazes[0]))
    if is_table and (options["animate"] or job.pictures):
        raise BadInput("--animate and --picture show one maze; name one file")
    job.check_outputs(files)
    table = Table(files, options["as_json"], job.drives)
    if is_table:
        for file in files:
            table.show(result := job.in_table(file))
            if result.run and result.run.ending is Ending.INTERRUPTED:
                break
        table.finish()
    else:
        table.add(result := job.alone(files[0]))
        print_result(result, options["as_json"])
    if job.csv_file:
        table.save_csv(job.csv_file)
    sys.exit(table.exit_status)


def _maze_files(name: str, program: list[str] | None) -> list[str]:
    """The name itself or, for a folder, the mazes in it and in its subfolders."""
    folder = Path(os.path.expanduser(name))
    if not folder.is_dir():
        if folder.suffix.lower() in PROGRAM_SUFFIXES:
            raise BadInput(f"{name} is not a maze. A program's command goes after --")
        try:
            find_map(name)
        except BadInput as error:
            hint = "" if program else ". A program's command goes after --"
            raise BadInput(f"{error}{hint}") from None
        return [name]
    with naming(name):
        files = [
            str(file)
            for file in sorted(folder.rglob("*"))
            if file.suffix.lower() in MAZE_SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(folder).parts)
            and file.is_file()
        ]
        if not files:
            raise BadInput(f"the folder has no file that ends in {', '.join(MAZE_SUFFIXES)}")
    return files


class _Job:
    """What is done in each maze."""

    def __init__(self, program: list[str] | None, options: dict[str, Any]) -> None:
        self._program, self._options = program, options
        self._settings = MouseSettings.from_values(options)
        typed = typed_options(options)
        self.drives = options["drive"] or any(name in typed for name in DRIVING)
        self._animates = options["animate"] or options["speed"] is not None
        self._robot = load_robot(options["robot"]) if self.drives else None
        self._sim = SimSettings.from_values(typed)
        self._cell_size = ScenarioSettings(cell_size=options["cell_size"]).cell_size or None
        self.pictures = [Path(os.path.expanduser(file)) for file in options["pictures"]]
        self.csv_file = options["csv_file"] and Path(os.path.expanduser(options["csv_file"]))

    def check_outputs(self, mazes: list[str]) -> None:
        """No output may replace a maze, the robot's file, or a file that the command names."""
        for picture in self.pictures:
            check_picture(picture, (".png", ".gif"))
        if outputs := [*self.pictures, *filter(None, [self.csv_file])]:
            folder = os.path.expanduser(self._settings.directory)
            named = [os.path.join(folder, word) for word in self._program or ()]
            inputs = input_files(self._options["robot"], *mazes)
            inputs += [Path(name) for name in named if os.path.isfile(name)]
            check_outputs(outputs, inputs, overwrite=True)

    def in_table(self, file: str) -> Result:
        try:
            maze = load_maze(file, self._settings, self._program is not None)
        except BadInput as error:
            return Result(file, error=str(error))
        return self._driven(file, self._run(maze))

    def alone(self, file: str) -> Result:
        maze = load_maze(file, self._settings, self._program is not None)
        for note in maze.notes:
            click.echo(f"{click.format_filename(file)}: {note}", err=True)
        result = self._driven(file, self._shown(maze) if self._animates else self._run(maze))
        for picture in self.pictures:
            result.save_picture(picture)
        return result

    def _run(self, maze: Maze, viewer: Viewer | None = None) -> Run:
        try:
            return run_in(maze, self._program, self._settings, viewer)
        except Interrupted as interrupted:
            return interrupted.run

    def _shown(self, maze: Maze) -> Run:
        from rich.console import Console

        from gridpilot.mouse.drawing.terminal import LiveMouse, print_run

        console = Console(stderr=self._options["as_json"])
        with LiveMouse(console, self._options["speed"] or 0) as viewer:
            run = self._run(maze, viewer)
        print_run(console, run)
        return run

    def _driven(self, file: str, run: Run) -> Result:
        if not self._robot or run.ending is Ending.INTERRUPTED:
            return Result(file, run)
        from gridpilot.mouse.driving import drive_run

        return Result(file, run, drive_run(run, self._robot, self._sim, self._cell_size))
