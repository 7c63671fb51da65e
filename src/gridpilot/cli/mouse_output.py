"""What `gridpilot mouse` prints and writes: one run's report, or a table of many."""

from __future__ import annotations

import csv
import json
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from gridpilot.formats.files import whole_file
from gridpilot.mouse.record import Ending, Run, printable

if TYPE_CHECKING:
    from gridpilot.mouse.driving import Drive

COLUMNS = "reached", "crashes", "distance", "turns", "score"
DRIVE_COLUMNS = "time_s", "contacts"
DRIVE_KEYS = "arrived", *DRIVE_COLUMNS, "distance_m", "min_clearance_m", "cell_size_m"
TABLE_STDERR_LINES = 5
FORMULA_STARTS = tuple("=+-@")  # a spreadsheet would run a cell that starts with one


class Result(NamedTuple):
    """A maze's run, and its drive if there was one; or why the maze cannot be used."""

    maze: str
    run: Run | None = None
    drive: Drive | None = None
    error: str = ""

    @property
    def succeeded(self) -> bool:
        report = self.drive.report if self.drive else None
        is_clean = not report or (report.arrived and not report.contacts)
        return bool(self.run and self.run.succeeded and is_clean)

    def as_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        if not self.run:
            unknown = dict.fromkeys(COLUMNS)
            return {"maze": self.maze, **unknown, "reached": False, "error": self.error}
        facts = {"maze": self.maze, **self.run.as_dict(), "notes": self.run.maze.notes}
        if self.drive:
            driven = self.drive.report.as_dict()
            facts |= {key: driven[key] for key in DRIVE_KEYS}
            facts["best_run_time_s"] = driven.get("best_run_time_s")
            facts["moves_driven"], facts["drive_reason"] = driven["moves"], driven["reason"]
        return facts

    def save_picture(self, file: Path) -> None:
        if self.drive:
            from gridpilot.mouse.drawing.track import save_drive_picture

            save_drive_picture(file, self.drive)
        elif self.run:
            from gridpilot.mouse.drawing.picture import save_mouse_picture

            save_mouse_picture(file, self.run)


def print_result(result: Result, as_json: bool) -> None:
    run = result.run
    assert run
    if run.stderr:
        click.echo(f"The program's stderr:\n{_indented(run.stderr.splitlines())}", err=True)
    if run.first_invalid:
        lines = _counted(run.invalid_commands, "invalid command")
        click.echo(f"Ignored {lines}, as mms does. The first: {run.first_invalid}", err=True)
    if as_json:
        click.echo(json.dumps(result.as_dict()))
        return
    click.echo(
        f"Goal {'reached' if run.reached else 'not reached'}: score {run.score:g}, "
        f"{_counted(run.distance, 'half step')}, {_counted(run.turns, 'turn')}, "
        f"{_counted(run.crashes, 'crash', 'es')}"
        + (f", {_counted(run.resets, 'reset')}." if run.resets else ".")
    )
    if run.reached:
        distance, turns = (int(run.stats[f"best-run-{key}"] or 0) for key in ("distance", "turns"))
        best = f"Best run: {_counted(distance, 'half step')}, {_counted(turns, 'turn')}"
        spoiled = run.lowest_score < run.score
        click.echo(best + (f"; the score was then {run.lowest_score:g}." if spoiled else "."))
    click.echo(f"{run.reason[0].upper()}{run.reason[1:]}.")
    if result.drive:
        click.echo(_drive_summary(result.as_dict()))


def _drive_summary(facts: dict[str, Any]) -> str:
    moves = "every move"
    if facts["moves_driven"] < facts["moves"]:
        moves = f"the first {_counted(facts['moves_driven'], 'move')}"
    text = f"The robot drove {moves}, in cells of {100 * facts['cell_size_m']:g} cm: "
    text += f"{facts['distance_m']:.2f} m in {facts['time_s']:.1f} s, "
    text += f"{_counted(facts['contacts'], 'contact')}, "
    text += f"nearest wall {100 * facts['min_clearance_m']:.1f} cm."
    if facts["best_run_time_s"] is not None:
        text += f"\nThe best run took {facts['best_run_time_s']:.1f} s."
    return text + ("" if facts["arrived"] else f"\nIt stopped {facts['drive_reason']}.")


def _counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


def _indented(lines: list[str]) -> str:
    return "\n".join(f"  | {line}" for line in lines)


class Table:
    """Prints each row as it comes, and keeps only its numbers."""

    def __init__(self, files: list[str], as_json: bool, drives: bool) -> None:
        self._as_json, self._rows = as_json, list[dict[str, Any]]()
        self._columns = (*COLUMNS, *(DRIVE_COLUMNS if drives else ()))
        paths = [Path(file).parts for file in files]
        shared = 0  # leading folders, which the table leaves out
        while all(len(path) > shared + 1 and path[shared] == paths[0][shared] for path in paths):
            shared += 1
        self._names = {file: printable("/".join(Path(file).parts[shared:])) for file in files}
        self._name_width = max(map(len, ["maze", *self._names.values()]))
        self._notes: dict[str, int] = {}
        self.exit_status = 0

    def add(self, result: Result) -> None:
        self._rows.append(result.as_dict())
        self.exit_status |= not result.succeeded

    def show(self, result: Result) -> None:
        """Add a row, and print it. The stderr of a program that did badly comes with it."""
        if not (self._rows or self._as_json):
            click.echo(self._line("maze", list(self._columns), "ending"))
        self.add(result)
        row, name, run = self._rows[-1], self._names[result.maze], result.run
        for note in run.maze.notes if run else ():
            self._notes[note] = self._notes.get(note, 0) + 1
        if not self._as_json:
            cells = [_cell(row.get(column)) if run else "-" for column in self._columns]
            click.echo(self._line(name, cells, run.ending if run else "bad_maze"))
        if not run:
            click.echo(f"  {printable(result.error)}", err=True)
        elif run.ending in (Ending.FAILED, Ending.HUNG) or (run.stderr and not run.reached):
            click.echo(f"  {name}: {run.reason}", err=True)
            if run.stderr:
                click.echo(_indented(run.stderr.splitlines()[-TABLE_STDERR_LINES:]), err=True)

    def finish(self) -> None:
        scores = [row["score"] for row in self._rows if row["reached"]]
        mean = round(statistics.fmean(scores), 1) if scores else None
        for note, count in self._notes.items():
            click.echo(f"In {_counted(count, 'maze')}, {note}.", err=True)
        if self._as_json:
            totals = {"reached": len(scores) == len(self._rows), "solved": len(scores)}
            click.echo(json.dumps({**totals, "mean_score": mean, "mazes": self._rows}))
        else:
            text = f"Reached the goal in {len(scores):,} of {_counted(len(self._rows), 'maze')}"
            click.echo(text + (f", with a mean score of {mean:g}." if scores else "."))
        if all("error" in row for row in self._rows):
            self.exit_status = 2

    def save_csv(self, file: Path) -> None:
        columns = "maze", *self._columns, "lowest_score", "ending", "error"
        with (
            whole_file(file, overwrite=True) as draft,
            draft.open("w", encoding="utf-8", newline="") as stream,
        ):
            writer = csv.writer(stream)
            writer.writerow(columns)
            writer.writerows([_csv_cell(row.get(key)) for key in columns] for row in self._rows)

    def _line(self, name: str, cells: list[str], ending: str) -> str:
        return f"{name:<{self._name_width}}{''.join(f'{cell:>9}' for cell in cells)}  {ending}"


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" * value.lstrip().startswith(FORMULA_STARTS) + printable(value)
    return int(value) if isinstance(value, bool) else value
