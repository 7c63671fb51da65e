"""What `drive` and `demo` print and write when a run is over."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

import click

from gridpilot.driving import require_goal
from gridpilot.errors import BadInput
from gridpilot.formats.destination import Destination
from gridpilot.formats.files import check_outputs
from gridpilot.formats.maps import YAML, files_written, save_map
from gridpilot.formats.masks import load_masks
from gridpilot.formats.signal_guard import restore_default_handlers
from gridpilot.grid.grid import Grid
from gridpilot.grid.resample import for_saving, known_part
from gridpilot.input_files import files_named
from gridpilot.sim.drive_pictures import DrivePictures
from gridpilot.sim.ends import describe_ends
from gridpilot.sim.report import Report
from gridpilot.sim.scenario import Scenario
from gridpilot.sim.settings import ScenarioSettings
from gridpilot.sim.zone_judge import judged

FILE = click.Path(readable=False, path_type=Path)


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
    """Takes the options of `output_options`, and refuses a bad output before the run.

    `maps` names each map that the command reads, so that no output can replace it.
    The run is judged by the `masks` that the options name, and they are drawn with it.
    A run that `is_open_ended` needs no goal, and it is no failure to end it on the way to one.
    """

    def __init__(
        self,
        options: Mapping[str, Any],
        scenario: Scenario,
        *maps: str,
        is_open_ended: bool = False,
    ) -> None:
        self._log, self._picture, self._map_file = (
            Path(os.path.expanduser(options[name])) if options[name] else None
            for name in ("log", "picture", "save_map")
        )
        self._as_json, self._scenario = options["as_json"], scenario
        self._is_open_ended = is_open_ended
        if not is_open_ended:
            require_goal(scenario, options)
        if self._map_file and not options["unknown"]:
            raise BadInput("--save-map needs --unknown; to copy a map, use convert")
        if self._map_file and self._map_file.suffix.lower() not in (*YAML, ".png"):
            raise BadInput(f"{self._map_file}: the map's name must end in .yaml or .png")
        if not (self._map_file or is_open_ended) and scenario.goal is None:
            names = (Path(f"explored{f'-{n}' if n > 1 else ''}.yaml") for n in count(1))
            self._map_file = next(p for p in names if not any(Path().glob(f"{p.stem}.*")))
        self.masks = load_masks(options.get("keepout", ""), options.get("speed_zones", ""))
        self._pictures = DrivePictures(scenario, self.masks)
        places = [Path(os.path.expanduser(options["places"]))] if options.get("places") else []
        self._check_files([*files_named(options, *maps), *places])
        grid, _, start, goal, *_ = scenario
        goal = None if is_open_ended else goal  # the page may have given others since
        self._ends = describe_ends(grid, start, goal, ScenarioSettings.from_values(options))
        for note in (*grid.notes, *self.masks.notes):
            click.echo(note, err=True)

    def _check_files(self, inputs: list[Path]) -> None:
        if self._picture:
            from gridpilot.view.picture_files import check_picture

            check_picture(self._picture)
        map_files = files_written(self._map_file) if self._map_file else []
        outputs = [*map_files, *filter(None, (self._log, self._picture))]
        check_outputs(outputs, inputs, overwrite=True)
        for path in map_files:
            if Destination(path).holds_data:
                raise BadInput(f"{path} exists, and --save-map replaces no file; give another name")

    def add_frame(self, built: Grid | None, steps: int) -> None:
        """Record a frame, if the picture is a GIF."""
        if self._picture and self._picture.suffix.lower() == ".gif":
            self._pictures.add_frame(built, steps)

    def finish(self, report: Report, built: Grid | None) -> NoReturn:
        """Write the files, print the report and exit. Any nodes must have been shut down."""
        restore_default_handlers()  # the nodes' handlers would ignore Ctrl-C from here on
        built = built and known_part(built)
        report = judged(report, self.masks, self._scenario.robot)
        if built and self._map_file:
            save_map(for_saving(built), self._map_file)
            report = replace(report, extra={**report.extra, "map": str(self._map_file)})
        if self._log:
            report.save_log(self._log)
        if self._picture:
            self._pictures.save(self._picture, report, built)
        click.echo("\n".join(self._ends), err=True)
        summary = click.format_filename(report.summary())  # it may name a file that is not UTF-8
        click.echo(json.dumps(report.as_dict()) if self._as_json else summary)
        faults = report.contacts or report.extra.get("keepout_entries")
        sys.exit(0 if (report.arrived or self._is_open_ended) and not faults else 1)
