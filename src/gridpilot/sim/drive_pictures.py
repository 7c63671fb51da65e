"""Collects the frames of a drive as it runs, and draws it afterwards."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gridpilot.formats.masks import Masks
from gridpilot.grid.grid import Grid
from gridpilot.grid.resample import known_part
from gridpilot.sim.report import Report
from gridpilot.sim.scenario import Scenario

if TYPE_CHECKING:  # Pillow is slow to import, and most drives are not drawn
    from PIL import Image

MAX_FRAMES = 120


class DrivePictures:
    def __init__(self, scenario: Scenario, masks: Masks) -> None:
        self._scenario, self._masks = scenario, masks
        self._truth = scenario.world or scenario.grid
        self._frames: list[tuple[Grid, int]] = []
        self._frames_seen, self._stride = 0, 1

    def add_frame(self, built: Grid | None, steps: int) -> None:
        """Record a GIF frame: the map built so far, if any, and the length of the log.

        When there are too many, every second frame is dropped and the sampling rate is halved.
        """
        self._frames_seen += 1
        if self._frames_seen % self._stride == 0:
            self._frames.append((known_part(built) if built else self._truth, steps))
            if len(self._frames) > MAX_FRAMES:
                self._frames, self._stride = self._frames[1::2], 2 * self._stride

    def save(self, file: Path, report: Report, built: Grid | None) -> None:
        """A PNG coloured by speed, or a GIF of the frames."""
        from gridpilot.view.picture_files import check_picture
        from gridpilot.view.pictures import save_png
        from gridpilot.view.run_picture import save_run_animation

        if check_picture(file).suffix.lower() != ".gif":
            save_png(file, self._still(report, built))
            return
        positions = np.array(report.log)[:, 1:3]
        frames = [*self._frames, (built or self._truth, len(positions))]
        so_far = [(then, positions[: max(steps, 1)]) for then, steps in frames]
        save_run_animation(file, so_far, self._masks, report.race_from)

    def png(self, report: Report, built: Grid | None) -> bytes:
        from gridpilot.view.raster import encoded

        return encoded(self._still(report, built))

    def _still(self, report: Report, built: Grid | None) -> Image.Image:
        from gridpilot.view.run_picture import run_picture

        log, scenario, grid = np.array(report.log), self._scenario, built or self._truth
        mapped = scenario.grid if grid is scenario.world else None
        radius, race_from = scenario.robot.radius, report.race_from
        return run_picture(grid, log[:, 1:3], log[:, 4], radius, mapped, self._masks, race_from)
