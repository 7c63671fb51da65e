"""Pictures of the robot that drove a run, as `gridpilot drive` draws them."""

from __future__ import annotations

import numpy as np

from gridpilot.mouse.driving import Drive
from gridpilot.view.picture_files import File, check_picture
from gridpilot.view.pictures import save_png
from gridpilot.view.run_picture import MAX_FRAMES, run_picture, save_run_animation


def save_drive_picture(file: File, drive: Drive) -> None:
    """A PNG of the track, coloured by speed, or a GIF. Being carried back leaves no line."""
    log = np.array(drive.report.log)
    track, begins = log[:, [1, 2, 4]], [0, *drive.carried_at]  # x, y and speed
    if check_picture(file, (".png", ".gif")).suffix.lower() == ".gif":
        frames = []
        for end in np.linspace(1, len(log), MAX_FRAMES).astype(int):
            begin = max(index for index in begins if index < end)
            frames.append((drive.grid, track[begin:end, :2]))
        save_run_animation(file, frames)
        return
    # The picture takes one unbroken line, so it goes back along its own track before each reset.
    *earlier, last = np.split(track, drive.carried_at)
    line = np.vstack([*(part for leg in earlier for part in (leg, leg[::-1])), last])
    save_png(file, run_picture(drive.grid, line[:, :2], line[:, 2], drive.robot.radius))
