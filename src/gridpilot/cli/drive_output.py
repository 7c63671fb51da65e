"""What `drive` and `demo` print and write when a run is over."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

import click
import numpy as np

from gridpilot.errors import BadInput
from gridpilot.formats.files import check_target
from gridpilot.formats.maps import save_map
from gridpilot.grid.grid import Grid
from gridpilot.motion.lines import Line
from gridpilot.sensing.mapper import known_part
from gridpilot.sim.report import Report
from gridpilot.sim.scenario import Scenario

FILE = click.Path(path_type=Path)
MOST_FRAMES = 120


def output_options(command: Any) -> Any:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        click.option("--save-map", type=FILE, help="With --unknown: save the map that was built."),
        click.option("--picture", type=FILE, help="Draw the run: a PNG by speed, or a GIF."),
        click.option("--log", type=FILE, help="Write the true pose at every step as CSV."),
    ):
        command = option(command)
    return command


class Output:
    """Takes the options of `output_options`, and refuses a bad file name before the run."""

    def __init__(self, options: Mapping[str, Any], scenario: Scenario) -> None:
        self._log: Path | None = options["log"]
        self._picture: Path | None = options["picture"]
        self._map_file: Path | None = options["save_map"]
        self._as_json, self._scenario = options["as_json"], scenario
        self._frames: list[tuple[Grid, int]] = []
        self._offered, self._stride = 0, 1
        if scenario.goal is None and not options["unknown"]:
            raise BadInput("the map marks no goal; give one with --goal X,Y")
        if self._map_file and not options["unknown"]:
            raise BadInput("--save-map needs --unknown; to copy a map, use convert")
        if self._map_file:
            if self._map_file.suffix.lower() not in (".yaml", ".yml", ".png"):
                raise BadInput(f"{self._map_file}: the map's name must end in .yaml or .png")
            check_target(self._map_file, overwrite=False)
            if self._map_file.suffix.lower() != ".png":
                check_target(self._map_file.with_suffix(".pgm"), overwrite=False)
        elif scenario.goal is None:
            names = (Path(f"explored{f'-{n}' if n > 1 else ''}.yaml") for n in count(1))
            self._map_file = next(p for p in names if not any(Path().glob(f"{p.stem}.*")))
        if self._log:
            check_target(self._log, overwrite=True)
        if self._picture:
            from gridpilot.view.pictures import check_picture

            check_picture(self._picture)
        for note in scenario.grid.notes:
            click.echo(note, err=True)

    def add_frame(self, built: Grid | None, steps: int) -> None:
        """Offer a moment for a GIF: the map built so far, if any, after so many logged steps."""
        self._offered += 1
        if self._is_animated and self._offered % self._stride == 0:
            self._frames.append((known_part(built) if built else self._scenario.grid, steps))
            if len(self._frames) > MOST_FRAMES:
                self._frames, self._stride = self._frames[1::2], 2 * self._stride

    def finish(self, report: Report, built: Grid | None) -> NoReturn:
        built = built and known_part(built)
        if built and self._map_file:
            save_map(built, self._map_file)
            report = replace(report, extra={**report.extra, "map": str(self._map_file)})
        if self._log:
            report.save_log(self._log)
        if self._picture:
            self._draw(self._picture, np.array(report.log), built or self._scenario.grid)
        click.echo(json.dumps(report.as_dict()) if self._as_json else report.summary())
        sys.exit(0 if report.arrived else 1)

    @property
    def _is_animated(self) -> bool:
        return self._picture is not None and self._picture.suffix.lower() == ".gif"

    def _draw(self, file: Path, log: Line, grid: Grid) -> None:
        from gridpilot.view.run_picture import save_run_animation, save_run_picture

        if self._is_animated:
            frames = [*self._frames, (grid, len(log))]
            save_run_animation(file, [(then, log[: max(steps, 1), 1:3]) for then, steps in frames])
        else:
            save_run_picture(file, grid, log[:, 1:3], log[:, 4], self._scenario.robot.radius)
